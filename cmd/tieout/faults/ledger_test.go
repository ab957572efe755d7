package faults

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/jmoiron/sqlx"
)

// heldEntry is the entry at which a ledger holds up a posting: some are before it, and some after.
const heldEntry = 4

// target is a ledger that corrections are posted to.
type target struct {
	reached func() bool // the posting is held up
	open    func()
	entries func() []string // the correction of each
}

// endpoint is a ledger behind HTTP. It books a request unless it has had the same key and
// bytes before. It holds one up, and books that one or loses it.
func (w *world) endpoint(booksHeld bool) target {
	var mu sync.Mutex
	var entries []string
	g, seen, requests := newGate(), map[[2]string]bool{}, 0
	url := w.serve(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // half a body shows as a second entry
		request := [2]string{r.Header.Get("Idempotency-Key"), string(body)}
		mu.Lock()
		requests++
		held := requests == heldEntry
		if !seen[request] && (!held || booksHeld) {
			seen[request], entries = true, append(entries, request[0])
		}
		if mu.Unlock(); held {
			g.wait(r)
		}
	})
	w.configure(fmt.Sprintf("corrections: {post: {url: %q, timeout: 10m}}", url))
	return target{g.reached, g.open, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(entries)
	}}
}

// When a database holds up an entry. One that is held in its commit is booked even if the client dies.
const (
	inStatement = "IMMEDIATE"
	inCommit    = "DEFERRED"
)

// database is a ledger in PostgreSQL, whose own table would take an entry twice.
func (w *world) database(url string, db *sqlx.DB, when string) target {
	db.MustExec(fmt.Sprintf(`CREATE TABLE entries (number serial, correction text);
		CREATE TABLE gate ();
		CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN LOCK gate; RETURN NULL; END';
		CREATE CONSTRAINT TRIGGER hold AFTER INSERT ON entries INITIALLY %s
			FOR EACH ROW WHEN (NEW.number = %d) EXECUTE FUNCTION pass()`, when, heldEntry))
	lock := db.MustBegin()
	lock.MustExec(`LOCK gate`)
	open := func() { _ = lock.Rollback() } // a restart may have ended it
	w.Cleanup(open)
	w.write("dsn", url)
	w.configure(`corrections: {post: {dsn_file: dsn, statement: "INSERT INTO entries (correction) VALUES ($1)"}}`)
	return target{func() (waiting bool) {
		w.must(db.Get(&waiting, `SELECT count(*) > 0 FROM pg_locks WHERE relation = 'gate'::regclass AND NOT granted`))
		return waiting
	}, open, func() (entries []string) {
		w.must(db.Select(&entries, `SELECT correction FROM entries`))
		return entries
	}}
}
