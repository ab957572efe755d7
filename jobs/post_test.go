package jobs

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/jmoiron/sqlx"
	"golang.org/x/sync/errgroup"

	"tieout/internal/pgtest"
	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/journal"
	"tieout/ledger/store"
	"tieout/provider/sim"
)

// withLedger gives a world a PostgreSQL to post to.
func withLedger(w *world, more string) *sqlx.DB {
	url, db := pgtest.New(w.T)
	w.write("dsn", url)
	w.settings += "\ncorrections: {post: {dsn_file: dsn, " + more + "}}\n"
	return db
}

func (w *world) count(db *sqlx.DB, query string) (n int) {
	w.Helper()
	w.must(db.Get(&n, query))
	return n
}

// crash does what a post does until it is killed, when the ledger has taken so many corrections.
func (w *world) crash(after int) {
	w.Helper()
	c, ctx := w.config(), w.Context()
	checked, err := Post(ctx, c, Delivery{DryRun: true}, w.options())
	w.must(err)
	target, err := c.OpenLedger(ctx)
	w.must(err)
	defer target.Close()
	s, err := openStore(ctx, c)
	w.must(err)
	defer s.Close()
	var sending store.Decided
	for _, correction := range checked.Ready {
		sending.Carry(ledger.Decision{At: ledger.At(w.now), By: "Engineer", Act: ledger.Send, Value: target.Name()}, correction)
	}
	w.must(s.Record(ctx, sending))
	for _, correction := range checked.Ready[:min(after, len(checked.Ready))] {
		w.must(target.Post(ctx, correction))
	}
}

func TestACrashAndPostsAtOnceEndWithOneEntry(t *testing.T) {
	onBothStores(t, func(t *testing.T, location string) {
		w := newWorld(t, 2, 5)
		w.store = location
		db := withLedger(w, `statement: "INSERT INTO gl SELECT correction_id, amount::numeric FROM tieout_journal WHERE correction_id = $1 AND role = 'wallet'"`)
		db.MustExec(`CREATE TABLE gl (id text, amount numeric)`)
		for range 20 {
			w.unbooked(sim.OnRamp, "PIX")
		}
		w.run(ledger.Differences)
		w.approveAll()
		w.crash(7)
		if run := w.run(ledger.Differences).Run; run.NewCorrections > 0 || run.Corrections != 20 {
			t.Errorf("a run after the crash has %+v", run)
		}

		other := *w.config() // a second installation, with its own store
		other.Store = "other.db"
		_, err := Run(t.Context(), &other, w.options())
		w.must(err)
		w.store = other.Store
		w.approveAll()
		w.store = location
		var posts errgroup.Group
		for _, c := range []*config.Config{w.config(), w.config(), &other} {
			options := w.options()
			posts.Go(func() error {
				_, err := Post(t.Context(), c, Delivery{By: "Engineer"}, options)
				return err
			})
		}
		w.must(posts.Wait())
		if rows, ids := w.count(db, `SELECT count(*) FROM gl`), w.count(db, `SELECT count(DISTINCT id) FROM gl`); rows != 20 || ids != 20 {
			t.Errorf("the ledger has %d entries for %d corrections", rows, ids)
		}
		if lines := w.stored(); len(lines) > 0 {
			t.Errorf("straight after posting, there is still %v", lines)
		}
		if run := w.run(ledger.Reconciled).Run; run.Corrections > 0 {
			t.Errorf("the next run has %+v", run)
		}
		w.must(w.verify())
	})
}

func TestAStatementThatFailsOrTouchesNothingPostsNothing(t *testing.T) {
	for statement, want := range map[string]string{
		`INSERT INTO gl SELECT -1 WHERE $1 <> ''`: "check constraint",
		`DELETE FROM gl WHERE $1 = ''`:            "touched no row",
	} {
		w := newWorld(t, 1, 2)
		db := withLedger(w, fmt.Sprintf("statement: %q", statement))
		db.MustExec(`CREATE TABLE gl (amount numeric CHECK (amount > 0))`)
		w.unbooked(sim.OnRamp, "PIX")
		w.unbooked(sim.OnRamp, "PIX")
		w.run(ledger.Differences)
		w.approveAll()
		_, err := w.post()
		if !strings.Contains(fmt.Sprint(err), want) || w.count(db, `SELECT count(*) FROM tieout_journal`) > 0 || len(w.corrections(ledger.Approved)) != 2 {
			t.Errorf("%s: %v", statement, err)
		}
	}
}

