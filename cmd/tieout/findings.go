package main

import (
	"context"
	"reflect"
	"slices"

	"github.com/spf13/cobra"

	"tieout/jobs"
	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/reports"
)

func (a *app) findings() *cobra.Command {
	var filter jobs.Filter
	command := &cobra.Command{
		Use:     "findings",
		Short:   "List the open findings, worst first, and follow them up",
		Long:    "Lists the findings that the last run left open. Each keeps its id, owner and notes from run to\nrun, and clears by itself when its cause is gone.",
		Example: "  tieout findings\n  tieout findings --severity critical,high --older-than 3d --owner \"\"",
		Args:    cobra.NoArgs,
	}
	command.RunE = a.show(func(ctx context.Context, v view) error {
		findings, err := v.Findings(ctx, filter, jobs.Options{})
		standing := map[bool]string{false: "open", true: "accepted"}[filter.Accepted]
		if !reflect.DeepEqual(filter, jobs.Filter{Accepted: filter.Accepted}) {
			standing += " under this filter"
		}
		switch {
		case err != nil:
			return err
		case a.json:
			return printJSON(a, findings, findingObject)
		case len(findings) == 0:
			v.none("No finding is " + standing)
			return nil
		}
		for _, f := range findings {
			v.printFinding(f)
			a.printf("\n")
		}
		a.printf("%s %s. For both sides of one: tieout explain ID\n", reports.Plural(len(findings), "finding is", "findings are"), standing)
		return nil
	})
	flags := command.Flags()
	flags.Var(listFlag(&filter.Kinds), "kind", "only these kinds, such as paid_twice,stuck")
	flags.Var(listFlag(&filter.Severities), "severity", "only these severities: critical, high, medium, low")
	flags.StringVar(&filter.Customer, "customer", "", "only this customer's, by the provider's `ID`")
	flags.Func("owner", "only this owner's; \"\" for those that have none", func(name string) error {
		filter.Owner = &name
		return nil
	})
	flags.Var(textFlag{(*config.Duration)(&filter.OlderThan)}, "older-than", "only those first seen at least this long ago, such as 12h or 3d")
	flags.BoolVar(&filter.Accepted, "accepted", false, "the accepted findings, in place of the open ones")
	command.AddCommand(a.assign(), a.note(), a.accept(), a.reopen(), a.link(), a.unlink())
	return command
}

func (v view) printFinding(f *ledger.Finding) {
	v.printf("%s  %-8s  %-20s  %s\n    %s\n    %s\n", f.ID, f.Severity, f.Kind, f.Label(), f.Message, f.Action)
	if f.Owner != "" {
		v.printf("    Owner: %s\n", f.Owner)
	}
	said := f.Notes
	if f.Acceptance != nil {
		said = append(slices.Clip(said), *f.Acceptance)
	}
	for _, d := range said {
		v.printf("    %s, %s %s\n", d.At.Day(v.zone), d.By, describe(d))
	}
}

type findingJSON struct {
	ID       ledger.FindingID `json:"id"`
	Kind     ledger.Kind      `json:"kind"`
	Severity ledger.Severity  `json:"severity"`
	ledger.About
	FirstSeen  ledger.Instant    `json:"first_seen"`
	Message    string            `json:"message"`
	Action     string            `json:"action"`
	AtStake    string            `json:"at_stake,omitempty"`
	Currency   money.Currency    `json:"currency,omitempty"`
	AtProvider *sideJSON         `json:"at_provider"`
	InBooks    *sideJSON         `json:"in_books"`
	ClosedAt   ledger.Instant    `json:"closed_at,omitempty"`
	ClosedAs   ledger.Closure    `json:"closed_as,omitempty"`
	Owner      string            `json:"owner"`
	Notes      []ledger.Decision `json:"notes,omitempty"`
	Accepted   *ledger.Decision  `json:"accepted,omitempty"`
}

func findingObject(f *ledger.Finding) findingJSON {
	return findingJSON{f.ID, f.Kind, f.Severity, f.About, f.FirstSeen, f.Message, f.Action, f.AtStake.Number(), f.AtStake.Currency,
		sideObject(f.AtProvider), sideObject(f.InBooks), f.ClosedAt, f.ClosedAs, f.Owner, f.Notes, f.Acceptance}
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
