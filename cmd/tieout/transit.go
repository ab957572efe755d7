package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/reports"
)

func (a *app) transit() *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:   "transit",
		Short: "List the payouts that are sent and not yet credited",
		Long: `Lists the payouts that have left the provider's bank and are not yet known to have arrived, at
their target amounts, and sums them by currency, rail and age. It is as of the last run, with
any evidence added since.`,
		Args: cobra.NoArgs,
		RunE: a.show(func(ctx context.Context, v view) error {
			list := v.InTransit
			if all {
				list = v.Payouts
			}
			payouts, err := list(ctx)
			switch {
			case err != nil:
				return err
			case a.json:
				return printJSON(a, payouts, v.payoutObject)
			case len(payouts) == 0:
				v.none("No payout is in transit")
				return nil
			}
			v.printPayouts(payouts)
			return nil
		}),
	}
	command.Flags().BoolVar(&all, "all", false, "list credited and returned payouts too, with the grade behind each credit")
	return command
}

func (v view) printPayouts(payouts []*ledger.Payout) {
	table := newColumns("", "REFERENCE", ">AMOUNT", "RAIL", "SENT", "DUE", "STANDING")
	for _, p := range payouts {
		standing := p.Standing(v.Last.Finished)
		if !p.Credit.InTransit() {
			standing = v.describeCredit(p)
		}
		table.add(p.Label(), p.Amount.String(), p.Rail.String(), p.Sent.Clock(v.zone), p.Credit.Due.Clock(v.zone), standing)
	}
	v.printColumns(table)

	headings := []string{"IN TRANSIT", "RAIL", ">PAYOUTS"}
	for _, age := range reports.Ages {
		headings = append(headings, ">"+strings.ToUpper(age.Name))
	}
	table = newColumns("", append(headings, ">TOTAL", ">OVERDUE")...)
	for _, row := range reports.Ageing(payouts, v.Last.Finished, v.zone) {
		cells := []string{row.Currency.String(), row.Rail.String(), reports.Grouped(row.Payouts)}
		for _, sum := range append(row.ByAge[:], row.Total, row.Overdue) {
			if cells = append(cells, ""); !sum.IsZero() {
				cells[len(cells)-1] = money.Format(sum)
			}
		}
		table.add(cells...)
	}
	if len(table.rows) > 1 {
		v.printf("\n")
		v.printColumns(table)
	}
}

// describeCredit says where a payout stands, and on whose word.
func (v view) describeCredit(p *ledger.Payout) string {
	c := p.Credit
	text := p.Standing(v.Last.Finished)
	if c.InTransit() {
		return text + ", due " + c.Due.Clock(v.zone)
	}
	if text += " " + c.At.Day(v.zone).String(); !c.Returned {
		text += ", " + c.Grade.String()
	}
	if basis := reports.Basis(p); basis != "" {
		text += ": " + basis
	}
	if shortfall := p.Shortfall(); shortfall.Stated() {
		text += "; short by " + shortfall.String()
	}
	return text
}

type payoutJSON struct {
	ledger.About
	amountJSON
	Rail      ledger.Rail    `json:"rail"`
	Sent      ledger.Instant `json:"sent_at"`
	Due       ledger.Instant `json:"due_at,omitempty"`
	Standing  string         `json:"standing"`
	Overdue   bool           `json:"overdue"`
	Grade     ledger.Grade   `json:"grade"`
	Ended     ledger.Instant `json:"ended_at,omitempty"` // credited or returned
	Shortfall string         `json:"shortfall,omitempty"`
}

func (v view) payoutObject(p *ledger.Payout) payoutJSON {
	now, c := v.Last.Finished, p.Credit
	return payoutJSON{p.About, amountJSON{p.Amount.Number(), p.Amount.Currency}, p.Rail, p.Sent, c.Due,
		p.Standing(now), c.Overdue(now), c.Grade, c.At, p.Shortfall().Number()}
}
