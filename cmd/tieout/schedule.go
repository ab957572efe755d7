package main

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"tieout/jobs"
	"tieout/jobs/config"
	"tieout/jobs/schedule"
)

func (a *app) schedule() *cobra.Command {
	return &cobra.Command{
		Use:   "schedule",
		Short: "Run the jobs on their cron lines until stopped",
		Long: `Runs the nightly job, reads the wallets as the month turns and, if schedule.close is set, drafts
the close. A night that was missed is made up once, and one that fails or is incomplete is tried
again. Several hosts may share a PostgreSQL store. SIGTERM stops it, with exit code 0.`,
		Args: cobra.NoArgs,
		RunE: a.configured(func(ctx context.Context, c *config.Config, _ []string) error {
			s, err := jobs.Schedule(ctx, c, jobs.Options{Log: a.logger(c, slog.LevelInfo)})
			if err != nil {
				return err
			}
			defer s.Close()
			if err := a.printTimes(&s.Scheduler); err != nil {
				return err
			}
			s.Run(ctx)
			s.Log.Info("stopped")
			return nil
		}),
	}
}

func (a *app) printTimes(s *schedule.Scheduler) (err error) {
	type timesJSON struct {
		Job  string      `json:"job"`
		Line string      `json:"line"`
		Next []time.Time `json:"next"`
	}
	table := newColumns("", "JOB", "LINE", "NEXT, IN "+s.Zone.String(), "", "")
	objects := each(s.Jobs, func(job schedule.Job) timesJSON {
		object, at := timesJSON{Job: job.Name, Line: job.Line.String()}, time.Now()
		for range 3 {
			at = job.Line.Next(at, s.Zone).In(s.Zone)
			object.Next = append(object.Next, at)
		}
		table.add(append([]string{object.Job, object.Line}, each(object.Next, func(t time.Time) string { return t.Format(time.DateTime) })...)...)
		return object
	})
	if a.json {
		err = printJSON(a, objects, itself)
	} else {
		a.printColumns(table)
	}
	return errors.Join(err, a.out.Flush())
}
