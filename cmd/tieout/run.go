package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"tieout/jobs"
	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/reports"
)

var verdictCodes = map[ledger.Verdict]exitCode{ledger.Reconciled: exitDone, ledger.Differences: exitFindings, ledger.Incomplete: exitIncomplete}

func (a *app) run() *cobra.Command {
	var options jobs.Options
	command := &cobra.Command{
		Use:   "run",
		Short: "Sweep the provider, match the books, propose corrections and write the workbook",
		Long: `Reads every payment at the provider, then the books, and compares them. It opens and clears
findings, proposes corrections, and writes a workbook to the reports folder. It changes
nothing at the provider or in the books. A run that is interrupted resumes where it stopped.

` + exitCodes,
		Example: "  tieout run\n  tieout run --json | jq .verdict",
		Args:    cobra.NoArgs,
		RunE: a.configured(func(ctx context.Context, c *config.Config, _ []string) error {
			report, err := a.reconcile(ctx, c, options)
			if err != nil {
				return err
			}
			return verdictCodes[report.Run.Verdict]
		}),
	}
	acceptSmallerBooks(command, &options)
	return command
}

func acceptSmallerBooks(command *cobra.Command, options *jobs.Options) {
	command.Flags().BoolVar(&options.AcceptSmallerBooks, "accept-smaller-books", false, "trust books, or an export, with far fewer rows than last time")
}

// reconcile runs the job and prints its summary.
func (a *app) reconcile(ctx context.Context, c *config.Config, options jobs.Options) (*reports.Nightly, error) {
	bar := newProgress()
	options.Progress, options.Log = bar.show, a.logger(c, slog.LevelWarn)
	night, err := jobs.RunNight(ctx, c, options)
	report := night.Nightly
	if bar.clear(); err != nil {
		return nil, err
	}
	if a.json {
		for _, note := range append(report.Advice, report.Problems...) {
			if a.jsonLog == nil {
				notef("%s", note)
			}
		}
		return report, printJSON(a, []ledger.Run{report.Run}, itself)
	}

	run := report.Run
	for _, advice := range report.Advice {
		a.printf("%s\n", advice)
	}
	a.printf("%s\n", report.Headline())
	for _, problem := range report.Problems {
		a.printf("  %s\n", problem)
	}
	if groups := report.Groups(); len(groups) > 0 {
		table := newColumns("  ", "SEVERITY", "KIND", ">OPEN", ">NEW", ">AT STAKE")
		for _, g := range groups {
			table.add(g.Severity.String(), string(g.Kind), reports.Grouped(g.Open), reports.Grouped(g.New), g.AtStake.String())
		}
		a.printf("\n")
		a.printColumns(table)
	}
	a.printf("\n")
	table := newColumns("  ", "", "")
	table.add("Read", fmt.Sprintf("%s and %s, in %s", reports.Plural(run.ProviderRecords, "payment", "payments"),
		reports.Plural(run.BooksRows, "books row", "books rows"), reports.Plural(run.Requests, "request", "requests")))
	if run.ClearedFindings > 0 {
		table.add("Cleared", reports.Plural(run.ClearedFindings, "finding", "findings"))
	}
	table.add("Corrections", fmt.Sprintf("%s not yet posted, %s new", reports.Grouped(run.Corrections), reports.Grouped(run.NewCorrections)))
	table.add("In transit", fmt.Sprintf("%s, %s overdue", reports.Plural(run.InTransit, "payout", "payouts"), reports.Grouped(report.Overdue())))
	if run.Timing > 0 {
		table.add("Timing", reports.Plural(run.Timing, "difference", "differences")+" too recent to judge")
	}
	table.add("Workbook", nearby(run.Workbook))
	a.printColumns(table)
	return report, nil
}

// nearby shortens a path that is under the working directory.
func nearby(path string) string {
	dir, _ := os.Getwd() // without it, the path stays whole
	return strings.TrimPrefix(path, filepath.Clean(dir)+string(filepath.Separator))
}
