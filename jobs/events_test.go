package jobs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"tieout/internal/retry"
	"tieout/ledger"
	"tieout/ledger/store"
	"tieout/provider/sim"
)

const (
	lumxSecret   = "whsec_dGhlIHByb3ZpZGVyJ3Mgb3du"
	replaySecret = "whsec_cmVwbGF5J3Mgb3duIHNlY3JldA=="
)

func signer(secret string) *standardwebhooks.Webhook {
	signer, _ := standardwebhooks.NewWebhook(secret)
	return signer
}

func TestReplayedEventsAreBookedByTheCompanysHandler(t *testing.T) {
	w := newWorld(t, 2, 20)
	known := map[string]*sim.Payment{}
	missed := func(kind string) *sim.Payment {
		p := w.unbooked(kind, "SPEI")
		known[p.ID] = p
		return p
	}
	lost, behind, approved, mended := missed(sim.OffRamp), missed(sim.OnRamp), missed(sim.OnRamp), missed(sim.OnRamp)
	earlier := *behind
	earlier.Stop("TRADING")
	w.rows = append(w.rows, earlier.Row(100))
	returned := w.payments[slices.IndexFunc(w.payments, func(p *sim.Payment) bool { return p.Type == sim.OffRamp })]
	returned.Status, returned.Updated = "REFUNDED", returned.Updated.Add(day)
	w.provider.Put(returned)

	var mu sync.Mutex
	var received []string
	handler := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var event struct {
			EventID, EventType string
			Data               json.RawMessage
		}
		if signer(replaySecret).Verify(body, r.Header) != nil || json.Unmarshal(body, &event) != nil || event.EventID != r.Header.Get("webhook-id") {
			out.WriteHeader(http.StatusUnauthorized)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		for _, p := range known {
			if bytes.Equal(p.JSON(), event.Data) {
				received = append(received, event.EventType+" "+event.EventID)
				w.rows = append(slices.DeleteFunc(w.rows, func(r *sim.Row) bool { return r.ProviderID == p.ID }), p.Row(200+len(received)))
			}
		}
	}))
	defer handler.Close()
	w.write("secret", lumxSecret)
	w.settings = fmt.Sprintf("replay: {url: %q, secret_file: secret}", handler.URL)
	replay := func(send bool) (events []string, skipped int, failed error) {
		replays, err := Replay(t.Context(), w.config(), Replaying{Send: send, By: "Engineer"}, w.options())
		for _, r := range replays {
			if failed = errors.Join(failed, r.Err); r.Skipped != "" {
				skipped++
			} else {
				events = append(events, r.Event.Type+" "+r.Event.ID)
			}
		}
		return events, skipped, errors.Join(failed, err)
	}

	w.run(ledger.Differences)
	w.must(decide(w, ledger.Decision{Act: ledger.Approve}, ledger.IDs(w.story(approved.ID).Corrections)...))
	w.rows = append(w.rows, mended.Row(101))
	listed, skipped, err := replay(false)
	if w.must(err); len(listed) != 2 || skipped != 3 || len(received) > 0 {
		t.Fatalf("it lists %v, skips %d, and has sent %v", listed, skipped, received)
	}
	if _, _, err := replay(true); retry.Status(err) != http.StatusUnauthorized {
		t.Errorf("with the wrong secret: %v", err)
	}
	w.providers = w.lumx("webhook_secret_file: secret")
	if _, _, err := replay(true); err == nil || !strings.Contains(err.Error(), "a secret of its own") {
		t.Errorf("with the provider's secret: %v", err)
	}
	w.providers = ""
	w.write("secret", replaySecret)
	_, _, err = replay(true)
	if w.must(err); !slices.Equal(received, listed) || !strings.Contains(fmt.Sprint(listed), "offramp.success") {
		t.Errorf("the handler got %v, want %v", received, listed)
	}
	if again, _, _ := replay(true); len(again) > 0 {
		t.Errorf("it sends %v again", again)
	}
	if d := w.story(lost.ID).Decisions; len(d) != 1 || d[0].Act != ledger.Replay {
		t.Errorf("the trail has %v", d)
	}

	// The other two go by hand.
	w.rows = append(slices.DeleteFunc(w.rows, func(r *sim.Row) bool { return r.ProviderID == returned.ID }), approved.Row(102), returned.Row(103))
	w.rows[len(w.rows)-1].Returned, w.rows[len(w.rows)-1].ReturnedCurrency = "1", "USDC"
	if run := w.run(ledger.Reconciled).Run; run.Corrections > 0 {
		t.Errorf("%d corrections are left", run.Corrections)
	}
}

