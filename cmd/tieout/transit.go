package main

import (
	"context"

	"github.com/spf13/cobra"

	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/reports"
)

func (a *app) transit() *cobra.Command {
	return &cobra.Command{
		Use:   "transit",
		Short: "List the payouts that are sent and not yet credited",
		Long:  "Lists the payouts that have left the provider's bank and are not yet known to have arrived,\nat their target amounts.",
		Args:  cobra.NoArgs,
		RunE: a.show(func(ctx context.Context, v view) error {
			payouts, err := v.InTransit(ctx)
			switch {
			case err != nil:
				return err
			case a.json:
				return printJSON(a, payouts, payoutObject)
			case len(payouts) == 0:
				v.none("No payout is in transit")
				return nil
			}
			var totals money.Totals
			table := newColumns("", "REFERENCE", ">AMOUNT", "RAIL", "SENT", "DUE")
			for _, p := range payouts {
				totals.Add(p.Amount)
				table.add(p.Label(), p.Amount.String(), p.Rail.String(), p.Sent.Clock(v.zone), p.Credit.Due.Clock(v.zone))
			}
			a.printColumns(table)
			a.printf("\n%s in transit: %s.\n", reports.Plural(len(payouts), "payout is", "payouts are"), totals)
			return nil
		}),
	}
}

type payoutJSON struct {
	ledger.About
	amountJSON
	Rail  ledger.Rail    `json:"rail"`
	Sent  ledger.Instant `json:"sent_at"`
	Due   ledger.Instant `json:"due_at"`
	Grade ledger.Grade   `json:"grade"`
}

func payoutObject(p *ledger.Payout) payoutJSON {
	return payoutJSON{p.About, amountJSON{p.Amount.Number(), p.Amount.Currency}, p.Rail, p.Sent, p.Credit.Due, p.Credit.Grade}
}
