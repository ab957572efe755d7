package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tieout/jobs"
	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/reports"
)

func (a *app) evidence() *cobra.Command {
	command := &cobra.Command{
		Use:   "evidence",
		Short: "Add evidence that payouts were credited or returned",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return errors.New("say import or attest") },
	}
	command.AddCommand(a.evidenceImport(), a.evidenceAttest())
	return command
}

func (a *app) evidenceImport() *cobra.Command {
	return &cobra.Command{
		Use:   "import FILE…",
		Short: "Import bank statements and confirmations",
		Long: `Reads OFX, camt.053, camt.054, SPEI CEP receipts, and CSV or xlsx files, telling which by their
content. An entry joins a payout by its id, reference or end-to-end id. Importing a file twice,
or statements that overlap, does no harm. Entries whose payout is not known yet are kept for
later. The next run turns returns and short credits into findings.`,
		Example: "  tieout evidence import statements/*.ofx",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.configured(func(ctx context.Context, c *config.Config, paths []string) error {
			imports, err := jobs.ImportEvidence(ctx, c, paths, jobs.Options{})
			if err != nil {
				return err
			}
			var taken []*jobs.Import
			var refusals []error
			for _, i := range imports {
				if refusals = append(refusals, i.Err); i.Err == nil {
					taken = append(taken, i)
				}
			}
			if a.json {
				return errors.Join(append(refusals, printJSON(a, taken, importObject))...)
			}
			for _, i := range taken {
				a.printImport(i)
			}
			return errors.Join(refusals...)
		}),
	}
}

func (a *app) printImport(i *jobs.Import) {
	a.printf("%s (%s): %s, %s new; %s joined a payout", i.Path, i.Format, reports.Plural(i.Entries, "entry", "entries"), reports.Grouped(i.New), reports.Grouped(i.Matched))
	if i.Shared > 0 {
		a.printf(", %s fit several and so prove nothing", reports.Grouped(i.Shared))
	}
	a.printf(", %s unrelated so far.\n", reports.Grouped(i.Entries-i.Matched-i.Shared))
	for _, currency := range i.Credits.Currencies() {
		a.printf("  Credits %s, debits %s\n", money.New(i.Credits[currency], currency), money.New(i.Debits[currency], currency))
	}
}

type importJSON struct {
	File    string      `json:"file"`
	Format  string      `json:"format"`
	Entries int         `json:"entries"`
	New     int         `json:"new"`
	Matched int         `json:"matched"`
	Shared  int         `json:"ambiguous"`
	Totals  []totalJSON `json:"totals"`
}

type totalJSON struct {
	Currency money.Currency `json:"currency"`
	Credits  string         `json:"credits"`
	Debits   string         `json:"debits"`
}

func importObject(i *jobs.Import) importJSON {
	plain := func(value money.Decimal) string { return strings.ReplaceAll(money.Format(value), ",", "") }
	return importJSON{i.Path, i.Format, i.Entries, i.New, i.Matched, i.Shared,
		each(i.Credits.Currencies(), func(c money.Currency) totalJSON { return totalJSON{c, plain(i.Credits[c]), plain(i.Debits[c])} })}
}

func (a *app) evidenceAttest() *cobra.Command {
	var claim ledger.Claim
	var amount, currency string
	command := &cobra.Command{
		Use:   "attest REFERENCE|ID",
		Short: "Record a person's word that a payout was credited or returned",
		Long: `Records who says that a payout was credited or returned, when, and why. For a return, --amount
is what came back to the wallet. A later attestation replaces an earlier one, and both are kept.`,
		Example: `  tieout evidence attest payout-88 --outcome credited --by NAME --reason "The supplier confirmed by mail"
  tieout evidence attest payout-91 --outcome returned --amount 4911.78 --date 2026-12-09 --by NAME --reason "Ticket 5521"`,
		Args: cobra.ExactArgs(1),
		PreRunE: func(*cobra.Command, []string) error {
			if claim.By, claim.Reason = ledger.Key(claim.By), ledger.Key(claim.Reason); claim.Fate == 0 || claim.By == "" || claim.Reason == "" {
				return errors.New("--outcome, --by and --reason are all needed")
			}
			var err error
			if claim.Amount, err = money.ParseText(amount + " " + currency); err != nil || claim.Amount.Value().IsNeg() {
				return fmt.Errorf("%q is not an amount. Write it like --amount 4911.78 --currency USDC", strings.TrimSpace(amount+" "+currency))
			}
			return nil
		},
		RunE: a.show(func(ctx context.Context, v view) error {
			story, err := v.Attest(ctx, v.args[0], claim, jobs.Options{})
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(a, []*jobs.Story{story}, v.storyObject)
			}
			a.printf("Recorded. %s is now: %s.\nThe next run brings its findings and corrections up to date.\n", story.Label(), v.describeCredit(story.Payout))
			return nil
		}),
	}
	flags := command.Flags()
	flags.Var(textFlag{&claim.Fate}, "outcome", "credited or returned")
	flags.StringVar(&claim.By, "by", "", "the `NAME` of whoever says so")
	flags.StringVar(&claim.Reason, "reason", "", "how they know")
	flags.Var(textFlag{&claim.Day}, "date", "when it happened, as YYYY-MM-DD (default: when the provider returned it, or today)")
	flags.StringVar(&amount, "amount", "", "what was credited, or what came back to the wallet")
	flags.StringVar(&currency, "currency", "", "of the amount (default the payout's target currency for a credit, its source currency for a return)")
	return command
}