// listening is a world with tieout listen at work.
type listening struct {
	*world
	endpoint string
	opened   *store.Store
}

func (w *world) listen() *listening {
	w.write("secret", "whsec_b2xkIG9uZQ== "+lumxSecret)
	w.providers = w.lumx("webhook_secret_file: secret")
	c, l, ready, ended := w.config(), &listening{world: w}, make(chan string), make(chan error)
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		ended <- Listen(ctx, c, "127.0.0.1:0", Options{}, func(address net.Addr, _ []string) error {
			ready <- "http://" + address.String() + "/webhooks/lumx"
			return nil
		})
	}()
	select {
	case l.endpoint = <-ready:
	case err := <-ended:
		w.Fatal(err)
	}
	l.opened = w.results().store
	w.Cleanup(func() {
		stop()
		w.must(<-ended)
	})
	return l
}

type delivery struct {
	id, body string
	secrets  []string
	age      time.Duration
}

func eventOn(p *sim.Payment, kind string) delivery {
	return delivery{id: kind + p.ID, body: fmt.Sprintf(`{"eventId":"e","eventType":%q,"data":%s}`, kind, p.JSON()), secrets: []string{lumxSecret}}
}

func (l *listening) deliver(d delivery, want int) {
	l.Helper()
	request, err := http.NewRequest(http.MethodPost, l.endpoint, strings.NewReader(d.body))
	l.must(err)
	at, signatures := time.Now().Add(-d.age), ""
	for _, secret := range d.secrets {
		signature, _ := signer(secret).Sign(d.id, at, []byte(d.body))
		signatures += signature + " "
	}
	request.Header = http.Header{"Webhook-Id": {d.id}, "Webhook-Timestamp": {fmt.Sprint(at.Unix())}, "Webhook-Signature": {signatures}}
	response, err := http.DefaultClient.Do(request)
	l.must(err)
	if l.must(response.Body.Close()); response.StatusCode != want {
		l.Errorf("%s got %d, want %d", d.id, response.StatusCode, want)
	}
}

