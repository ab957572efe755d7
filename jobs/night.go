package jobs

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"tieout/internal/table"
	"tieout/jobs/config"
	"tieout/jobs/schedule"
	"tieout/ledger"
	"tieout/ledger/store"
	"tieout/reports"
)

// Night is a run, with the telling of it.
type Night struct {
	*reports.Nightly       // nil if it failed
	Untold           error // why an alert could not be sent
}

// RunNight runs the job, and however that ends tells people and monitors. Only being
// stopped, or finding another run at work, is told to nobody.
func RunNight(ctx context.Context, c *config.Config, options Options) (Night, error) {
	log := options.log()
	log.Info("run started")
	var night Night
	failure := schedule.Safely(ctx, func(ctx context.Context) (err error) {
		night.Nightly, err = Run(ctx, c, options)
		return err
	})
	if failure != nil {
		night.Nightly = nil
	}
	if ctx.Err() != nil && failure != nil || errors.Is(failure, store.ErrBusy) {
		return night, failure
	}
	if failure == nil {
		run := night.Run
		log.Info("run finished", "run", run.Number, "verdict", run.Verdict, "provider_records", run.ProviderRecords, "books_rows", run.BooksRows,
			"open_findings", run.OpenFindings, "new_findings", run.NewFindings, "requests", run.Requests, "workbook", run.Workbook, "problem", run.Problem)
	}

	if failure != nil && !c.Watched() {
		return night, failure
	}
	if errors.Is(failure, store.ErrMixed) { // it is another environment's, and must not be written to
		night.Untold = tell(ctx, c, nil, nil, failure, options.now())
		return night, failure
	}
	results, storeErr := OpenResults(ctx, c) // without it, a failure is still told
	if storeErr == nil {
		defer results.Close()
	}
	night.Untold = tell(ctx, c, results, night.Nightly, failure, options.now())
	whole := failure == nil && night.Run.Verdict != ledger.Incomplete
	for _, step := range []struct {
		what   string
		wanted bool
		do     func() error
	}{
		{"an alert did not reach everyone", true, func() error { return night.Untold }},
		{"the metrics could not be written", storeErr == nil && c.Monitoring.Textfile != "", func() error { return results.saveMetrics(ctx, night, options) }},
		{"the heartbeat could not be sent", whole && night.Untold == nil, func() error { return heartbeat(ctx, c) }},
		{"old workbooks could not be pruned", failure == nil, func() error { return prune(c, options.now()) }},
	} {
		if !step.wanted {
			continue
		}
		if err := step.do(); err != nil {
			log.Warn(step.what, "error", err)
		}
	}
	return night, failure
}

func (r *Results) saveMetrics(ctx context.Context, night Night, options Options) error {
	open, findingsErr := r.Findings(ctx, Filter{}, options)
	inTransit, err := r.InTransit(ctx)
	if err := cmp.Or(findingsErr, err); err != nil {
		return err
	}
	return reports.Metrics{Runs: r.Runs, Open: open, InTransit: inTransit, Failed: night.Nightly == nil, AlertFailed: night.Untold != nil}.Save(r.config.Path(r.config.Monitoring.Textfile))
}

func heartbeat(ctx context.Context, c *config.Config) error {
	endpoint, err := c.Endpoint("monitoring.heartbeat.url", c.Monitoring.Heartbeat)
	if endpoint == nil {
		return err
	}
	return endpoint.Ping(ctx)
}

// A run's workbook, or what a killed run had written of it.
var nightlyName = regexp.MustCompile(`^(\.?)tieout-(\d{4}-\d\d-\d\d)-run-\d+\.xlsx(\d*)$`)

// prune removes the nightly workbooks that are past keep_reports, and nothing else.
func prune(c *config.Config, now ledger.Instant) error {
	folder := c.Path(c.Reports)
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		var day ledger.Day
		parts := nightlyName.FindStringSubmatch(entry.Name())
		if parts == nil || day.UnmarshalText([]byte(parts[2])) != nil {
			continue
		}
		keep, half := time.Duration(c.KeepReports), parts[1] != "" && parts[3] != ""
		if half {
			keep = table.Day
		}
		if keep > 0 && (half || parts[1]+parts[3] == "") && day < now.Add(-max(keep, table.Day)).Day(c.Timezone.Location) {
			err = errors.Join(err, os.Remove(filepath.Join(folder, entry.Name())))
		}
	}
	return err
}
