package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"tieout/jobs"
	"tieout/jobs/config"
	"tieout/ledger"
)

// view is a command that shows stored results.
type view struct {
	*app
	*jobs.Results
	config *config.Config
	zone   *time.Location
	args   []string
}

// show runs a view, after saying if the results are not those of a complete, latest run.
func (a *app) show(act func(context.Context, view) error) func(*cobra.Command, []string) error {
	return a.configured(func(ctx context.Context, c *config.Config, args []string) error {
		results, err := jobs.OpenResults(ctx, c)
		if err != nil {
			return err
		}
		defer results.Close()
		switch last := results.Last; {
		case last.Number == 0:
			notef("No run has finished yet. Start one with: tieout run")
		case a.json:
		case last.Verdict == ledger.Incomplete:
			notef("Run %d was incomplete, so this may not be everything.", last.Number)
		case results.Runs[len(results.Runs)-1].Verdict == ledger.Aborted:
			notef("The latest run failed. This is from run %d, %s.", last.Number, last.Started.Clock(c.Timezone.Location))
		}
		return act(ctx, view{a, results, c, c.Timezone.Location, args})
	})
}

// none says that a list is empty, if a run has shown that.
func (v view) none(what string) {
	if v.Last.Number > 0 {
		v.printf("%s, as of run %d, %s.\n", what, v.Last.Number, v.Last.Started.Clock(v.zone))
	}
}