// settle waits until the payment of every event has been read.
func (l *listening) settle() {
	for range 3000 {
		due, err := l.opened.DueEvents(l.Context(), ledger.NameOf("lumx"), math.MaxInt64, 1)
		if l.must(err); len(due) == 0 {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	l.Fatal("events are still due")
}

func TestDuplicatedReorderedAndForgedEventsLeaveTheSameStore(t *testing.T) {
	onBothStores(t, func(t *testing.T, location string) {
		play := func(location string, rough bool) (lines []string) {
			w := newWorld(t, 2, 5)
			w.store = location
			w.run(ledger.Reconciled)
			l := w.listen()
			w.payments[0].Updated = w.payments[0].Updated.Add(time.Hour)
			w.provider.Put(w.payments[0])
			payments := []*sim.Payment{w.payments[0], w.payments[1], w.unbooked(sim.OnRamp, "PIX"), w.unbooked(sim.OffRamp, "PIX")}
			var events []delivery
			for _, p := range payments {
				lie := *p // well signed, and not what the API says
				lie.Status, lie.Updated = "FAILED", p.Updated.Add(day)
				events = append(events, eventOn(&lie, "onramp.failed"), eventOn(p, "onramp.success"), eventOn(p, "something.new"))
			}
			if rough {
				events = append(events, events...)
				rand.New(rand.NewPCG(1, 2)).Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
				events[0].secrets = []string{replaySecret, lumxSecret} // as after a rotation
				forged := eventOn(w.payments[2], "onramp.success")
				for _, d := range []delivery{{forged.id, forged.body, nil, 0}, {forged.id, forged.body, []string{replaySecret}, 0},
					{forged.id, forged.body, forged.secrets, 6 * time.Minute}, {forged.id, forged.body, forged.secrets, -6 * time.Minute}} {
					l.deliver(d, http.StatusUnauthorized)
				}
				l.deliver(delivery{"long", strings.Repeat(" ", 1<<20+1), forged.secrets, 0}, http.StatusRequestEntityTooLarge)
			}
			for _, d := range events {
				l.deliver(d, http.StatusOK)
			}
			l.settle()
			for _, p := range append(payments, w.payments[2]) {
				story := w.story(p.ID)
				for _, v := range story.Versions {
					lines = append(lines, fmt.Sprint(v.Latest, string(v.JSON)))
				}
				for _, e := range story.Events {
					lines = append(lines, e.ID+string(e.Body))
				}
			}
			if run := w.run(ledger.Differences).Run; run.NewVersions != 0 || run.ProviderRecords != 7 || len(lines) != 6+12 {
				t.Errorf("%d lines, and then %+v", len(lines), run)
			}
			return slices.Sorted(slices.Values(lines))
		}
		if diff := cmp.Diff(play("tieout.db", false), play(location, true)); diff != "" {
			t.Error(diff)
		}
	})
}

func TestEventsAreTakenDuringARun(t *testing.T) {
	onBothStores(t, func(t *testing.T, location string) {
		w := newWorld(t, 1, 5)
		w.store = location
		l := w.listen()
		var late *sim.Payment
		w.intercept(func(_ http.ResponseWriter, r *http.Request) bool {
			if r.URL.Query().Get("size") == "1" { // the sweep's last request
				late = w.company.Payment(sim.OnRamp, "PIX", w.now)
				l.deliver(eventOn(late, "onramp.success"), http.StatusOK)
				w.provider.Put(late)
			}
			return false
		})
		w.run(ledger.Reconciled)
		l.settle()
		if story := w.story(late.ID); len(story.Versions) != 1 || len(story.Events) != 1 {
			t.Errorf("%d versions and %d events", len(story.Versions), len(story.Events))
		}
	})
}

func TestAHoldThatAnEventReportsReachesTheFinding(t *testing.T) {
	for status, want := range map[string]string{"": "account va1, by an event that", "RFI": "account va1.", "ACTIVE": "TRADING."} {
		w := newWorld(t, 1, 0)
		if account := w.company.Account(); status != "" {
			account.Accounts = []json.RawMessage{fmt.Appendf(nil, `{"id":"va1","status":%q}`, status)}
			w.serve(account)
		}
		p := w.company.Payment(sim.OnRamp, "PIX", w.now.Add(-5*day))
		p.Stop("TRADING")
		w.book(p)
		w.listen().deliver(delivery{"hold", fmt.Sprintf(`{"eventType":"account.rfi","data":{"id":"va1","customerId":%q}}`, p.Customer), []string{lumxSecret}, 0}, http.StatusOK)
		if f := w.run(ledger.Differences).Changes.Open[0]; !strings.Contains(f.Message, want) || len(w.story(p.ID).Events) != 1 {
			t.Errorf("where the API says %q: %s", status, f.Message)
		}
	}
}

func TestAPaymentIsNotBookedBothWays(t *testing.T) {
	w := newWorld(t, 1, 5)
	newEndpoint(w)
	handler := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})) // it only queues
	defer handler.Close()
	w.settings += fmt.Sprintf("\nreplay: {url: %q, secret_file: %q}", handler.URL, w.write("secret", replaySecret))
	w.rows[0].ProviderID, w.rows[0].Reference = "", "mistyped"
	w.run(ledger.Differences)
	for _, keys := range [][]string{nil, {w.payments[0].Reference}} {
		replays, err := Replay(t.Context(), w.config(), Replaying{Keys: keys, Send: true, By: "Engineer"}, w.options())
		if w.must(err); replays[0].Sent != (keys != nil) {
			t.Errorf("%v: %+v", keys, replays[0])
		}
	}
	w.must(decide(w, ledger.Decision{Act: ledger.Approve}, ledger.IDs(w.story(w.payments[0].ID).Corrections)...))
	posting, err := w.post()
	if w.must(err); len(posting.Posted) > 0 || len(posting.Held) == 0 {
		t.Errorf("%+v", posting)
	}
}
