package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tieout/jobs"
	"tieout/ledger"
)

func (a *app) explain() *cobra.Command {
	var raw bool
	command := &cobra.Command{
		Use:   "explain REFERENCE|ID",
		Short: "Tell one payment's whole story",
		Long: `Shows every version that the provider has shown of a payment, the events received, what the books
said at the last run, and its findings and corrections, open or not. It takes a reference, the provider's
id, the books' id, or the id of a finding or a correction.`,
		Example: "  tieout explain order-1042\n  tieout explain F-7K2M9QX4B1TC --raw",
		Args:    cobra.ExactArgs(1),
		RunE: a.show(func(ctx context.Context, v view) error {
			stories, err := v.Explain(ctx, v.args[0])
			if err != nil || a.json {
				return cmp.Or(err, printJSON(a, stories, v.storyObject))
			}
			for i, story := range stories {
				if i > 0 {
					a.printf("\n%s\n\n", strings.Repeat("─", 60))
				}
				v.tell(story, raw)
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&raw, "raw", false, "also show the provider's own JSON for each version")
	return command
}

func (v view) tell(s *jobs.Story, raw bool) {
	v.printf("%s\n", s.Label())
	facts := newColumns("  ", "", "")
	fact := func(name, value string) {
		if value != "" {
			facts.add(name, value)
		}
	}
	fact("Provider id", s.ProviderID)
	fact("Customer", s.Customer)
	if p := s.Latest(); p != nil {
		fact("Type", strings.TrimSpace(fmt.Sprint(p.Type, " ", p.Rail)))
		fact("Source", p.Source.String())
		fact("Target", p.Target.String())
		fees, other := p.Fees()
		fact("Fees", strings.TrimSuffix(fmt.Sprint(fees, " and ", other), " and "))
		fact("Idempotency key", p.Key.String())
		fact("Quote", p.Quote.String())
		fact("End-to-end id", p.EndToEnd)
		fact("Hash", p.Hash)
		fact("Books", describeBooking(s))
	} else if s.BooksID == "" {
		fact("Provider", "an event names it, and the API has not yet shown it")
	} else {
		fact("Books", "row "+s.BooksID+", which has no payment")
	}
	if s.Payout != nil {
		fact("Payout", v.describeCredit(s.Payout))
	}
	v.printColumns(facts)

	v.printf("\nTimeline (%s)\n", v.zone)
	v.printColumns(v.timeline(s))
	for _, f := range s.Findings {
		if f.ClosedAt == 0 {
			v.printf("\n")
			v.printFinding(f)
			v.printSides(f)
		}
	}
	for _, c := range s.Corrections {
		v.printf("\n")
		v.printCorrection(c)
	}
	for i, version := range s.Versions {
		if raw {
			indented, _ := json.MarshalIndent(json.RawMessage(version.JSON), "", "  ") // it was JSON when it was read
			v.printf("\nVersion %d\n%s\n", i+1, indented)
		}
	}
}

func describeBooking(s *jobs.Story) string {
	switch b := s.Booking; {
	case b.Outcome == "":
		return "not compared yet"
	case b.BooksID == "":
		return "no row; " + b.Outcome
	default:
		return fmt.Sprintf("row %s, %s; %s", b.BooksID, b.Status, b.Outcome)
	}
}

func (v view) timeline(s *jobs.Story) *columns {
	type event struct {
		at   ledger.Instant
		text string
	}
	var events []event
	for i, version := range s.Versions {
		if i == 0 {
			events = append(events, event{version.Created, "Created at " + s.Provider})
		}
		text := strings.TrimSuffix(fmt.Sprintf("%s says %s: %s", s.Provider, version.Side().Status(), version.Note), ": ")
		events = append(events, event{cmp.Or(version.Updated, version.Seen), text + "; read " + version.Seen.Clock(v.zone)})
	}
	for _, e := range s.Events {
		events = append(events, event{e.Received, fmt.Sprintf("Event %s received: %s", e.ID, e.Type)})
	}
	if p := s.Payout; p != nil && p.Credit.Due != 0 {
		events = append(events, event{p.Credit.Due, "The rail's window ends"})
	}
	for _, c := range s.Claims {
		events = append(events, event{max(c.Day.Start(v.zone), s.Payout.Sent), v.describeClaim(c)})
	}
	for _, f := range s.Findings {
		events = append(events, event{f.FirstSeen, fmt.Sprintf("%s opened: %s", f.ID, f.Kind)})
		if f.ClosedAt != 0 {
			events = append(events, event{f.ClosedAt, fmt.Sprintf("%s %s", f.ID, f.ClosedAs)})
		}
	}
	for _, d := range s.Decisions {
		events = append(events, event{d.At, fmt.Sprintf("%s: %s %s", d.By, d.On, describe(*d))})
	}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.at, b.at) })
	table := newColumns("  ", "", "")
	for _, e := range events {
		table.add(e.at.Clock(v.zone), e.text)
	}
	return table
}

