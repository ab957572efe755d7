package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"tieout/ledger"
	"tieout/reports"
)

// unfinished stands for the verdict of a run that is still going, or was killed.
const unfinished ledger.Verdict = "unfinished"

func (a *app) runs() *cobra.Command {
	return &cobra.Command{
		Use:   "runs",
		Short: "List the runs, oldest first",
		Args:  cobra.NoArgs,
		RunE: a.show(func(_ context.Context, v view) error {
			for i := range v.Runs {
				v.Runs[i].Verdict = cmp.Or(v.Runs[i].Verdict, unfinished)
			}
			if a.json || len(v.Runs) == 0 {
				return printJSON(a, v.Runs, itself)
			}
			table := newColumns("", ">RUN", "STARTED", ">TOOK", "VERDICT", ">PAYMENTS", ">ROWS", ">OPEN", ">NEW", ">CLEARED", "")
			for _, r := range v.Runs {
				cells := []string{fmt.Sprint(r.Number), r.Started.Clock(v.zone), "", string(r.Verdict), "", "", "", "", "", fmt.Sprintf("%.200s", r.Problem)}
				if r.Finished != 0 {
					cells[2] = r.Finished.Sub(r.Started).Round(100 * time.Millisecond).String()
				}
				if r.HasResult() && r.Verdict != unfinished {
					for i, count := range []int{r.ProviderRecords, r.BooksRows, r.OpenFindings, r.NewFindings, r.ClearedFindings} {
						cells[4+i] = reports.Grouped(count)
					}
				}
				table.add(cells...)
			}
			a.printColumns(table)
			return nil
		}),
	}
}
