package faults

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tieout/internal/pgtest"
	"tieout/provider/sim"
)

const (
	customers = 16 // as many as are read at once
	payments  = 1000
	unbooked  = 10 // of them, each of which needs one correction
	sqlite    = "store/tieout.db"
)

var began = time.Now()

// world is a company, its provider on loopback, and a workspace. Every world has the same records.
type world struct {
	*testing.T
	dir, store string
	// meddle may answer a request in the provider's place.
	meddle atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
}

func newWorld(t *testing.T, store string) *world {
	w := &world{T: t, dir: t.TempDir(), store: store}
	w.must(build())
	company := sim.NewCompany(7, customers)
	provider, err := sim.NewServer(company.Account())
	w.must(err)
	company.Customers = company.Customers[:4] // these have all the payments, and so several pages each
	var rows []*sim.Row
	for i := range payments {
		at := began.AddDate(0, 0, -40).Add(time.Duration(i) * time.Minute)
		p := company.Ordinary(at)
		switch i % (payments / unbooked) {
		case 0:
			provider.Put(company.Payment(sim.OnRamp, "PIX", at))
			continue
		case 1: // still in transit
			p = company.Payment(sim.OffRamp, "SWIFT", began.Add(-time.Hour))
		}
		provider.Put(p)
		rows = append(rows, p.Row(i))
	}
	url := w.serve(func(out http.ResponseWriter, r *http.Request) {
		if meddle := w.meddle.Load(); meddle == nil || !(*meddle)(out, r) {
			provider.ServeHTTP(out, r)
		}
	})

	var books bytes.Buffer
	w.must(sim.WriteBooks(&books, slices.Values(rows)))
	w.write("books.csv", books.String())
	w.write("key", "sk_test_key")
	w.write("tieout.yaml", fmt.Sprintf(`store: %q
providers: [{kind: lumx, base_url: %q, api_key_file: key, requests_per_second: 10000, tries: 2, timeout: 10m}]
books: {file: books.csv, payouts_booked: when_sent}
evidence: {folder: statements}
`, store, url))
	for _, folder := range []string{"store", "reports", "statements"} {
		w.must(os.Mkdir(w.path(folder), 0o700))
	}
	return w
}

// onBothStores runs a test on SQLite and on PostgreSQL.
func onBothStores(t *testing.T, name string, test func(w *world)) {
	t.Run(name+"/SQLite", func(t *testing.T) { test(newWorld(t, sqlite)) })
	t.Run(name+"/PostgreSQL", func(t *testing.T) {
		url, _ := pgtest.New(t)
		test(newWorld(t, url))
	})
}

func (w *world) must(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func (w *world) serve(handler http.HandlerFunc) (url string) {
	server := httptest.NewServer(handler)
	w.Cleanup(server.Close)
	return server.URL
}

func (w *world) path(name string) string { return filepath.Join(w.dir, name) }

func (w *world) read(name string) string {
	content, err := os.ReadFile(w.path(name))
	w.must(err)
	return string(content)
}

func (w *world) write(name, content string) {
	w.must(os.WriteFile(w.path(name), []byte(content), 0o600))
}

func (w *world) configure(line string) { w.write("tieout.yaml", w.read("tieout.yaml")+line+"\n") }

// gate holds up the requests that come to it until it is opened.
type gate struct {
	reached func() bool
	wait    func(*http.Request)
	open    func()
}

func newGate() gate {
	var reached atomic.Bool
	opened := make(chan struct{})
	return gate{reached.Load, func(r *http.Request) {
		reached.Store(true)
		select {
		case <-opened:
		case <-r.Context().Done():
		}
	}, sync.OnceFunc(func() { close(opened) })}
}

// holdSweep lets a sweep read the first page of each list, and holds up the rest.
func (w *world) holdSweep() gate {
	g := newGate()
	w.meddle.Store(new(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Query().Has("cursor") {
			g.wait(r)
		}
		return false
	}))
	return g
}
