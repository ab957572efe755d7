package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"tieout/jobs"
	"tieout/reports"
)

func (a *app) verify() *cobra.Command {
	return &cobra.Command{
		Use:   "verify",
		Short: "Check the audit trail's chain, and that every correction balances",
		Long: `Checks that no record of the audit trail was changed or taken out, and that the corrections,
batches and attestations in the store are as the trail has them. It names the first that is not.
Each workbook shows the trail's last hash, so a trail that was written afresh shows against
a workbook kept elsewhere.`,
		Args: cobra.NoArgs,
		RunE: a.show(func(ctx context.Context, v view) error {
			whole, err := v.Verify(ctx)
			switch {
			case err != nil:
				return err
			case a.json:
				return printJSON(a, []jobs.Verification{whole}, itself)
			}
			a.printf("Verified: %s in the audit trail, %s and %s.\n", reports.Plural(whole.Records, "record", "records"),
				reports.Plural(whole.Corrections, "correction", "corrections"), reports.Plural(whole.Batches, "batch", "batches"))
			if whole.Records > 0 {
				a.printf("The last hash is %s.\n", whole.Hash)
			}
			return nil
		}),
	}
}

func (a *app) trail() *cobra.Command {
	return &cobra.Command{
		Use:   "trail",
		Short: "List the audit trail: who decided what, and when",
		Args:  cobra.NoArgs,
		RunE: a.show(func(ctx context.Context, v view) error {
			trail, err := v.Trail(ctx)
			if err != nil || a.json {
				return cmp.Or(err, printJSON(a, trail, itself))
			}
			table := newColumns("", ">RECORD", "HASH", "WHEN", "WHO", "ON", "WHAT")
			for _, d := range trail {
				table.add(fmt.Sprint(d.Number), fmt.Sprintf("%.12s", d.Hash), d.At.Clock(v.zone), d.By, d.On, describe(*d))
			}
			a.printColumns(table)
			return nil
		}),
	}
}
