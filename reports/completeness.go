package reports

import (
	"cmp"
	"fmt"
	"slices"

	"tieout/ledger"
	"tieout/ledger/match"
	"tieout/ledger/money"
	"tieout/reports/sheet"
)

func (n *Nightly) agreed() (payments int) {
	for _, p := range n.Providers {
		payments += p.Tally.Provider.Outcomes[match.Agreed].Records + p.Tally.Provider.Outcomes[match.Corrected].Records
	}
	return payments
}

func (n *Nightly) completeness() *sheet.Page {
	p := &sheet.Page{Name: completenessSheet, Widths: []float64{13, 24, 22, 22, 22}}
	p.Line("Completeness", sheet.Title)
	p.Line("What was read, where every record went, and which checks had nothing to compare.", sheet.Note)
	for _, problem := range n.Problems {
		p.Line(problem, sheet.Red)
	}
	if n.Elsewhere > 0 {
		p.Line(fmt.Sprintf("%s in the books named another provider, and so were not compared.", Plural(n.Elsewhere, "row", "rows")), sheet.Yellow)
	}
	for i := range n.Providers {
		provider := &n.Providers[i]
		n.sweep(p, provider)
		accounted(p, &provider.Tally)
		leftOut(p, &provider.Tally)
	}
	return p
}

func (n *Nightly) sweep(p *sheet.Page, provider *Provider) {
	coverage := &provider.Coverage
	var customers, done, pages, rows int
	for _, list := range coverage.Lists {
		pages, rows = pages+list.Pages, rows+list.Rows
		if list.Customer.ID != 0 {
			if customers++; list.Done {
				done++
			}
		}
	}
	p.Section("The sweep of " + coverage.Provider.String())
	began := "Began"
	if coverage.Resumed {
		began = "Began (it was interrupted, and resumed)"
	}
	p.Row(sheet.Text(began).Across(2), sheet.Time(coverage.Started, n.Zone).Right())
	if coverage.Spans != nil {
		p.Row(sheet.Text("Days that its exports cover").Across(2), sheet.Text(Spans(coverage.Spans, n.Zone)).Across(3))
		p.Row(sheet.Text("Rows in them").Across(2), sheet.Count(rows))
		return
	}
	p.Row(sheet.Text("Customers listed").LinkTo(customersSheet).Across(2), sheet.Count(customers))
	for _, figure := range []struct {
		label string
		count int
	}{{"Customers read to the end", done}, {"Pages", pages}, {"Rows on those pages", rows}, {"Distinct payments", provider.Tally.Provider.Read.Records},
		{"Requests", provider.Requests}, {"Requests told to slow down (429)", provider.Refused}} {
		p.Row(sheet.Text(figure.label).Across(2), sheet.Count(figure.count))
	}
}

// accounted shows that each record has one outcome, and that the sums tie.
func accounted(p *sheet.Page, t *match.Tally) {
	p.Section("Where every record went")
	p.Header(sheet.Text("Measure"), sheet.Text("Outcome"), sheet.Text("Provider").Right(), sheet.Text("Books").Right())
	block := func(measure string, cell func(match.Count) (sheet.Cell, bool)) {
		for outcome := range match.Outcomes {
			provider, some := cell(t.Provider.Outcomes[outcome])
			if books, others := cell(t.Books.Outcomes[outcome]); some || others {
				p.Row(sheet.Text(measure), sheet.Text(outcome.String()), provider, books)
			}
		}
		provider, _ := cell(t.Provider.Read)
		books, _ := cell(t.Books.Read)
		p.Row(sheet.Text(measure).In(sheet.Strong), sheet.Text("read in all").In(sheet.Strong), provider.In(sheet.Strong), books.In(sheet.Strong))
	}
	block("Records", func(c match.Count) (sheet.Cell, bool) { return sheet.Count(c.Records), c.Records > 0 })
	currencies := slices.Concat(t.Provider.Read.Totals.Currencies(), t.Books.Read.Totals.Currencies())
	slices.SortFunc(currencies, money.Currency.Compare)
	for _, currency := range slices.Compact(currencies) {
		block(currencyName(currency), func(c match.Count) (sheet.Cell, bool) {
			total, some := c.Totals[currency]
			return sheet.Number(total), some
		})
	}
	p.Line("Sums are of source amounts.", sheet.Note)
}

func leftOut(p *sheet.Page, t *match.Tally) {
	p.Section("Checks left out")
	if t.LeftOut == [match.Checks]int{} {
		p.Line("None: the books stated everything that tieout compares.", sheet.Note)
	} else {
		p.Header(sheet.Text("Not stated, so not compared").Across(2), sheet.Text("Times").Right())
	}
	for check, rows := range t.LeftOut {
		if rows > 0 {
			p.Row(sheet.Text(match.Check(check).String()).Across(2), sheet.Count(rows))
		}
	}
	if len(t.Rounding) > 0 {
		p.Section("Let through by rounding (provider less books)")
	}
	for _, currency := range t.Rounding.Currencies() {
		p.Row(sheet.Text(currencyName(currency)).Across(2), sheet.Number(t.Rounding[currency]))
	}
}

type list struct {
	provider ledger.Name
	ledger.List
}

// lists returns every customer's list, the unfinished first.
func (n *Nightly) lists() []list {
	var finished, unfinished []list
	for _, p := range n.Providers {
		for _, l := range p.Coverage.Lists {
			if l.Done {
				finished = append(finished, list{p.Coverage.Provider, l})
			} else {
				unfinished = append(unfinished, list{p.Coverage.Provider, l})
			}
		}
	}
	return append(unfinished, finished...)
}

func listColumns() []sheet.Column[list] {
	return []sheet.Column[list]{
		text("Customer", func(l list) string { return cmp.Or(l.Customer.ID.String(), "(the list of all payments)") }),
		text("Name", func(l list) string { return l.Customer.Name }),
		text("Provider", func(l list) string { return l.provider.String() }),
		{Heading: "Pages", Cell: func(l list) sheet.Cell { return sheet.Count(l.Pages) }},
		{Heading: "Rows read", Cell: func(l list) sheet.Cell { return sheet.Count(l.Rows) }},
		{Heading: "Provider's count", Cell: func(l list) sheet.Cell {
			if l.Total < 0 || l.Pages == 0 {
				return sheet.Cell{}
			}
			return sheet.Count(l.Total)
		}},
		{Heading: "Read", Cell: func(l list) sheet.Cell {
			if l.Done {
				return sheet.Text("to the end")
			}
			return sheet.Text(l.Problem).In(sheet.Red)
		}},
	}
}
