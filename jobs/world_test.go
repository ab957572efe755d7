package jobs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"tieout/internal/pgtest"
	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/provider/sim"
	"tieout/reports"
)

// world is a company, its provider on loopback, and a workspace.
type world struct {
	*testing.T
	dir, store, url string
	zone            string
	books, settings string // more YAML under books, and at the top
	providers       string // YAML in place of Lumx
	now             time.Time
	company         *sim.Company
	provider        *sim.Server
	payments        []*sim.Payment
	rows            []*sim.Row
	// meddle may answer a request in the provider's place.
	meddle atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
}

var testNow = time.Date(2026, 12, 16, 15, 0, 0, 0, time.UTC)

const day = 24 * time.Hour

// newWorld returns a world whose books agree with its provider.
func newWorld(t *testing.T, customers, payments int) *world {
	w := &world{T: t, dir: t.TempDir(), store: "tieout.db", now: testNow, company: sim.NewCompany(7, customers)}
	w.serve(w.company.Account())
	for i := range payments {
		w.book(w.company.Ordinary(w.now.Add(-30*day + time.Duration(i)*time.Minute)))
	}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if meddle := w.meddle.Load(); meddle == nil || *meddle == nil || !(*meddle)(out, r) {
			w.provider.ServeHTTP(out, r)
		}
	}))
	t.Cleanup(server.Close)
	w.url = server.URL
	w.write("key", "sk_test_key\n")
	return w
}

// demoWorld has every kind of finding.
func demoWorld(t *testing.T) *world {
	w, demo := newWorld(t, 1, 0), sim.NewDemo(testNow)
	demo.Account.Faults = sim.Faults{}
	w.serve(demo.Account)
	w.rows, w.settings = demo.Rows, "evidence: {folder: statements}"
	w.write("statements/bank.csv", string(demo.Statement))
	return w
}

// onBothStores runs a test on SQLite and on PostgreSQL.
func onBothStores(t *testing.T, test func(t *testing.T, store string)) {
	t.Run("SQLite", func(t *testing.T) { test(t, "tieout.db") })
	t.Run("PostgreSQL", func(t *testing.T) {
		url, _ := pgtest.New(t)
		test(t, url)
	})
}

func (w *world) must(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func (w *world) serve(account sim.Account) {
	var err error
	w.provider, err = sim.NewServer(account)
	w.must(err)
}

func (w *world) book(p *sim.Payment) {
	w.provider.Put(p)
	w.payments, w.rows = append(w.payments, p), append(w.rows, p.Row(len(w.rows)+1))
}

func (w *world) intercept(meddle func(http.ResponseWriter, *http.Request) bool) {
	w.meddle.Store(&meddle)
}

func (w *world) write(name, content string) string {
	path := filepath.Join(w.dir, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(content), 0o600))
	return path
}

// lumx returns the entry of the world's provider, with more keys.
func (w *world) lumx(more string) string {
	return fmt.Sprintf("  - {kind: lumx, base_url: %q, api_key_file: key, requests_per_second: 10000, tries: 2, timeout: 2s, concurrency: 4, %s}\n", w.url, more)
}

// config writes the books and the configuration as they now stand.
func (w *world) config() *config.Config {
	var rows bytes.Buffer
	w.must(sim.WriteBooks(&rows, slices.Values(w.rows)))
	w.write("books.csv", rows.String())
	books := w.books
	if books == "" {
		books = "file: books.csv"
	}
	c, err := config.Load(w.write("tieout.yaml", fmt.Sprintf(`timezone: %s
store: %q
providers:
%s
books: {payouts_booked: when_sent, %s}
%s`, cmp.Or(w.zone, "America/Sao_Paulo"), w.store, cmp.Or(w.providers, w.lumx("")), books, w.settings)))
	w.must(err)
	return c
}

// options gives a clock that moves on a little at each reading.
func (w *world) options() Options {
	w.now = w.now.Add(time.Second)
	var readings atomic.Int64
	start := w.now
	return Options{Clock: func() time.Time { return start.Add(time.Duration(readings.Add(1)) * time.Microsecond) }}
}

func (w *world) try(ctx context.Context) (*reports.Nightly, error) {
	return Run(ctx, w.config(), w.options())
}

func (w *world) run(want ledger.Verdict) *reports.Nightly {
	w.Helper()
	report, err := w.try(w.Context())
	w.must(err)
	if report.Run.Verdict != want {
		w.Fatalf("the verdict is %s, want %s: %v %.5v", report.Run.Verdict, want, report.Problems, w.stored())
	}
	return report
}

func (w *world) results() *Results {
	results, err := OpenResults(w.Context(), w.config())
	w.must(err)
	w.Cleanup(func() { _ = results.Close() })
	return results
}

// stored returns what the store says is open, waiting and in transit.
func (w *world) stored() (lines []string) {
	results := w.results()
	findings, err := results.Findings(w.Context(), Filter{}, w.options())
	w.must(err)
	for _, f := range findings {
		lines = append(lines, fmt.Sprint(f.Kind, " ", f.ID, " ", f.Substance(), f.Message, f.Action))
	}
	corrections, err := results.Corrections(w.Context(), ledger.Outstanding...)
	w.must(err)
	for _, c := range corrections {
		lines = append(lines, fmt.Sprint(*c))
	}
	payouts, err := results.InTransit(w.Context())
	w.must(err)
	for _, p := range payouts {
		lines = append(lines, fmt.Sprint(*p))
	}
	return lines
}

func (w *world) story(key string) *Story {
	w.Helper()
	stories, err := w.results().Explain(w.Context(), key)
	if w.must(err); len(stories) != 1 {
		w.Fatalf("%s has %d stories", key, len(stories))
	}
	return stories[0]
}

func kinds(findings []*ledger.Finding) string {
	var all []ledger.Kind
	for _, f := range findings {
		all = append(all, f.Kind)
	}
	return fmt.Sprint(all)
}

func (w *world) corrections(statuses ...ledger.CorrectionStatus) []*ledger.Correction {
	w.Helper()
	results, err := OpenResults(w.Context(), w.config())
	w.must(err)
	defer results.Close()
	corrections, err := results.Corrections(w.Context(), statuses...)
	w.must(err)
	return corrections
}

// decide makes a decision, and returns why it was refused.
func decide[ID ~string](w *world, d ledger.Decision, ids ...ID) error {
	w.Helper()
	results, err := OpenResults(w.Context(), w.config())
	w.must(err)
	defer results.Close()
	var texts []string
	for _, id := range ids {
		texts = append(texts, string(id))
	}
	d.By = cmp.Or(d.By, "Controller")
	rulings, err := results.Decide(w.Context(), d, texts, w.options())
	w.must(err)
	for _, r := range rulings {
		err = errors.Join(err, r.Refusal)
	}
	return err
}

func (w *world) approveAll() {
	w.Helper()
	w.must(decide(w, ledger.Decision{Act: ledger.Approve}, ledger.IDs(w.corrections(ledger.Proposed))...))
}

func (w *world) post() (*Posting, error) {
	return Post(w.Context(), w.config(), Delivery{By: "Engineer"}, w.options())
}

func (w *world) verify() error {
	_, err := w.results().Verify(w.Context())
	return err
}

// unbooked adds a payment that the books missed.
func (w *world) unbooked(kind, rail string) *sim.Payment {
	p := w.company.Payment(kind, rail, w.now.Add(-10*day))
	w.provider.Put(p)
	return p
}
