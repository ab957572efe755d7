package faults

import (
	"slices"
	"testing"

	"tieout/internal/pgtest"
)

// holdPosting runs, approves every correction, and posts until the ledger holds one up.
func (w *world) holdPosting(ledger target) *process {
	w.Helper()
	w.start("run").exits(exitFindings)
	w.start("corrections", "approve", "--all", "--by", "Controller").exits(exitDone)
	post := w.start("corrections", "post")
	post.until(ledger.reached)
	return post
}

// postingRecovers posts again, after which the ledger must have each correction once.
func (w *world) postingRecovers(ledger target) {
	w.Helper()
	w.start("corrections", "post").exits(exitDone)
	var posted []string
	for _, correction := range w.objects(exitDone, "corrections", "--status", "posted") {
		posted = append(posted, correction["id"].(string))
	}
	entries := ledger.entries()
	slices.Sort(posted)
	if slices.Sort(entries); len(posted) != unbooked || !slices.Equal(entries, posted) {
		w.Errorf("of %d corrections, tieout has posted %v and the ledger has %v", unbooked, posted, entries)
	}
	if run := w.objects(exitDone, "run")[0]; run["corrections"] != 0.0 {
		w.Errorf("the next run has %v", run)
	}
	w.start("verify").exits(exitDone)
}

func TestKilledDuringAPosting(t *testing.T) {
	t.Parallel()
	database := func(w *world, when string) target {
		url, db := pgtest.New(w.T)
		return w.database(url, db, when)
	}
	for name, newLedger := range map[string]func(*world) target{
		"to PostgreSQL, in a statement": func(w *world) target { return database(w, inStatement) },
		"to PostgreSQL, in a commit":    func(w *world) target { return database(w, inCommit) },
		"over HTTP, request lost":       func(w *world) target { return w.endpoint(false) },
		"over HTTP, answer lost":        func(w *world) target { return w.endpoint(true) },
	} {
		onBothStores(t, name, func(w *world) {
			ledger := newLedger(w)
			w.holdPosting(ledger).kill()
			ledger.open()
			w.postingRecovers(ledger)
		})
	}
}
