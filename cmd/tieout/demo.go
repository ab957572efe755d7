package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"tieout/jobs"
)

func (a *app) demo() *cobra.Command {
	var dir string
	command := &cobra.Command{
		Use:   "demo",
		Short: "Run the real job against a simulated provider, with no set-up",
		Long: `Makes up a company whose webhooks went wrong in every way, serves its provider's API on
loopback, and runs the real job. The folder that it leaves is a workspace: every other
command works there. Running the demo again starts that folder afresh.`,
		Args: cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) error {
			demo, err := jobs.WriteDemo(ctx, dir, time.Now())
			if err != nil {
				return err
			}
			if _, err := a.reconcile(ctx, demo.Config, jobs.Options{}); err != nil || a.json {
				return err
			}
			a.printf("\nOpen the workbook. Then, in %s, try:\n", dir)
			next := newColumns("  ", "", "")
			next.add("tieout findings", "what differs, worst first")
			next.add("tieout explain "+demo.Explain, "one payment's whole story")
			next.add("tieout corrections", "the entries that mend the books")
			next.add("tieout corrections approve --all --by NAME", "then: tieout corrections export --format hledger")
			next.add("tieout replay", "the events that your own handler could book instead")
			next.add("tieout transit", "payouts sent and not yet credited")
			next.add("tieout transit --all", "every payout, and how well it is known to have arrived")
			next.add("tieout close "+demo.Month.String(), "the month-end pack; tieout balances import outside.csv explains what is left")
			next.add("tieout run", "after mending a row in books.csv, to see its finding clear")
			a.printColumns(next)
			return nil
		}),
	}
	command.Flags().StringVar(&dir, "dir", "tieout-demo", "the `DIR` to leave the workspace in")
	return command
}
