package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tieout/ledger"
	"tieout/reports/sheet"
)

// inTransit lays the page out twice, since the sums at its top are over the list at its foot.
func (c *Close) inTransit() *sheet.Page {
	_, first := c.layOutTransit(0)
	p, _ := c.layOutTransit(first)
	return p
}

func (c *Close) layOutTransit(first int) (p *sheet.Page, listed int) {
	p = &sheet.Page{Name: transitSheet, Landscape: true, Widths: []float64{22, 12, 15, 18, 18, 18, 18, 20, 20}}
	p.Line("In transit at the cut-off", sheet.Title)
	if len(c.InTransit) == 0 {
		p.Line("No payout was in transit.", sheet.Note)
		return p, 0
	}
	list := func(column string) string {
		return fmt.Sprintf("$%s$%d:$%[1]s$%[3]d", column, first, first+len(c.InTransit)-1)
	}
	const currency, rail, amount, age = "B", "C", "D", "F"
	last, zone := c.CutOff-1, c.Night.Zone
	aged := make([]*ledger.Payout, len(c.InTransit))
	for i, payout := range c.InTransit {
		aged[i] = &ledger.Payout{Amount: payout.Amount, Rail: payout.Rail, Sent: payout.Sent}
	}
	rows := Ageing(aged, last, zone)
	within := func(band int) string {
		from := ledger.Day(0)
		if band > 0 {
			from = Ages[band-1].upTo + 1
		}
		return fmt.Sprintf(`%s,">=%d",%[1]s,"<=%[3]d"`, list(age), from, Ages[band].upTo)
	}
	var bands []string
	for _, band := range Ages {
		bands = append(bands, band.Name)
	}

	p.Section("By rail, and days since they were sent")
	reported := &reportedColumn{Close: c}
	reported.header(p, "Total", slices.Concat([]sheet.Cell{sheet.Text("Rail"), sheet.Text("Currency")}, right("Payouts"), right(bands...), right("Total"))...)
	those := func(row *Aged) string {
		return fmt.Sprint(list(currency), ",", sheet.Quote(row.Currency.String()), ",", list(rail), ",", sheet.Quote(railName(row.Rail)))
	}
	for _, row := range rows {
		cells := []sheet.Cell{sheet.Text(railName(row.Rail)), sheet.Text(row.Currency.String()), sheet.Count(row.Payouts).By("COUNTIFS(%s)", those(row))}
		for band, sum := range row.ByAge {
			cells = append(cells, sheet.Sum(sum, "SUMIFS(%s,%s,%s)", list(amount), those(row), within(band)))
		}
		reported.row(p, row.Total, row.Currency, 7, append(cells, sheet.Sum(row.Total, "SUM(D%d:G%[1]d)", p.Next()).In(sheet.Strong))...)
	}
	reported.end(p, 8)

	p.Section("How many, since currencies do not add up")
	chart := sheet.Chart{Title: "Payouts in transit, by age", Header: p.Next(), First: p.Next() + 1, Last: p.Next() + len(rows), Series: []int{3, 4, 5, 6}, Width: 760, NumberFormat: "General"}
	p.Header(append([]sheet.Cell{sheet.Text("Rail").Across(3)}, right(bands...)...)...)
	for _, row := range rows {
		cells := []sheet.Cell{sheet.Text(railName(row.Rail) + " " + row.Currency.String()).Across(3)}
		for band, count := range row.Counts {
			cells = append(cells, sheet.Count(count).By("COUNTIFS(%s,%s)", those(row), within(band)))
		}
		p.Row(cells...)
	}
	p.Charts(chart)
	c.reclassification(p)

	p.Section("The payouts")
	p.Header(sheet.Text("Reference"), sheet.Text("Currency"), sheet.Text("Rail"), sheet.Text("Amount").Right(), sheet.Text("Sent"), sheet.Text("Age in days").Right(), sheet.Text("What has happened since").Across(2))
	listed = p.Next()
	for _, payout := range c.InTransit {
		since := sheet.Text(payout.Standing(c.Night.Now))
		if credit := payout.Credit; credit.Returned {
			since = sheet.Text("returned " + credit.At.Day(zone).String()).In(sheet.Red)
		} else if !credit.InTransit() {
			since = sheet.Text(fmt.Sprintf("%s %s, %s", payout.Standing(c.Night.Now), credit.At.Day(zone), credit.Grade))
		}
		p.Row(sheet.Text(payout.Label()), sheet.Text(payout.Amount.Currency.String()), sheet.Text(railName(payout.Rail)), bare(payout.Amount),
			sheet.Time(payout.Sent, zone), sheet.Count(int(last.Day(zone)-payout.Sent.Day(zone))), since.Across(2))
	}
	return p, listed
}

func railName(r ledger.Rail) string { return cmp.Or(r.String(), "not stated") }

func (c *Close) reclassification(p *sheet.Page) {
	p.Section(fmt.Sprintf("The reclassification on %s, reversed on %s", c.Month.Last(), c.Month.Last()+1))
	if len(c.Accruals.InTransit) == 0 {
		p.Line("None is needed: the books count none of these as arrived.", sheet.Note)
		return
	}
	p.Line("It moves only what the books count as arrived. A payout that they lack, or already hold in transit, as an overpayment or as due from the provider, is left out.", sheet.Note)
	p.Header(append([]sheet.Cell{sheet.Text("Account").Across(2), sheet.Text("Currency")}, right("Debit", "Credit")...)...)
	for _, l := range c.Accruals.InTransit {
		debit, credit := l.Sides()
		p.Row(sheet.Text(strings.TrimSpace(l.Account+" "+l.Customer.String())).Across(2), sheet.Text(l.Currency.String()), unlessZero(debit, sheet.Plain), unlessZero(credit, sheet.Plain))
	}
}
