package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/reports"
)

func (a *app) corrections() *cobra.Command {
	return &cobra.Command{
		Use:   "corrections",
		Short: "List the corrections that are not yet posted",
		Long:  "Lists the journal entries that would make the books agree with the provider. Each balances\nin every currency, and is withdrawn when the facts behind it change.",
		Args:  cobra.NoArgs,
		RunE: a.show(func(ctx context.Context, v view) error {
			corrections, err := v.Corrections(ctx)
			switch {
			case err != nil:
				return err
			case a.json:
				return printJSON(a, corrections, correctionObject)
			case len(corrections) == 0:
				v.none("No correction is waiting")
				return nil
			}
			for _, c := range corrections {
				a.printCorrection("", c)
				a.printf("\n")
			}
			a.printf("%s.\n", reports.Plural(len(corrections), "correction is not yet posted", "corrections are not yet posted"))
			return nil
		}),
	}
}

func (a *app) printCorrection(indent string, c *ledger.Correction) {
	a.printf("%s%s  %s  %s  %s\n", indent, c.ID, c.Date, c.Status, c.Memo)
	for _, l := range c.Lines {
		debit, credit := money.Format(l.Amount), ""
		if l.Amount.IsNeg() {
			debit, credit = "", money.Format(l.Amount.Neg())
		}
		a.printf("%s\n", strings.TrimRight(fmt.Sprintf("%s    %-28s %-5s %18s %18s", indent, l.Account, l.Currency, debit, credit), " "))
	}
}

type correctionJSON struct {
	ID     ledger.CorrectionID     `json:"id"`
	Status ledger.CorrectionStatus `json:"status,omitempty"`
	ledger.About
	Finding  ledger.FindingID `json:"finding"`
	Movement ledger.Movement  `json:"movement"`
	Date     ledger.Day       `json:"date"`
	Memo     string           `json:"memo"`
	Lines    []lineJSON       `json:"lines"`
}

type lineJSON struct {
	Account  string         `json:"account"`
	Role     ledger.Role    `json:"role"`
	Customer ledger.Name    `json:"customer_id"`
	Currency money.Currency `json:"currency"`
	Debit    string         `json:"debit"`
	Credit   string         `json:"credit"`
}

func correctionObject(c *ledger.Correction) correctionJSON {
	object := correctionJSON{ID: c.ID, Status: c.Status, About: c.About, Finding: c.Finding, Movement: c.Movement, Date: c.Date, Memo: c.Memo}
	for _, l := range c.Lines {
		debit, credit := l.Sides()
		object.Lines = append(object.Lines, lineJSON{l.Account, l.Role, l.Customer, l.Currency, debit.String(), credit.String()})
	}
	return object
}
