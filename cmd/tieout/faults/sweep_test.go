package faults

import (
	"testing"

	"github.com/jmoiron/sqlx"
	_ "modernc.org/sqlite" // the driver named sqlite
)

// sweepSaved reports whether the store has part of a sweep. It keeps no connection, which
// would tidy up after the process that is killed.
func (w *world) sweepSaved() (saved bool) {
	driver, location := "postgres", w.store
	if w.store == sqlite {
		driver, location = "sqlite", w.path(sqlite)+"?_pragma=busy_timeout(120000)"
	}
	db, err := sqlx.Open(driver, location)
	w.must(err)
	defer db.Close()
	w.must(db.Get(&saved, `SELECT count(*) > 0 FROM tieout_progress`))
	return saved
}

func TestKilledDuringASweep(t *testing.T) {
	t.Parallel()
	onBothStores(t, "at a second page", func(w *world) {
		sweep, run := w.holdSweep(), w.start("run")
		run.until(sweep.reached)
		run.kill()
		sweep.open()
		w.noReports()
		w.recovers()
	})
	onBothStores(t, "with pages saved", func(w *world) {
		sweep, run := w.holdSweep(), w.start("run")
		run.until(sweep.reached)
		run.until(w.sweepSaved)
		w.start("run").exits(exitFailed, "another run is using this store")
		run.kill()
		sweep.open()
		w.noReports()
		if w.recovers() <= 0 {
			w.Error("the rerun read the saved pages again")
		}
	})
}
