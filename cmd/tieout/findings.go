package main

import (
	"context"

	"github.com/spf13/cobra"

	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/reports"
)

func (a *app) findings() *cobra.Command {
	return &cobra.Command{
		Use:     "findings",
		Short:   "List the open findings, worst first",
		Long:    "Lists the findings that the last run left open. Each keeps its id from run to run, and\nclears by itself when its cause is gone.",
		Example: "  tieout findings\n  tieout findings --json | jq 'select(.severity == \"critical\")'",
		Args:    cobra.NoArgs,
		RunE: a.show(func(ctx context.Context, v view) error {
			findings, err := v.Findings(ctx)
			switch {
			case err != nil:
				return err
			case a.json:
				return printJSON(a, findings, findingObject)
			case len(findings) == 0:
				v.none("No finding is open")
				return nil
			}
			for _, f := range findings {
				a.printf("%s  %-8s  %-20s  %s\n    %s\n    %s\n\n", f.ID, f.Severity, f.Kind, f.Label(), f.Message, f.Action)
			}
			a.printf("%s. For both sides of one: tieout explain ID\n", reports.Plural(len(findings), "finding is open", "findings are open"))
			return nil
		}),
	}
}

type findingJSON struct {
	ID       ledger.FindingID `json:"id"`
	Kind     ledger.Kind      `json:"kind"`
	Severity ledger.Severity  `json:"severity"`
	ledger.About
	FirstSeen  ledger.Instant `json:"first_seen"`
	Message    string         `json:"message"`
	Action     string         `json:"action"`
	AtStake    string         `json:"at_stake,omitempty"`
	Currency   money.Currency `json:"currency,omitempty"`
	AtProvider *sideJSON      `json:"at_provider"`
	InBooks    *sideJSON      `json:"in_books"`
	ClosedAt   ledger.Instant `json:"closed_at,omitempty"`
	ClosedAs   ledger.Closure `json:"closed_as,omitempty"`
}

func findingObject(f *ledger.Finding) findingJSON {
	return findingJSON{f.ID, f.Kind, f.Severity, f.About, f.FirstSeen, f.Message, f.Action, f.AtStake.Number(), f.AtStake.Currency,
		sideObject(f.AtProvider), sideObject(f.InBooks), f.ClosedAt, f.ClosedAs}
}

type sideJSON struct {
	Type     ledger.Type    `json:"type,omitempty"`
	Status   ledger.State   `json:"status,omitempty"`
	Step     ledger.Name    `json:"step,omitempty"`
	Source   *amountJSON    `json:"source,omitempty"`
	Target   *amountJSON    `json:"target,omitempty"`
	Fee      *amountJSON    `json:"fee,omitempty"`
	Customer ledger.Name    `json:"customer_id,omitempty"`
	Updated  ledger.Instant `json:"updated_at,omitempty"`
}

func sideObject(s *ledger.Side) *sideJSON {
	if s == nil {
		return nil
	}
	return &sideJSON{s.Type, s.State, s.Step, amountOf(s.Source), amountOf(s.Target), amountOf(s.Fee), s.Customer, s.Updated}
}
