package jobs

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"tieout/ledger"
	"tieout/provider/sim"
)

// endpoint is a ledger behind HTTP that keeps the idempotency contract: a key lives 24
// hours, and within them stands for one body.
type endpoint struct {
	sync.Mutex
	w        *world
	keys     map[string]usedKey
	entries  []ledger.CorrectionJSON
	requests int
	booked   func(ledger.CorrectionJSON)
	// script says what to do with the next requests, in place of answering well.
	script []string
}

type usedKey struct {
	body string
	at   time.Time
}

func newEndpoint(w *world) *endpoint {
	e := &endpoint{w: w, keys: map[string]usedKey{}, booked: func(ledger.CorrectionJSON) {}}
	server := httptest.NewServer(e)
	w.Cleanup(server.Close)
	w.settings += fmt.Sprintf("\ncorrections: {post: {url: %q, token_file: key, tries: 2}}\n", server.URL+"/entries")
	return e
}

func (e *endpoint) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	e.Lock()
	defer e.Unlock()
	e.requests++
	var step string
	if len(e.script) > 0 {
		step, e.script = e.script[0], e.script[1:]
	}
	refuse := func(status int, code string) {
		http.Error(out, fmt.Sprintf(`{"error":{"code":%q,"message":%q}}`, code, r.Header.Get("Authorization")), status)
	}
	body, _ := io.ReadAll(r.Body)
	key := r.Header.Get("Idempotency-Key")
	used, known := e.keys[key]
	known = known && e.w.now.Sub(used.at) < 24*time.Hour
	switch status, _ := strconv.Atoi(step); {
	case step == "drop":
		panic(http.ErrAbortHandler)
	case step == "in flight":
		refuse(http.StatusConflict, "idempotency_request_in_flight")
	case step == "unknown":
		_, _ = io.WriteString(out, `{"status":"unknown"}`)
	case status != 0:
		refuse(status, "no_good")
	case step == "reused", known && used.body != string(body):
		refuse(http.StatusConflict, "idempotency_key_reused")
	default:
		if !known {
			var entry ledger.CorrectionJSON
			if err := json.Unmarshal(body, &entry); err != nil || string(entry.ID) != key || entry.Status != "" || r.Header.Get("Authorization") != "Bearer sk_test_key" {
				e.w.Errorf("the request is %s under %v: %v", body, r.Header, err)
			}
			e.keys[key], e.entries = usedKey{string(body), e.w.now}, append(e.entries, entry)
			e.booked(entry)
		}
		if step == "lose" {
			panic(http.ErrAbortHandler)
		}
		out.WriteHeader(http.StatusCreated)
	}
}

func TestPostingKeepsTheIdempotencyContract(t *testing.T) {
	for name, c := range map[string]struct {
		script        []string
		after         ledger.CorrectionStatus
		later         time.Duration
		finally       ledger.CorrectionStatus
		entries       int
		sentNoFurther bool
	}{
		"an answer":                   {nil, ledger.Posted, 0, ledger.Posted, 1, true},
		"told to slow down":           {[]string{"429", "429"}, ledger.Posted, 0, ledger.Posted, 1, true},
		"a bad gateway":               {[]string{"502"}, ledger.Posted, 0, ledger.Posted, 1, true},
		"a lost answer":               {[]string{"lose"}, ledger.Posted, 0, ledger.Posted, 1, true},
		"still in flight":             {[]string{"drop", "in flight", "in flight"}, ledger.Posted, 0, ledger.Posted, 1, true},
		"no answer, then one":         {[]string{"lose", "503"}, ledger.Sending, 22 * time.Hour, ledger.Posted, 1, false},
		"no answer while a key lives": {[]string{"lose", "503"}, ledger.Sending, 25 * time.Hour, ledger.InDoubt, 1, true},
		"refused":                     {[]string{"422"}, ledger.Approved, 25 * time.Hour, ledger.Posted, 1, false},
		"refused after a lost answer": {[]string{"lose", "401"}, ledger.Sending, time.Hour, ledger.Posted, 1, false},
		"the key is another's":        {[]string{"reused"}, ledger.InDoubt, 0, ledger.InDoubt, 0, true},
		"unknown":                     {[]string{"unknown"}, ledger.InDoubt, 0, ledger.InDoubt, 0, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, 1, 2)
			e := newEndpoint(w)
			w.unbooked(sim.OnRamp, "PIX")
			w.run(ledger.Differences)
			w.approveAll()
			e.script = c.script
			_, err := w.post()
			if len(w.corrections(c.after)) != 1 || strings.Contains(fmt.Sprint(err), "sk_test_key") {
				t.Fatalf("it is not %s: %v", c.after, err)
			}
			if c.after != ledger.Posted && w.run(ledger.Differences).Run.NewCorrections > 0 {
				t.Error("it was proposed again")
			}
			requests := e.requests
			w.now = w.now.Add(c.later)
			_, err = w.post()
			if w.must(err); len(w.corrections(c.finally)) != 1 || len(e.entries) != c.entries || (e.requests == requests) != c.sentNoFurther {
				t.Errorf("it is not %s, or there are %d entries after %d more requests", c.finally, len(e.entries), e.requests-requests)
			}
			if c.finally == ledger.InDoubt {
				act := map[int]ledger.Act{0: ledger.Recall, 1: ledger.Post}[c.entries]
				w.must(decide(w, ledger.Decision{Act: act}, w.corrections(ledger.InDoubt)[0].ID))
				_, err = w.post()
				w.must(err)
			}
			if w.run(ledger.Reconciled); len(e.entries) != 1 {
				t.Errorf("there are %d entries in the end", len(e.entries))
			}
			w.must(w.verify())
		})
	}
}
