package main

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tieout/jobs"
	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/ledger/period"
	"tieout/reports"
)

func (a *app) close() *cobra.Command {
	var closing jobs.Closing
	var signature ledger.Decision
	var reopen bool
	var options jobs.Options
	command := signed(&cobra.Command{
		Use:   "close YYYY-MM [--lock --by NAME]",
		Short: "Prove a month's balances and write the month-end pack",
		Long: `Sweeps and matches as run does, proves each wallet's balance in the books against the provider's,
and writes the pack. --lock seals the figures and the pack into the audit trail; from then on
corrections are dated in a later month, and closing it again gives the same file.

` + exitCodes,
		Example: "  tieout close 2026-12\n  tieout close 2026-12 --lock --by NAME\n  tieout close 2026-12 --reopen --by NAME --reason TEXT",
		Args: cobra.MatchAll(cobra.ExactArgs(1), func(_ *cobra.Command, args []string) error {
			switch err := closing.Month.UnmarshalText([]byte(args[0])); {
			case err != nil:
				return fmt.Errorf("%q %w", args[0], err)
			case (closing.Lock || reopen) && strings.TrimSpace(signature.By) == "":
				return errors.New("--by NAME is needed")
			case reopen == (strings.TrimSpace(signature.Reason) == ""):
				return errors.New("--reopen and --reason go together")
			}
			return nil
		}),
	}, &signature, asAccount)
	command.RunE = func(command *cobra.Command, args []string) error {
		if reopen {
			return a.show(func(ctx context.Context, v view) error {
				signature.Act, signature.On = ledger.Unlock, closing.Month.String()
				return a.printRulings([]jobs.Ruling{{Decision: signature}}, v.Reopen(ctx, closing.Month, signature, jobs.Options{}))
			})(command, args)
		}
		return a.configured(func(ctx context.Context, c *config.Config, _ []string) error {
			debug.SetGCPercent(40) // the pack is made while the month is still in memory
			bar := newProgress()
			closing.By, options.Progress = signature.By, bar.show
			closed, err := jobs.Close(ctx, c, closing, options)
			if bar.clear(); err != nil {
				return err
			}
			if err := a.printClosed(closed, c.Timezone.Location); err != nil {
				return err
			}
			if closing.Lock && closed.LockedBy == "" && closed.Verdict != ledger.Incomplete {
				return fmt.Errorf("%s was not locked. %s", closing.Month, strings.Join(closed.Obstacles, " "))
			}
			return verdictCodes[closed.Verdict]
		})(command, args)
	}
	flags := command.Flags()
	flags.BoolVar(&closing.Lock, "lock", false, "seal the month")
	flags.BoolVar(&reopen, "reopen", false, "unlock the month")
	flags.StringVar(&signature.Reason, "reason", "", "why it is reopened")
	acceptSmallerBooks(command, &options)
	command.MarkFlagsMutuallyExclusive("lock", "reopen")
	return command
}

type closedJSON struct {
	Month        ledger.Month   `json:"month"`
	Verdict      ledger.Verdict `json:"verdict"`
	Ties         bool           `json:"ties"`
	OpenFindings int            `json:"open_findings"`
	Locked       bool           `json:"locked"`
	LockedBy     string         `json:"locked_by,omitempty"`
	Currencies   []period.Total `json:"currencies"`
	Workbook     string         `json:"workbook"`
	Problems     []string       `json:"problems,omitempty"`
	Inferred     []string       `json:"inferred,omitempty"`
	Obstacles    []string       `json:"obstacles,omitempty"`
}

func (a *app) printClosed(c *jobs.Closed, zone *time.Location) error {
	if a.json {
		return printJSON(a, []closedJSON{{c.Month, c.Verdict, c.Ties, c.OpenFindings, c.LockedBy != "", c.LockedBy, c.Currencies, c.Workbook, c.Problems, c.Inferences, c.Obstacles}}, itself)
	}
	a.printf("%s\n", reports.CloseHeadline(c.Figures))
	for _, problem := range c.Problems {
		a.printf("  %s\n", problem)
	}
	table := newColumns("  ", "", ">BOOKS", ">RECONCILING ITEMS", ">PROVIDER", ">SHORTFALLS", ">SURPLUSES")
	for _, t := range c.Currencies {
		table.add(append([]string{t.Currency.String()}, each([]money.Decimal{t.Books, t.Items, t.Provider, t.Shortfalls, t.Surpluses}, money.Format)...)...)
	}
	a.printf("\n")
	a.printColumns(table)
	a.printf("\n")
	table = newColumns("  ", "", "")
	for _, note := range c.Inferences {
		table.add("Note", note)
	}
	for _, obstacle := range c.Obstacles {
		table.add("Not locked", obstacle)
	}
	if c.LockedBy != "" {
		table.add("Locked", fmt.Sprintf("by %s, %s", c.LockedBy, c.LockedAt.Clock(zone)))
	} else if len(c.Obstacles) == 0 {
		table.add("Ready", fmt.Sprintf("tieout close %s --lock --by NAME", c.Month))
	}
	table.add("Pack", nearby(c.Workbook))
	a.printColumns(table)
	return nil
}