func TestPostChecksBothSidesAgain(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*world, *sim.Payment)
		want   ledger.CorrectionStatus
	}{
		"nothing changed":      {func(*world, *sim.Payment) {}, ledger.Posted},
		"the books caught up":  {func(w *world, p *sim.Payment) { w.book(p) }, ledger.Withdrawn},
		"the provider changed": {func(w *world, p *sim.Payment) { p.Status = "REFUNDED"; w.provider.Put(p) }, ledger.Withdrawn},
		"it changed just now":  {func(w *world, p *sim.Payment) { p.Updated = w.now; w.provider.Put(p) }, ledger.Withdrawn},
		"the books are empty":  {func(w *world, _ *sim.Payment) { w.rows = nil }, ledger.Approved},
		"the provider is down": {func(w *world, _ *sim.Payment) {
			w.intercept(func(out http.ResponseWriter, _ *http.Request) bool {
				out.WriteHeader(http.StatusBadGateway)
				return true
			})
		}, ledger.Approved},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 3, 20)
			e, p := newEndpoint(w), w.unbooked(sim.OnRamp, "PIX")
			w.run(ledger.Differences)
			w.approveAll()
			c.change(w, p)
			w.provider.TakeCounts()
			posting, err := w.post()
			if w.must(err); len(w.corrections(c.want)) != 1 || (len(e.entries) == 1) != (c.want == ledger.Posted) || (posting.Err() != nil) != (c.want == ledger.Approved) {
				t.Errorf("it is not %s: %+v", c.want, posting)
			}
			if requests, _ := w.provider.TakeCounts(); requests > 1 {
				t.Errorf("one correction took %d requests", requests)
			}
		})
	}
}

func TestPostingIntoTheLedgerThatTheBooksReadCountsOnce(t *testing.T) {
	const rows = `SELECT id, provider_id, 'on_ramp' AS type, 'settled' AS status, source AS source_amount, 'BRL' AS source_currency,
		(SELECT sum(amount) FROM gl WHERE payment = id AND account = 'wallet') AS target_amount, 'USDC' AS target_currency,
		(SELECT coalesce(sum(amount), 0) FROM gl WHERE payment = id AND account = 'fees') AS fee_amount, 'USDC' AS fee_currency FROM payments`
	for name, lines := range map[string]string{
		"rows alone":        "",
		"lines":             `lines: "SELECT payment AS books_id, account, currency, amount, date, correction_id FROM gl"`,
		"lines without ids": `lines: "SELECT payment AS books_id, account, currency, amount, date FROM gl"`,
	} {
		for _, crashes := range []bool{false, true} {
			t.Run(fmt.Sprint(name, crashes), func(t *testing.T) {
				w := newWorld(t, 1, 0)
				db := withLedger(w, `statement: "INSERT INTO gl SELECT books_id, account, currency, amount, date, correction_id FROM tieout_journal WHERE correction_id = $1"`)
				w.books = fmt.Sprintf("dsn_file: dsn, query: %q, %s", rows, lines)
				p := w.unbooked(sim.OnRamp, "PIX")
				db.MustExec(fmt.Sprintf(`CREATE TABLE payments AS SELECT 'r1' AS id, '%s' AS provider_id, %s AS source;
					CREATE TABLE gl (payment text, account text, currency text, amount numeric, date date DEFAULT '2026-12-06', correction_id text);
					INSERT INTO gl VALUES ('r1', 'wallet', 'USDC', %s), ('r1', 'conversion', 'USDC', -%[3]s), ('r1', 'conversion', 'BRL', %[2]s), ('r1', 'collections', 'BRL', -%[2]s)`,
					p.ID, p.Source, p.Target.Add(p.LumxFee).Add(p.PartnerFee)))
				w.run(ledger.Differences)
				if w.approveAll(); crashes {
					w.crash(1)
				}
				for range 2 {
					_, err := w.post()
					w.must(err)
					if run := w.run(ledger.Reconciled).Run; run.Corrections > 0 || w.count(db, `SELECT count(*) FROM gl`) != 6 {
						t.Errorf("the next run has %+v", run)
					}
				}
			})
		}
	}
}

