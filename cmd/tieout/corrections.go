package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/reports"
)

func (a *app) corrections() *cobra.Command {
	var statuses []ledger.CorrectionStatus
	command := &cobra.Command{
		Use:   "corrections",
		Short: "List, approve and deliver the corrections",
		Long: `Lists the journal entries that would make the books agree with the provider, and are not yet
posted. Each balances in every currency, and is withdrawn when the facts behind it change.`,
		Example: "  tieout corrections\n  tieout corrections approve --all --by NAME\n  tieout corrections post",
		Args:    cobra.NoArgs,
		RunE: a.show(func(ctx context.Context, v view) error {
			standing := strings.Join(each(statuses, func(s ledger.CorrectionStatus) string { return string(s) }), " or ")
			if len(statuses) == 0 {
				statuses, standing = ledger.Outstanding, "waiting to be posted"
			}
			corrections, err := v.Corrections(ctx, statuses...)
			switch {
			case err != nil:
				return err
			case a.json:
				return printJSON(a, corrections, (*ledger.Correction).JSON)
			case len(corrections) == 0:
				v.none("No correction is " + standing)
				return nil
			}
			a.printCorrections(corrections)
			a.printf("%s %s.\n", reports.Plural(len(corrections), "correction is", "corrections are"), standing)
			return nil
		}),
	}
	command.Flags().Var(listFlag(&statuses), "status", "only those with these statuses, such as posted,rejected")
	command.AddCommand(a.approve(), a.reject(), a.post(), a.export(), a.batches(), a.mark(ledger.Post), a.mark(ledger.Recall))
	return command
}

func (a *app) approve() *cobra.Command {
	decision := ledger.Decision{Act: ledger.Approve}
	var all bool
	command := &cobra.Command{
		Use:   "approve ID…|--all --by NAME",
		Short: "Approve corrections, each for its content alone",
		Long:  "An id stands for a correction's content, so an approval covers nothing else. Whoever supplied\nthe attestation or the link behind a correction cannot approve it.",
		Args: func(_ *cobra.Command, ids []string) error {
			if all == (len(ids) > 0) {
				return errors.New("name the corrections, or give --all")
			}
			return nil
		},
		RunE: a.show(func(ctx context.Context, v view) error {
			if all {
				proposed, err := v.Corrections(ctx, ledger.Proposed)
				if err != nil {
					return err
				}
				v.args = each(proposed, func(c *ledger.Correction) string { return string(c.ID) })
			}
			return v.decide(ctx, decision, v.args)
		}),
	}
	command.Flags().BoolVar(&all, "all", false, "every correction that is proposed")
	return signed(command, &decision, mayGive)
}

func (a *app) reject() *cobra.Command {
	return a.deciding(&ledger.Decision{Act: ledger.Reject}, mayGive, &cobra.Command{
		Use:   "reject ID… --by NAME",
		Short: "Reject corrections, so that they are not proposed again",
		Long: `A rejected correction's finding stays open until the books are mended or it is accepted.
Rejecting a reversal says that the books show the correction that it would reverse.
To change your mind, approve it.`,
	})
}

func (a *app) printCorrections(corrections []*ledger.Correction) {
	for _, c := range corrections {
		a.printCorrection(c)
		a.printf("\n")
	}
}

func (a *app) printCorrection(c *ledger.Correction) {
	a.printf("%s  %s  %s  %s\n", c.ID, c.Date, c.Status, c.Memo)
	for _, l := range c.Lines {
		debit, credit := money.Format(l.Amount), ""
		if l.Amount.IsNeg() {
			debit, credit = "", money.Format(l.Amount.Neg())
		}
		a.printf("%s\n", strings.TrimRight(fmt.Sprintf("    %-28s %-5s %18s %18s", l.Account, l.Currency, debit, credit), " "))
	}
}
