package jobs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/books"
	"tieout/ledger/match"
	"tieout/ledger/store"
	"tieout/reports"
)

// Options vary a run.
type Options struct {
	AcceptSmallerBooks bool
	Progress           func(Progress)   // may be nil
	Clock              func() time.Time // nil for the real one
}

// Progress is how far a stage has got. Total is 0 where that cannot be known.
type Progress struct {
	Stage       string
	Done, Total int
}

// job is one run.
type job struct {
	Options
	config   *config.Config
	rules    *match.Rules
	source   books.Source
	accounts accounts
	store    *store.Store

	registers  []*ledger.Register
	evidence   ledger.Evidence
	hasEntries bool
}

func (o Options) now() ledger.Instant {
	if o.Clock == nil {
		return ledger.At(time.Now())
	}
	return ledger.At(o.Clock())
}

func (o Options) progress(p Progress) {
	if o.Progress != nil {
		o.Progress(p)
	}
}

// Run sweeps the providers, reads the books, matches them, and leaves the workbook.
func Run(ctx context.Context, c *config.Config, options Options) (*reports.Nightly, error) {
	j := &job{Options: options, config: c, rules: c.Rules()}
	var err error
	if j.source, err = c.BooksSource(); err != nil {
		return nil, err
	}
	if j.accounts, err = connect(c); err != nil {
		return nil, err
	}
	defer j.accounts.close()
	if j.store, err = openStore(ctx, c); err != nil {
		return nil, err
	}
	defer j.store.Close()
	release, err := j.store.LockRun(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	if err := j.store.Claim(ctx, string(c.Providers[0].Environment)); errors.Is(err, store.ErrMixed) {
		return nil, config.Errorf("%w", err)
	} else if err != nil {
		return nil, err
	}

	run, err := j.store.StartRun(ctx, j.now())
	if err != nil {
		return nil, err
	}
	report, err := j.run(ctx, run)
	if err != nil {
		if ctx.Err() != nil {
			err = fmt.Errorf("stopped (%w). The next run takes up an unfinished sweep", context.Cause(ctx))
		}
		run.Finished, run.Verdict, run.Problem = j.now(), ledger.Aborted, err.Error()
		_ = j.store.FailRun(context.WithoutCancel(ctx), run) // else the next run marks it
	}
	return report, err
}

func (j *job) run(ctx context.Context, run ledger.Run) (*reports.Nightly, error) {
	if err := books.Try(ctx, j.source); err != nil {
		return nil, err
	}
	// The provider first and the books second, so that the books have had every chance
	// to hear of what the sweep saw.
	var sweeps []*sweep
	for _, a := range j.accounts {
		s, err := j.sweep(ctx, a)
		if err != nil {
			return nil, err
		}
		sweeps, j.registers = append(sweeps, s), append(j.registers, s.saved.Register)
	}
	imports, problems, err := j.readFolder(ctx)
	if err == nil {
		err = j.joinEvidence(ctx, imports)
	}
	if err != nil {
		return nil, err
	}
	j.progress(Progress{Stage: "Reading the books"})
	var indexing errgroup.Group
	indexing.Go(func() error { return j.store.IndexVersions(ctx) })
	now := j.now()
	snapshot, err := books.Read(ctx, j.source, j.registers...)
	if err = errors.Join(err, indexing.Wait()); err != nil {
		return nil, err
	}

	report := &reports.Nightly{Run: run, Zone: j.rules.Zone, Since: j.rules.Since, Books: snapshot.Name, Now: now, Problems: problems}
	bookings, err := j.compare(ctx, report, sweeps, snapshot, now)
	if err != nil {
		return nil, err
	}
	j.progress(Progress{Stage: "Writing the workbook"})
	return report, j.finish(ctx, report, bookings)
}

// compare matches every provider and fills in the report.
func (j *job) compare(ctx context.Context, report *reports.Nightly, sweeps []*sweep, snapshot *books.Snapshot, now ledger.Instant) (map[ledger.Name][]match.Booking, error) {
	earlier, err := j.store.Runs(ctx)
	if err != nil {
		return nil, err
	}
	report.Previous = lastResult(earlier)
	run := &report.Run
	run.BooksRows, run.StatusesOnly = len(snapshot.Rows), !snapshot.HasAmounts && len(snapshot.Rows) > 0
	if problem := shortBooks(run.BooksRows, earlier, j.AcceptSmallerBooks); problem != "" {
		run.BooksShort, report.Problems = true, append(report.Problems, problem)
	}

	var shares map[ledger.Name]ledger.Books
	if shares, report.Elsewhere = divide(snapshot, j.accounts); report.Elsewhere > 0 && report.Elsewhere == run.BooksRows {
		run.BooksShort = true
		report.Problems = append(report.Problems, fmt.Sprintf("Every row in the books names another provider, such as %q. Set the provider's name in the configuration to the one that the books use.", snapshot.Rows[0].Provider))
	} else if report.Elsewhere > 0 {
		report.Advice = append(report.Advice, reports.Plural(report.Elsewhere, "row in the books names", "rows in the books name")+" another provider, and so went uncompared.")
	}
	var results []match.Result
	bookings := map[ledger.Name][]match.Booking{}
	unchecked := 0
	for _, s := range sweeps {
		result, err := s.reconcile(ctx, match.Input{Books: shares[s.name], BooksShort: run.BooksShort, Now: now})
		if err != nil {
			return nil, err
		}
		requests, refused := s.Requests()
		results, bookings[s.name] = append(results, result), result.Bookings
		report.Providers = append(report.Providers, reports.Provider{Coverage: s.coverage, Tally: result.Tally, Requests: requests, Refused: refused})
		report.Problems = append(report.Problems, s.problems()...)
		report.Advice = append(report.Advice, result.Tally.Advice()...)
		if s.coverage.Resumed {
			report.Advice = append(report.Advice, fmt.Sprintf("The sweep of %s took up an interrupted one, so some payments are as they stood at %s.", s.name, s.coverage.Started.Clock(j.rules.Zone)))
		}
		report.Timing = append(report.Timing, result.Timing...)
		report.InTransit = append(report.InTransit, result.InTransit...)
		report.Ended = append(report.Ended, result.Ended...)
		run.ProviderRecords += result.Tally.Provider.Read.Records
		run.NewVersions += s.saved.NewVersions
		run.Requests += requests
		unchecked += result.Tally.Unchecked()
	}
	if unchecked > 0 {
		report.Problems = append(report.Problems, reports.Plural(unchecked, "record", "records")+" could not be checked. What earlier runs found about them stands.")
	}
	slices.SortFunc(report.Timing, ledger.WorstFirst)
	slices.SortFunc(report.InTransit, ledger.DueFirst)
	slices.SortFunc(report.Ended, ledger.DueFirst)

	standing, err := j.store.Standing(ctx)
	if err == nil {
		report.Changes, err = match.Follow(standing, results, j.rules, now)
	}
	return bookings, err
}

// finish gives the verdict, writes the workbook, and only then saves the results: a run
// that dies between the two is simply run again, and finds the same things new.
func (j *job) finish(ctx context.Context, report *reports.Nightly, bookings map[ledger.Name][]match.Booking) error {
	run, changes := &report.Run, &report.Changes
	run.OpenFindings, run.NewFindings, run.ClearedFindings = len(changes.Open), len(changes.Opened), len(changes.Closed)
	run.Corrections, run.NewCorrections = len(changes.Outstanding), len(changes.Proposed)
	run.Timing, run.InTransit, run.Problem = len(report.Timing), len(report.InTransit), strings.Join(report.Problems, " ")
	switch {
	case len(report.Problems) > 0:
		run.Verdict = ledger.Incomplete
	case run.OpenFindings > 0:
		run.Verdict = ledger.Differences
	default:
		run.Verdict = ledger.Reconciled
	}

	name := fmt.Sprintf("tieout-%s-run-%d.xlsx", run.Started.Day(j.rules.Zone), run.Number)
	var err error
	if run.Workbook, err = filepath.Abs(filepath.Join(j.config.Path(j.config.Reports), name)); err != nil {
		return err
	}
	if err := report.Save(run.Workbook); err != nil {
		return err
	}
	run.Finished = j.now()
	if err := j.store.FinishRun(ctx, store.Results{Run: *run, Changes: *changes, InTransit: report.InTransit, Bookings: bookings}); err != nil {
		return errors.Join(err, os.Remove(run.Workbook))
	}
	return nil
}

// lastResult returns the latest run that had a result, or the zero Run.
func lastResult(runs []ledger.Run) ledger.Run {
	for _, run := range slices.Backward(runs) {
		if run.HasResult() {
			return run
		}
	}
	return ledger.Run{}
}
