package store

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"tieout/ledger"
	"tieout/ledger/match"
)

// StartRun gives a run its number. It needs the run lock, so any run that has no verdict
// by now was killed.
func (s *Store) StartRun(ctx context.Context, now ledger.Instant) (ledger.Run, error) {
	run := ledger.Run{Started: now}
	err := s.write(ctx, func(t *transaction) {
		t.exec(`UPDATE tieout_runs SET verdict = ?, problem = 'It was stopped before it finished.' WHERE verdict = ''`, ledger.Aborted)
		t.get(&run.Number, `SELECT coalesce(max(number), 0) + 1 FROM tieout_runs`)
		t.exec(`INSERT INTO tieout_runs (number, started_at) VALUES (?, ?)`, run.Number, now)
	})
	return run, err
}

// Runs returns every run, oldest first.
func (s *Store) Runs(ctx context.Context) ([]ledger.Run, error) {
	var runs []ledger.Run
	err := s.db.SelectContext(ctx, &runs, `SELECT * FROM tieout_runs ORDER BY number`)
	return runs, err
}

// Standing returns what earlier runs left open.
func (s *Store) Standing(ctx context.Context) (standing match.Standing, err error) {
	var group errgroup.Group
	group.Go(func() (err error) {
		standing.Corrections, err = s.Corrections(ctx, append(slices.Clip(ledger.Outstanding), ledger.Rejected)...)
		return err
	})
	findings, findingsErr := s.Findings(ctx)
	work, err := s.Work(ctx)
	err = cmp.Or(group.Wait(), findingsErr, err)
	standing.Findings, standing.Work = findings, work
	return standing, err
}

// Results is all that a run leaves in the store.
type Results struct {
	Run       ledger.Run
	Changes   match.Changes
	Decided   Decided
	InTransit []*ledger.Payout
	Bookings  map[ledger.Name][]match.Booking
}

// FinishRun saves a run's results, all or none. It needs the trail lock.
func (s *Store) FinishRun(ctx context.Context, r Results) error {
	return s.write(ctx, func(t *transaction) {
		t.addFindings(r.Changes.Opened)
		t.saveFindings(slices.Concat(r.Changes.Changed, r.Changes.Closed))
		t.record(r.Decided)
		t.saveTransit(r.InTransit)
		for provider, bookings := range r.Bookings {
			t.saveBookings(provider, bookings)
		}
		t.saveRun(r.Run)
	})
}

// FailRun records a run that ended with no result.
func (s *Store) FailRun(ctx context.Context, run ledger.Run) error {
	return s.write(ctx, func(t *transaction) { t.saveRun(run) })
}

func (t *transaction) saveRun(run ledger.Run) {
	if run.Problem = ledger.Storable(run.Problem); t.err == nil {
		_, t.err = t.tx.NamedExecContext(t.ctx, `UPDATE tieout_runs SET finished_at = :finished_at, verdict = :verdict,
			provider_records = :provider_records, new_versions = :new_versions, books_rows = :books_rows, books_lines = :books_lines, books_short = :books_short,
			statuses_only = :statuses_only, open_findings = :open_findings, accepted_findings = :accepted_findings, new_findings = :new_findings,
			cleared_findings = :cleared_findings, timing = :timing, corrections = :corrections, new_corrections = :new_corrections,
			in_transit = :in_transit, requests = :requests, workbook = :workbook, problem = :problem WHERE number = :number`, run)
	}
}
