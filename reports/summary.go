package reports

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/reports/sheet"
)

// shownNew is how many new findings the summary lists; all are on their own sheet.
const shownNew = 5

var (
	banners    = map[ledger.Verdict]sheet.Tone{ledger.Reconciled: sheet.GreenBanner, ledger.Differences: sheet.OrangeBanner, ledger.Incomplete: sheet.RedBanner}
	severities = map[ledger.Severity]sheet.Tone{ledger.Critical: sheet.Red, ledger.High: sheet.Orange, ledger.Medium: sheet.Yellow, ledger.Low: sheet.Grey}
)

func severity(s ledger.Severity) sheet.Cell { return sheet.Text(s.String()).In(severities[s]) }

func (n *Nightly) summary() *sheet.Page {
	p := &sheet.Page{Name: summarySheet, Widths: []float64{11, 22, 22, 14, 14, 24}}
	p.Line("Reconciliation", sheet.Title)
	p.Line(fmt.Sprintf("Run %d, %s (%s). %s at %s against %s in %s%s.", n.Run.Number, n.Run.Started.Clock(n.Zone), n.Zone,
		Plural(n.Run.ProviderRecords, "payment", "payments"), n.providerNames(), Plural(n.Run.BooksRows, "row", "rows"), n.Books, n.scope()), sheet.Note)
	p.Row()
	p.Line(n.Headline(), banners[n.Run.Verdict])
	for _, advice := range n.Advice {
		p.Line(advice, sheet.Yellow)
	}
	for _, problem := range n.Problems {
		p.Line(problem, sheet.Red)
	}
	n.figures(p)
	n.news(p)
	n.byCurrency(p)
	n.byKind(p)
	p.Row()
	p.Line("To accept, assign or approve: fill in the blue columns, save, and run tieout review FILE --by NAME.", sheet.Note)
	if n.Trail.Number > 0 {
		p.Line(fmt.Sprintf("The audit trail stood at record %d, hash %s.", n.Trail.Number, n.Trail.Hash), sheet.Note)
	}
	return p
}

func (n *Nightly) providerNames() string {
	var names []string
	for _, provider := range n.Providers {
		names = append(names, provider.Coverage.Provider.String())
	}
	return strings.Join(names, " and ")
}

func (n *Nightly) scope() string {
	if n.Since == 0 {
		return ""
	}
	return "; compared from " + n.Since.Day(n.Zone).String()
}

func (n *Nightly) figures(p *sheet.Page) {
	run := n.Run
	p.Row()
	figure := func(label, name string, count int, more string) {
		p.Row(sheet.Text(label).LinkTo(name).Across(2), sheet.Count(count).In(sheet.Strong), sheet.Text(more).Across(3))
	}
	figure("Open findings", findingsSheet, run.OpenFindings, fmt.Sprintf("%s new, %s cleared", Grouped(run.NewFindings), Grouped(run.ClearedFindings)))
	if run.AcceptedFindings > 0 {
		figure("Accepted findings", acceptedSheet, run.AcceptedFindings, "each by a named person, with a reason")
	}
	figure("Corrections not yet posted", correctionsSheet, run.Corrections, Grouped(run.NewCorrections)+" new")
	figure("Payouts in transit", transitSheet, run.InTransit, Grouped(n.Overdue())+" overdue; by rail and age on the Payouts sheet")
	if run.Timing > 0 {
		figure("Timing differences", timingSheet, run.Timing, "too recent to judge; the next run will")
	}
	figure("Payments that agree", completenessSheet, n.agreed(), "see where every record went")
}

func (n *Nightly) news(p *sheet.Page) {
	if n.Previous.Number == 0 {
		p.Section("New in this first run")
	} else {
		p.Section(fmt.Sprintf("New since run %d, %s", n.Previous.Number, n.Previous.Started.Clock(n.Zone)))
	}
	opened := n.Changes.New()
	if len(opened) == 0 {
		p.Line("No new findings.", sheet.Note)
		return
	}
	p.Header(sheet.Text("Severity"), sheet.Text("Reference"), sheet.Text("What differs").Across(4))
	for _, f := range opened[:min(len(opened), shownNew)] {
		p.Row(severity(f.Severity), sheet.Text(f.Label()), sheet.Text(f.Message).Across(4))
	}
	if more := len(opened) - shownNew; more > 0 {
		p.Line(fmt.Sprintf("And %s more, marked as new on the Findings sheet.", Grouped(more)), sheet.Note)
	}
}

func (n *Nightly) byCurrency(p *sheet.Page) {
	var atStake, inTransit money.Totals
	findings, payouts := map[money.Currency]int{}, map[money.Currency]int{}
	for _, f := range n.Changes.Open {
		if f.AtStake.Stated() {
			atStake.Add(f.AtStake)
			findings[f.AtStake.Currency]++
		}
	}
	for _, payout := range n.InTransit {
		inTransit.Add(payout.Amount)
		payouts[payout.Amount.Currency]++
	}
	all := money.Totals{}
	maps.Copy(all, atStake)
	if maps.Copy(all, inTransit); len(all) == 0 {
		return
	}
	p.Section("By currency")
	p.Header(sheet.Text("Currency"), sheet.Text("Findings").Right(), sheet.Text("At stake").Right(), sheet.Text("Payouts in transit").Right().Across(2), sheet.Text("In transit").Right())
	for _, currency := range all.Currencies() {
		p.Row(sheet.Text(currencyName(currency)), sheet.Count(findings[currency]), sheet.Number(atStake[currency]),
			sheet.Count(payouts[currency]).Across(2), sheet.Number(inTransit[currency]))
	}
}

func currencyName(c money.Currency) string { return cmp.Or(c.String(), "not stated") }

// Group is the open findings of one severity, kind and currency.
type Group struct {
	Severity ledger.Severity
	Kind     ledger.Kind
	Currency money.Currency
	Open     int
	New      int
	AtStake  money.Amount
}

// Groups sums up the open findings, worst first.
func (n *Nightly) Groups() []Group {
	var groups []Group
	for _, f := range n.Changes.Open { // in that order already
		if last := len(groups) - 1; last < 0 || groups[last].Severity != f.Severity || groups[last].Kind != f.Kind || groups[last].Currency != f.AtStake.Currency {
			groups = append(groups, Group{Severity: f.Severity, Kind: f.Kind, Currency: f.AtStake.Currency})
		}
		g := &groups[len(groups)-1]
		if g.Open++; f.New {
			g.New++
		}
		if f.AtStake.Stated() {
			g.AtStake = money.New(g.AtStake.Value().Add(f.AtStake.Value()), g.Currency)
		}
	}
	return groups
}

func (n *Nightly) byKind(p *sheet.Page) {
	groups := n.Groups()
	if len(groups) == 0 {
		return
	}
	p.Section("Open findings by kind")
	p.Header(sheet.Text("Severity"), sheet.Text("Kind"), sheet.Text("Currency"), sheet.Text("Open").Right(), sheet.Text("New").Right(), sheet.Text("At stake").Right())
	for _, g := range groups {
		p.Row(severity(g.Severity), sheet.Text(string(g.Kind)), sheet.Text(g.Currency.String()), sheet.Count(g.Open), sheet.Count(g.New), bare(g.AtStake))
	}
}

// bare is an amount whose currency stands in a column of its own.
func bare(a money.Amount) sheet.Cell {
	a.Currency = 0
	return sheet.Amount(a)
}
