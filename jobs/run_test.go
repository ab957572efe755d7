package jobs

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"tieout/internal/pgtest"
	"tieout/ledger"
	"tieout/ledger/store"
	"tieout/provider/sim"
)

func TestTheDemoHasEveryKindAndASecondRunAddsNothing(t *testing.T) {
	var stored [][]string
	onBothStores(t, func(t *testing.T, store string) {
		w := demoWorld(t)
		w.store = store
		first := w.run(ledger.Differences)
		for kind := range ledger.Severities {
			later := kind == ledger.ReversalDue || kind == ledger.PostingDiffers || kind == ledger.BalanceDiffers // these need postings, or a close
			if !later && !strings.Contains(kinds(first.Changes.Open), string(kind)) {
				t.Errorf("there is no %s", kind)
			}
		}
		stored = append(stored, w.stored())
		second := w.run(ledger.Differences)
		if r := second.Run; r.NewFindings+r.ClearedFindings+r.NewCorrections+r.NewVersions+len(second.Changes.Changed) > 0 || !slices.Equal(w.stored(), stored[0]) {
			t.Errorf("the second run changed something: %+v", r)
		}
	})
	if diff := cmp.Diff(stored[0], stored[len(stored)-1]); diff != "" {
		t.Errorf("the stores differ: %s", diff)
	}
}

func TestTheWorkbookShowsTheResult(t *testing.T) {
	report := demoWorld(t).run(ledger.Differences)
	book, err := excelize.OpenFile(report.Run.Workbook)
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	verdict, _ := book.GetCellValue(book.GetSheetName(0), "A4")
	findings, _ := book.GetRows("Findings")
	transit, _ := book.GetRows("In transit")
	if verdict != report.Headline() || len(findings) != report.Run.OpenFindings+1 || findings[1][1] != "critical" || len(transit) != report.Run.InTransit+1 {
		t.Errorf("%q with %d findings and %d payouts", verdict, len(findings), len(transit))
	}
	if info, _ := os.Stat(report.Run.Workbook); info.Mode().Perm() != 0o600 {
		t.Errorf("its mode is %s", info.Mode())
	}
}

func TestEveryVersionIsKept(t *testing.T) {
	onBothStores(t, func(t *testing.T, store string) {
		w := newWorld(t, 2, 10)
		w.store = store
		p := w.company.Payment(sim.OffRamp, "SPEI", w.now.Add(-9*day))
		w.book(p)
		sent := *p
		w.run(ledger.Reconciled)

		p.Status, p.Updated = "REFUNDED", p.Updated.Add(day)
		w.provider.Put(p)
		if got := kinds(w.run(ledger.Differences).Changes.Opened); got != "[status_differs]" {
			t.Errorf("a return gives %s", got)
		}
		sent.Updated = sent.Updated.Add(time.Minute)
		w.provider.Put(&sent) // a stale replica
		w.run(ledger.Differences)
		w.run(ledger.Differences)

		story := w.story(p.Reference)
		if len(story.Versions) != 3 || string(story.Versions[2].JSON) != string(p.JSON()) || story.Booking.BooksID != "11" {
			t.Errorf("%d versions, the last %s", len(story.Versions), story.Versions[len(story.Versions)-1].JSON)
		}
		for _, key := range []string{"11", strings.ToUpper(p.ID), string(story.Findings[0].ID), string(story.Corrections[0].ID)} {
			if other := w.story(key); len(other.Versions) != 3 || len(other.Findings) != 1 || len(other.Corrections) != 2 {
				t.Errorf("%s tells another story: %+v", key, other)
			}
		}
	})
}

func TestAFindingClearsAndOpensAgain(t *testing.T) {
	onBothStores(t, func(t *testing.T, store string) {
		w := newWorld(t, 2, 10)
		w.store = store
		var rounds [][]string
		for range 2 {
			w.rows[0].Status = "pending"
			w.run(ledger.Differences)
			rounds = append(rounds, w.stored())
			w.rows[0].Status = "settled"
			if w.run(ledger.Reconciled).Run.ClearedFindings != 1 || len(w.stored()) > 0 {
				t.Errorf("left %v", w.stored())
			}
		}
		if !slices.Equal(rounds[0], rounds[1]) || len(w.story("1").Findings) != 2 {
			t.Errorf("%v came back as %v", rounds[0], rounds[1])
		}
	})
}

func TestARunStoppedAnywhereEndsTheSame(t *testing.T) {
	unbroken := demoWorld(t)
	whole := unbroken.run(ledger.Differences).Run
	onBothStores(t, func(t *testing.T, store string) {
		for stopAt := 1; stopAt <= whole.Requests; stopAt += 3 {
			w := demoWorld(t)
			if store != w.store {
				w.store, _ = pgtest.New(t)
			}
			ctx, stop := context.WithCancel(t.Context())
			var requests atomic.Int64
			w.intercept(func(http.ResponseWriter, *http.Request) bool {
				if requests.Add(1) == int64(stopAt) {
					stop()
				}
				return false
			})
			if _, err := w.try(ctx); !errors.Is(err, context.Canceled) {
				t.Fatalf("at request %d: %v", stopAt, err)
			}
			stop()
			if books, _ := filepath.Glob(filepath.Join(w.dir, "reports", "*")); len(books) > 0 {
				t.Errorf("a stopped run left %v", books)
			}
			again := w.run(ledger.Differences).Run
			if diff := cmp.Diff(unbroken.stored(), w.stored()); diff != "" || again.NewFindings != whole.NewFindings || again.ProviderRecords != whole.ProviderRecords {
				t.Errorf("stopped at request %d: %+v %s", stopAt, again, diff)
			}
		}
	})
}

