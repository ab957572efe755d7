package faults

import (
	"testing"

	"github.com/jmoiron/sqlx"
	_ "modernc.org/sqlite" // the driver named sqlite
)

// sweepSaved reports whether the store has part of a sweep.
func (w *world) sweepSaved() bool { return len(w.column(`SELECT provider FROM tieout_progress`)) > 0 }

// column asks the store. It keeps no connection, which would tidy up after the process that is killed.
func (w *world) column(query string) (values []string) {
	driver, location := "postgres", w.store
	if w.store == sqlite {
		driver, location = "sqlite", w.path(sqlite)+"?_pragma=busy_timeout(120000)"
	}
	db, err := sqlx.Open(driver, location)
	w.must(err)
	defer db.Close()
	w.must(db.Select(&values, query))
	return values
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