func TestACatchUpIsReversedUnlessAPersonSaysThatTheBooksShowIt(t *testing.T) {
	for _, act := range []ledger.Act{ledger.Approve, ledger.Reject} {
		w := newWorld(t, 1, 2)
		e, p := newEndpoint(w), w.unbooked(sim.OnRamp, "PIX")
		w.run(ledger.Differences)
		w.approveAll()
		_, err := w.post()
		w.must(err)
		w.book(p)
		w.now = w.now.Add(3 * day)
		changes := w.run(ledger.Differences).Changes
		first, reversal := w.corrections(ledger.Posted)[0], changes.Outstanding[0]
		if kinds(changes.Open) != "[reversal_due]" || reversal.Date.String() != "2026-12-19" || !slices.Equal(reversal.Basis.Reverses, []ledger.CorrectionID{first.ID}) ||
			len(journal.Sum(first.Lines, reversal.Lines)) > 0 {
			t.Fatalf("%s: %+v", kinds(changes.Open), reversal)
		}
		w.must(decide(w, ledger.Decision{Act: act}, reversal.ID))
		_, err = w.post()
		if w.must(err); w.run(ledger.Reconciled).Run.Corrections > 0 || len(e.entries) != map[ledger.Act]int{ledger.Approve: 2, ledger.Reject: 1}[act] {
			t.Errorf("after %s there are %d entries", act, len(e.entries))
		}
	}
}

func TestACatchUpDuringAnInterruptedPostIsNotTakenForThePosting(t *testing.T) {
	w := newWorld(t, 1, 2)
	newEndpoint(w)
	p := w.unbooked(sim.OnRamp, "PIX")
	w.run(ledger.Differences)
	w.approveAll()
	w.crash(1)
	w.book(p)
	_, err := w.post()
	w.must(err)
	w.settings += "since: 2026-12-15" // nor does a scope that has moved on hide it
	if got := kinds(w.run(ledger.Differences).Changes.Open); got != "[reversal_due]" {
		t.Error(got)
	}
}

func TestImportingIntoTheBooksEndsEvenIfTheReversalIsApproved(t *testing.T) {
	w := newWorld(t, 1, 1)
	fee := w.rows[0].Fee
	w.rows[0].Fee = "1"
	for range 3 {
		w.run(ledger.Differences)
		w.approveAll()
		b, _, err := Export(t.Context(), w.config(), "csv", Delivery{By: "Engineer"}, w.options())
		w.must(err)
		w.rows[0].Fee = map[string]string{"1": fee, fee: "1"}[w.rows[0].Fee]
		w.must(decide(w, ledger.Decision{Act: ledger.Post}, b.Corrections...))
	}
	w.run(ledger.Reconciled)
}

func TestLinesThatAreEmptyOrHaveLostTheirRowAreNotReconciled(t *testing.T) {
	w := newWorld(t, 1, 1)
	w.books = "file: books.csv, lines: lines.csv"
	w.write("lines.csv", "books_id,account,currency,amount,date\n")
	if run := w.run(ledger.Incomplete).Run; run.Corrections > 0 {
		t.Errorf("empty lines gave %+v", run)
	}
	w.write("lines.csv", "books_id,account,currency,amount,date\n9,wallet,USDC,5,2026-12-01\n9,fees,USDC,-5,2026-12-01\n8,rent,BRL,1,2026-12-01\n")
	if got := kinds(w.run(ledger.Differences).Changes.Open); got != "[posting_differs posting_differs]" {
		t.Error(got)
	}
}
