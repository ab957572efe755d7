package reports

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/reports/sheet"
)

// Ages are the bands into which payouts fall by the calendar days since they were sent.
var Ages = [...]struct {
	Name string
	upTo ledger.Day
}{{"0–1 days", 1}, {"2–3 days", 3}, {"4–7 days", 7}, {"Over 7 days", math.MaxInt32}}

// Aged is what is in transit in one currency on one rail.
type Aged struct {
	Currency       money.Currency
	Rail           ledger.Rail
	Payouts        int
	ByAge          [len(Ages)]money.Decimal
	Counts         [len(Ages)]int
	Total, Overdue money.Decimal
}

// Ageing sums the payouts that are in transit.
func Ageing(payouts []*ledger.Payout, now ledger.Instant, zone *time.Location) []*Aged {
	rows := map[string]*Aged{}
	for _, p := range payouts {
		if !p.Credit.InTransit() {
			continue
		}
		key := p.Amount.Currency.String() + " " + p.Rail.String()
		row := cmp.Or(rows[key], &Aged{Currency: p.Amount.Currency, Rail: p.Rail})
		band := 0
		for now.Day(zone)-p.Sent.Day(zone) > Ages[band].upTo {
			band++
		}
		value := p.Amount.Value()
		rows[key], row.Payouts, row.ByAge[band], row.Total = row, row.Payouts+1, row.ByAge[band].Add(value), row.Total.Add(value)
		if row.Counts[band]++; p.Credit.Overdue(now) {
			row.Overdue = row.Overdue.Add(value)
		}
	}
	var sorted []*Aged
	for _, key := range slices.Sorted(maps.Keys(rows)) {
		sorted = append(sorted, rows[key])
	}
	return sorted
}

// Basis says which evidence stands behind a payout's grade or return.
func Basis(p *ledger.Payout) string {
	c := p.Credit.Basis
	if c == nil {
		return ""
	}
	return strings.TrimSuffix(cmp.Or(c.By, c.File)+", "+c.Reason, ", ")
}

func (n *Nightly) payoutColumns(between ...sheet.Column[*ledger.Payout]) []sheet.Column[*ledger.Payout] {
	standings := map[string]sheet.Tone{"overdue": sheet.Red, "returned": sheet.Red, "credited short": sheet.Orange}
	return slices.Concat([]sheet.Column[*ledger.Payout]{
		text("Reference", func(p *ledger.Payout) string { return p.Label() }),
		{Heading: "Amount", Cell: func(p *ledger.Payout) sheet.Cell { return bare(p.Amount) }},
		text("Currency", func(p *ledger.Payout) string { return p.Amount.Currency.String() }),
		text("Rail", func(p *ledger.Payout) string { return p.Rail.String() }),
		{Heading: "Sent", Cell: func(p *ledger.Payout) sheet.Cell { return sheet.Time(p.Sent, n.Zone) }},
		{Heading: "Standing", Cell: func(p *ledger.Payout) sheet.Cell {
			standing := p.Standing(n.Now)
			return sheet.Text(standing).In(standings[standing])
		}},
	}, between, ids(func(p *ledger.Payout) ledger.About { return p.About }))
}

func (n *Nightly) transitColumns() []sheet.Column[*ledger.Payout] {
	return n.payoutColumns(
		sheet.Column[*ledger.Payout]{Heading: "Due", Cell: func(p *ledger.Payout) sheet.Cell { return sheet.Time(p.Credit.Due, n.Zone) }},
		sheet.Column[*ledger.Payout]{Heading: "Age in days", Cell: func(p *ledger.Payout) sheet.Cell {
			return sheet.Count(int(n.Now.Day(n.Zone) - p.Sent.Day(n.Zone)))
		}},
	)
}

func (n *Nightly) creditColumns() []sheet.Column[*ledger.Payout] {
	return n.payoutColumns(
		sheet.Column[*ledger.Payout]{Heading: "On", Cell: func(p *ledger.Payout) sheet.Cell { return sheet.Date(p.Credit.At.Day(n.Zone)) }},
		text("Grade", func(p *ledger.Payout) string { return p.Credit.Grade.String() }),
		sheet.Column[*ledger.Payout]{Heading: "Short by", Cell: func(p *ledger.Payout) sheet.Cell { return bare(p.Shortfall()) }},
		text("Evidence", Basis),
	)
}

// shownCredits is how many credits the workbook lists that need no attention.
const shownCredits = 500

func (n *Nightly) credits() (listed []*ledger.Payout) {
	routine := 0
	for _, p := range slices.Backward(n.Ended) {
		if !p.Credit.Returned && !p.Credit.Short.Stated() {
			if routine++; routine > shownCredits {
				continue
			}
		}
		listed = append(listed, p)
	}
	slices.Reverse(listed)
	return listed
}

// payoutsPage sums what is in transit, and says how well the rest is known to have arrived.
func (n *Nightly) payoutsPage() *sheet.Page {
	p := &sheet.Page{Name: payoutsSheet, Widths: []float64{11, 12, 10, 16, 16, 16, 16, 17, 16}}
	p.Line("Payouts", sheet.Title)
	p.Section("In transit, by days since they were sent")
	header := []sheet.Cell{sheet.Text("Currency"), sheet.Text("Rail"), sheet.Text("Payouts").Right()}
	for _, age := range Ages {
		header = append(header, sheet.Text(age.Name).Right())
	}
	p.Header(append(header, sheet.Text("Total").Right(), sheet.Text("Of it overdue").Right())...)
	for _, row := range Ageing(n.InTransit, n.Now, n.Zone) {
		cells := []sheet.Cell{sheet.Text(row.Currency.String()), sheet.Text(row.Rail.String()), sheet.Count(row.Payouts)}
		for _, sum := range row.ByAge {
			cells = append(cells, unlessZero(sum, sheet.Plain))
		}
		p.Row(append(cells, sheet.Number(row.Total).In(sheet.Strong), unlessZero(row.Overdue, sheet.Red))...)
	}

	p.Section("Credited, by grade")
	p.Header(sheet.Text("Currency"), sheet.Text("Grade"), sheet.Text("Payouts").Right(), sheet.Text("Amount").Right().Across(2))
	for _, provider := range n.Providers {
		for grade := ledger.Confirmed; grade > ledger.NoGrade; grade-- {
			credited := provider.Tally.Credited[grade]
			for _, currency := range slices.SortedFunc(maps.Keys(credited), money.Currency.Compare) {
				count := credited[currency]
				p.Row(sheet.Text(currency.String()), sheet.Text(grade.String()), sheet.Count(count.Records), sheet.Number(count.Totals[currency]).Across(2))
			}
		}
	}
	p.Line("Confirmed: a statement shows it. Attested: a named person said so. Presumed: the rail's window passed with no return.", sheet.Note)
	p.Line(fmt.Sprintf("The Credits sheet lists the last week's returns, the latest %s credits, and any that are short. For all of them: tieout transit --all", Grouped(shownCredits)), sheet.Note)
	return p
}

// unlessZero is a sum, or an empty cell if there is nothing in it.
func unlessZero(sum money.Decimal, tone sheet.Tone) sheet.Cell {
	if sum.IsZero() {
		return sheet.Cell{}
	}
	return sheet.Number(sum).In(tone)
}

// Overdue counts the payouts that are in transit past their window.
func (n *Nightly) Overdue() (payouts int) {
	for _, p := range n.InTransit {
		if p.Credit.Overdue(n.Now) {
			payouts++
		}
	}
	return payouts
}
