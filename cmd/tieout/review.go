package main

import (
	"context"

	"github.com/spf13/cobra"

	"tieout/jobs"
	"tieout/ledger"
)

func (a *app) review() *cobra.Command {
	var d ledger.Decision
	return signed(&cobra.Command{
		Use:   "review FILE --by NAME",
		Short: "Apply the decisions, owners and notes that were typed into a workbook",
		Long: `Reads the blue columns of a run's workbook, after it has been saved, sorted or filtered. The note
beside a decision is its reason. A decision on something that has changed since the workbook was
written is refused, and the others are still applied. Reading a file twice does no harm.`,
		Example: "  tieout review reports/tieout-2026-12-16-run-41.xlsx --by NAME",
		Args:    cobra.ExactArgs(1),
		RunE: a.show(func(ctx context.Context, v view) error {
			return a.printRulings(v.Review(ctx, v.args[0], d.By, jobs.Options{}))
		}),
	}, &d, nameOnly)
}