func (v view) describeClaim(c ledger.Claim) string {
	text := strings.TrimSpace(fmt.Sprintf("%s says %s %s", cmp.Or(c.By, c.File), c.Fate, c.Amount)) + " on " + c.Day.String()
	if c.Reason != "" {
		text += ": " + c.Reason
	}
	if c.Shared {
		text += "; it fits another payout too, so it proves nothing"
	}
	if c.By != "" {
		text += "; recorded " + c.Recorded.Clock(v.zone)
	}
	return text
}

func (v view) printSides(f *ledger.Finding) {
	table := newColumns("  ", "", "STATUS", ">SOURCE", ">TARGET", ">FEE", "UPDATED")
	for i, s := range []*ledger.Side{f.AtProvider, f.InBooks} {
		if name := []string{"Provider", "Books"}[i]; s == nil {
			table.add(name, "no record")
		} else {
			table.add(name, s.Status(), s.Source.String(), s.Target.String(), s.Fee.String(), s.Updated.Clock(v.zone))
		}
	}
	v.printColumns(table)
}

type storyJSON struct {
	ledger.About
	BooksStatus string                  `json:"books_status"`
	Outcome     string                  `json:"outcome"`
	Payout      *payoutJSON             `json:"payout,omitempty"`
	Evidence    []claimJSON             `json:"evidence"`
	Versions    []versionJSON           `json:"versions"`
	Events      []*ledger.Event         `json:"events,omitempty"`
	Findings    []findingJSON           `json:"findings"`
	Corrections []ledger.CorrectionJSON `json:"corrections"`
	Decisions   []*ledger.Decision      `json:"decisions,omitempty"`
}

type claimJSON struct {
	ledger.Claim
	Amount *amountJSON `json:"amount,omitempty"`
}

type versionJSON struct {
	*sideJSON
	Seen ledger.Instant  `json:"seen_at"`
	JSON json.RawMessage `json:"json"`
}

func (v view) storyObject(s *jobs.Story) storyJSON {
	object := storyJSON{About: s.About, BooksStatus: s.Booking.Status, Outcome: s.Booking.Outcome,
		Versions:    each(s.Versions, func(v *jobs.Version) versionJSON { return versionJSON{sideObject(v.Side()), v.Seen, v.JSON} }),
		Evidence:    each(s.Claims, func(c ledger.Claim) claimJSON { return claimJSON{c, amountOf(c.Amount)} }),
		Findings:    each(s.Findings, findingObject),
		Corrections: each(s.Corrections, (*ledger.Correction).JSON),
		Decisions:   s.Decisions,
		Events:      s.Events,
	}
	if s.Payout != nil {
		object.Payout = new(v.payoutObject(s.Payout))
	}
	return object
}

func each[T, J any](items []T, object func(T) J) []J {
	objects := make([]J, len(items))
	for i, item := range items {
		objects[i] = object(item)
	}
	return objects
}