func TestASweepResumesUnlessItIsStale(t *testing.T) {
	for name, c := range map[string]struct {
		pause         time.Duration
		cursorsExpire bool
		requests      int
	}{"soon": {requests: 5}, "next day": {pause: day, requests: 12}, "with an expired cursor": {cursorsExpire: true, requests: 13}} {
		w := newWorld(t, 1, 1000)
		ctx, stop := context.WithCancel(t.Context())
		w.intercept(func(_ http.ResponseWriter, r *http.Request) bool {
			if r.URL.Query().Get("cursor") == "c700" && ctx.Err() == nil {
				stop()
				<-r.Context().Done()
			}
			return false
		})
		_, _ = w.try(ctx)
		stop()
		w.now = w.now.Add(c.pause)
		w.intercept(func(out http.ResponseWriter, r *http.Request) bool {
			expired := c.cursorsExpire && r.URL.Query().Get("cursor") == "c700"
			if expired {
				c.cursorsExpire = false
				out.WriteHeader(http.StatusBadRequest)
			}
			return expired
		})
		if run := w.run(ledger.Reconciled).Run; run.Requests != c.requests || run.ProviderRecords != 1000 {
			t.Errorf("%s: %+v", name, run)
		}
	}
}

func TestShortBooksProposeNothing(t *testing.T) {
	w := newWorld(t, 2, 40)
	w.run(ledger.Reconciled)
	all := w.rows
	for _, keep := range []int{0, 10, 10} {
		w.rows = all[:keep]
		if run := w.run(ledger.Incomplete).Run; run.OpenFindings+run.Corrections > 0 {
			t.Errorf("with %d rows: %+v", keep, run)
		}
	}
	options := w.options()
	options.AcceptSmallerBooks = true
	_, err := Run(t.Context(), w.config(), options)
	if w.must(err); w.run(ledger.Differences).Run.OpenFindings != 30 {
		t.Error("the smaller books were not accepted")
	}
}

func TestShortBooksClearNothing(t *testing.T) {
	w := demoWorld(t)
	w.run(ledger.Differences)
	before := w.stored()
	w.rows = nil
	if run := w.run(ledger.Incomplete).Run; run.NewFindings+run.ClearedFindings > 0 || run.Corrections+run.OpenFindings+run.InTransit != len(before) {
		t.Errorf("%+v", run)
	}
}

func TestAPaymentMadeWhileASweepWasInterruptedIsFound(t *testing.T) {
	w := newWorld(t, 1, 5)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	w.intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Query().Get("size") == "1" {
			stop()
		}
		return false
	})
	_, _ = w.try(ctx)
	w.book(w.company.Ordinary(w.now.Add(-time.Hour)))
	w.rows[5].ProviderID, w.rows[5].Created, w.rows[5].Updated = "", "", ""
	w.intercept(func(out http.ResponseWriter, r *http.Request) bool { // no count that would give it away
		if r.URL.Query().Get("size") == "1" {
			out.WriteHeader(http.StatusBadRequest)
		}
		return r.URL.Query().Get("size") == "1"
	})
	w.run(ledger.Reconciled)
}

func TestBooksFromPostgreSQLGiveTheSameAsFromAFile(t *testing.T) {
	dsn, db := pgtest.New(t)
	fromFile, w := demoWorld(t), demoWorld(t)
	fromFile.rows = slices.DeleteFunc(fromFile.rows, func(r *sim.Row) bool { return r.Status == "em análise" }) // its message names the source
	db.MustExec(`CREATE TABLE payments (id bigint, reference text, provider_id uuid, type text, status text, source_amount numeric, source_currency text,
		target_amount numeric(38,18), target_currency text, fee_amount numeric, fee_currency text, returned_amount numeric, returned_currency text,
		customer_id uuid, created_at timestamptz, provider_updated_at timestamptz, provider text)`)
	for _, row := range fromFile.rows {
		values := make([]any, len(sim.Header))
		for i, cell := range row.Cells() {
			if cell != "" {
				values[i] = cell
			}
		}
		db.MustExec(db.Rebind(`INSERT INTO payments VALUES (?`+strings.Repeat(",?", len(values)-1)+`)`), values...)
	}
	w.books = fmt.Sprintf("dsn_file: %s, query: SELECT * FROM payments", w.write("dsn", dsn))
	fromFile.run(ledger.Differences)
	w.run(ledger.Differences)
	if diff := cmp.Diff(fromFile.stored(), w.stored()); diff != "" {
		t.Error(diff)
	}
}

func TestOneRunAtATimeAndOneEnvironment(t *testing.T) {
	onBothStores(t, func(t *testing.T, location string) {
		w := newWorld(t, 1, 1)
		w.store = location
		c := w.config()
		var second error
		w.intercept(func(http.ResponseWriter, *http.Request) bool {
			_, second = Run(t.Context(), c, Options{})
			return false
		})
		if w.run(ledger.Reconciled); !errors.Is(second, store.ErrBusy) {
			t.Errorf("a second run got %v", second)
		}
		w.url += "/sandbox"
		if _, err := w.try(t.Context()); !errors.Is(err, store.ErrMixed) {
			t.Errorf("the sandbox got %v", err)
		}
	})
}
