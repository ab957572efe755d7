package faults

import "testing"

func TestPostgreSQLRestarts(t *testing.T) {
	t.Parallel()
	server := newCluster(t)
	for _, mode := range []string{"fast", "immediate"} {
		t.Run("during a sweep/"+mode, func(t *testing.T) {
			server.empty(t)
			w := newWorld(t, server.url)
			sweep, run := w.holdSweep(), w.start("run")
			run.until(sweep.reached)
			run.until(w.sweepSaved)
			server.restart(t, mode)
			sweep.open()
			run.exits(exitFailed, "writing to the store") // its lock is gone, so it may not go on
			w.noReports()
			w.recovers()
		})
		t.Run("during a posting/"+mode, func(t *testing.T) {
			w := newWorld(t, server.url)
			ledger := w.database(server.url, server.empty(t), inCommit)
			post := w.holdPosting(ledger)
			server.restart(t, mode)
			post.exits(exitFailed, "may or may not have arrived")
			w.postingRecovers(ledger)
		})
	}
}
