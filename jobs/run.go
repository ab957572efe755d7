package jobs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tieout/internal/whole"
	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/match"
	"tieout/ledger/store"
	"tieout/reports"
)

// Run sweeps the providers, reads the books, matches them, and leaves the workbook.
func Run(ctx context.Context, c *config.Config, options Options) (*reports.Nightly, error) {
	j, err := begin(ctx, c, options, false)
	if err != nil {
		return nil, err
	}
	defer j.end()
	var report *reports.Nightly
	err = j.recorded(ctx, func(run ledger.Run) error {
		c, err := j.read(ctx, j.resume)
		if err != nil {
			return err
		}
		report = j.report(run, c)
		return j.finish(ctx, report, c)
	})
	return report, err
}

// recorded gives some work a run's number, and records it if it fails.
func (j *job) recorded(ctx context.Context, work func(ledger.Run) error) error {
	run, err := j.store.StartRun(ctx, j.now())
	if err != nil {
		return err
	}
	if err = work(run); err != nil {
		if ctx.Err() != nil {
			err = fmt.Errorf("stopped (%w). The next run takes up an unfinished sweep", context.Cause(ctx))
		}
		run.Finished, run.Verdict, run.Problem = j.now(), ledger.Aborted, err.Error()
		_ = j.store.FailRun(context.WithoutCancel(ctx), run) // else the next run marks it
	}
	return err
}

// report sums up a comparison.
func (j *job) report(started ledger.Run, c *comparison) *reports.Nightly {
	report := &reports.Nightly{Run: started, Previous: lastResult(j.earlier), Zone: j.rules.Zone, Since: j.rules.Since,
		Books: c.books.Name, Elsewhere: c.elsewhere, Now: c.now, Problems: j.evidenceProblems, Advice: c.books.Advice()}
	run := &report.Run
	run.BooksRows, run.StatusesOnly = len(c.books.Rows), !c.books.HasAmounts && c.books.Ledger == nil && len(c.books.Rows) > 0
	if c.books.Ledger != nil {
		run.BooksLines = c.books.Ledger.Count
	}
	if run.BooksShort = c.short != ""; run.BooksShort {
		report.Problems = append(report.Problems, c.short)
	} else if c.elsewhere > 0 {
		report.Advice = append(report.Advice, reports.Plural(c.elsewhere, "row in the books names", "rows in the books name")+" another provider, and so went uncompared.")
	}

	unchecked := 0
	for i, s := range j.sweeps {
		result := c.results[i]
		requests, refused := s.Requests()
		report.Providers = append(report.Providers, reports.Provider{Coverage: s.coverage, Tally: result.Tally, Requests: requests, Refused: refused})
		report.Problems = append(report.Problems, s.problems(&result.Tally)...)
		report.Advice = append(report.Advice, result.Tally.Advice()...)
		if outside := result.Tally.Books.Outcomes[match.Uncovered].Records; outside > 0 {
			report.Advice = append(report.Advice, fmt.Sprintf("The exports of %s cover %s. %s outside that, and went uncompared.",
				s.name, reports.Spans(s.coverage.Spans, j.rules.Zone), reports.Plural(outside, "row in the books is", "rows in the books are")))
		}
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

	return report
}

// finish gives the verdict, writes the workbook, and only then saves the results: a run
// that dies between the two is simply run again, and finds the same things new.
func (j *job) finish(ctx context.Context, report *reports.Nightly, c *comparison) error {
	j.progress(Progress{Stage: "Writing the workbook"})
	release, err := j.store.LockTrail(ctx)
	if err != nil {
		return err
	}
	defer release()
	standing, err := j.store.Standing(ctx)
	if err != nil {
		return err
	}
	if report.Changes, err = match.Follow(standing, c.results, j.rules, c.now); err != nil {
		return err
	}
	if report.Trail, err = j.store.Head(ctx); err != nil {
		return err
	}
	report.Work, report.Owners = standing.Work, slices.Concat(j.config.Owners, standing.Work.Owners())

	run, changes := &report.Run, &report.Changes
	run.OpenFindings, run.NewFindings, run.ClearedFindings = len(changes.Open), len(changes.New()), len(changes.Closed)
	run.AcceptedFindings = len(changes.Accepted)
	run.Corrections, run.NewCorrections = len(changes.Outstanding), len(changes.Proposed)
	run.Timing, run.InTransit, run.Problem = len(report.Timing), len(report.InTransit), strings.Join(report.Problems, " ")
	run.Verdict = verdict(report.Problems, run.OpenFindings)

	name := fmt.Sprintf("tieout-%s-run-%d.xlsx", run.Started.Day(j.rules.Zone), run.Number)
	if run.Workbook, err = filepath.Abs(filepath.Join(j.config.Path(j.config.Reports), name)); err != nil {
		return err
	}
	whole.Tidy(filepath.Dir(run.Workbook), "tieout-*-run-*.xlsx")
	if err := report.Save(run.Workbook); err != nil {
		return err
	}
	run.Finished = j.now()
	results := store.Results{Run: *run, Changes: *changes, InTransit: report.InTransit, Bookings: map[ledger.Name][]match.Booking{},
		Decided: store.Decided{Decisions: changes.Lapsed, Corrections: slices.Concat(changes.Proposed, changes.Relabelled), Showings: c.showings}}
	for _, correction := range changes.Withdrawn {
		withdraw(&results.Decided, correction, c.now)
	}
	for i, s := range j.sweeps {
		results.Bookings[s.name] = c.results[i].Bookings
	}
	if err := j.store.FinishRun(ctx, results); err != nil {
		return errors.Join(err, os.Remove(run.Workbook))
	}
	return nil
}

func verdict(problems []string, open int) ledger.Verdict {
	switch {
	case len(problems) > 0:
		return ledger.Incomplete
	case open > 0:
		return ledger.Differences
	}
	return ledger.Reconciled
}

// withdraw takes back a correction whose facts have changed. If a person had approved it,
// the trail says so.
func withdraw(d *store.Decided, c *ledger.Correction, now ledger.Instant) {
	if c.Status == ledger.Approved {
		d.Carry(ledger.Decision{At: now, By: ledger.Tieout, Act: ledger.Withdraw, Reason: "the facts changed after it was approved"}, c)
		return
	}
	c.Status, d.Corrections = ledger.Withdrawn, append(d.Corrections, c)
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
