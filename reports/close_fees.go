package reports

import (
	"cmp"
	"fmt"

	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/ledger/period"
	"tieout/reports/sheet"
)

// shownRemarks is how many outliers, and fees off the schedule, are listed.
const shownRemarks = 500

func (c *Close) fees() *sheet.Page {
	p := &sheet.Page{Name: feesSheet, Landscape: true, Widths: []float64{36, 11, 19, 19, 15, 15, 15, 17, 11, 18}}
	p.Line("Fees and FX", sheet.Title)
	corridors := c.Fees.Corridors
	if len(corridors) == 0 {
		p.Line("Nothing was converted in the month.", sheet.Note)
		return p
	}
	p.Line("The month's conversions. A rate is how much of the other currency went for one stablecoin, after fees. Volume is the stablecoin's side.", sheet.Note)
	p.Row()
	chart := sheet.Chart{Header: p.Next(), First: p.Next() + 1, Last: p.Next() + len(corridors), Width: 620, NumberFormat: "#,##0"}
	reported := &reportedColumn{Close: c}
	reported.header(p, "Volume", append([]sheet.Cell{sheet.Text("Corridor")}, right("Payments", "Source", "Target", "Provider fees", "Partner fees", "Effective rate", "Volume", "Fees, % of volume")...)...)
	for _, corridor := range corridors {
		reported.row(p, corridor.Volume().Value(), corridor.Volume().Currency, 7, c.corridorRow(corridor, p.Next())...)
	}
	reported.end(p, 9)
	volume, fees := chart, chart
	volume.Title, volume.Series = "Volume, in each corridor's stablecoin", []int{7}
	fees.Title, fees.Series, fees.Column, fees.NumberFormat = "Fees, % of volume", []int{8}, 4, "0.00"
	p.Charts(volume, fees)

	c.remarks(p, "Rates that stand out", "Rate before fees", "Usual rate", c.Fees.Outliers, "None is further from its corridor's median than close.outlier_percent allows.")
	if len(c.Fees.Outliers) > 0 {
		p.Line(fmt.Sprintf("The usual rate is the corridor's median that day or, on a day with fewer than %d payments, the median of the month's days.", period.EnoughForADay), sheet.Note)
	}
	none := "No schedule is configured under close.fees."
	if c.Fees.Scheduled {
		none = "None."
	}
	c.remarks(p, "Provider fees off the agreed schedule", "Charged", "Agreed", c.Fees.OffSchedule, none)
	if c.Fees.Scheduled && c.Fees.Unscheduled > 0 {
		p.Line("No line of the schedule fits "+Plural(c.Fees.Unscheduled, "payment", "payments")+".", sheet.Yellow)
	}
	return p
}

func (c *Close) corridorRow(k *period.Corridor, row int) []sheet.Cell {
	those := []string{corridorHeading, fmt.Sprint("$A", row)}
	sum := func(value money.Decimal, heading string) sheet.Cell {
		return sheet.Sum(value, "%s", c.transactions.Sum(heading, those...))
	}
	coin, other := "C", "D"
	if k.Type == ledger.OnRamp {
		coin, other = other, coin
	}
	rate, volume := k.Rate(k.Sources, k.Targets).RoundHAZ(6), k.Volume()
	// A fee in the other currency counts at the corridor's rate.
	inCoin := func(fees money.Decimal, currency money.Currency, column string) (money.Decimal, string) {
		if converted, err := fees.Div(rate); currency != volume.Currency && err == nil {
			return converted, fmt.Sprintf("%s%d/G%[2]d", column, row)
		}
		return fees, fmt.Sprint(column, row)
	}
	provider, providerCell := inCoin(k.Fees, k.Fee, "E")
	partner, partnerCell := inCoin(k.PartnerFees, k.Partner, "F")
	percent, _ := provider.Add(partner).Mul64(100).Div(volume.Value()) // 0 where there is no volume
	return []sheet.Cell{
		sheet.Text(k.Name), sheet.Count(k.Payments).By("%s", c.transactions.Count(those...)),
		sum(k.Sources, "Source"), sum(k.Targets, "Target"), sum(k.Fees, "Provider fee"), sum(k.PartnerFees, "Partner fee"),
		sheet.Sum(rate, "IF(%s%d=0,0,%s%[2]d/%[1]s%[2]d)", coin, row, other), sheet.Sum(volume.Value(), "%s%d", coin, row),
		sheet.Sum(percent.RoundHAZ(3), "IF(H%d=0,0,ROUND(100*(%s+%s)/H%[1]d,3))", row, providerCell, partnerCell),
	}
}

func (c *Close) remarks(p *sheet.Page, title, found, expected string, remarks []period.Remark, none string) {
	if p.Section(title); len(remarks) == 0 {
		p.Line(none, sheet.Note)
		return
	}
	p.Header(append([]sheet.Cell{sheet.Text("Corridor"), sheet.Text("Day"), sheet.Text("Reference")}, right("Source", found, expected, "Difference", "Difference, %")...)...)
	for _, r := range remarks[:min(len(remarks), shownRemarks)] {
		p.Row(sheet.Text(r.Corridor.Name), sheet.Date(r.Payment.Created.Day(c.Night.Zone)), sheet.Text(cmp.Or(r.Payment.Reference, r.Payment.ID)), sheet.Amount(r.Payment.Source),
			sheet.Number(r.Found), sheet.Number(r.Expected), sheet.Sum(r.Found.Sub(r.Expected), "E%d-F%[1]d", p.Next()), sheet.Number(r.Percent()))
	}
	if len(remarks) > shownRemarks {
		p.Line(fmt.Sprintf("These are the furthest %d of %s.", shownRemarks, Grouped(len(remarks))), sheet.Yellow)
	}
}
