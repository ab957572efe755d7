package reports

import (
	"cmp"
	"fmt"
	"strings"

	"tieout/ledger"
	"tieout/reports/sheet"
)

func (c *Close) cover() *sheet.Page {
	p := &sheet.Page{Name: coverSheet, Widths: []float64{20, 17, 17, 17, 15, 15}}
	if c.Rates != nil {
		p.Widths = append(p.Widths, 17)
	}
	f, zone := c.Figures, c.Night.Zone
	p.Line("Month-end close, "+c.Month.First().Date().Format("January 2006"), sheet.Title)
	p.Row()
	banner := sheet.RedBanner
	if f.Ties && f.Verdict != ledger.Incomplete {
		banner = banners[f.Verdict]
	}
	p.Line(CloseHeadline(f), banner)
	for _, problem := range c.Night.Problems {
		p.Line(problem, sheet.Red)
	}

	p.Section("Wallets at the cut-off")
	reported := &reportedColumn{Close: c}
	reported.header(p, "Provider", append([]sheet.Cell{sheet.Text("Currency")}, right("Books", "Reconciling items", "Provider", "Unexplained shortfalls", "Unexplained surpluses")...)...)
	for _, t := range f.Currencies {
		reported.row(p, t.Provider, t.Currency, 3, sheet.Text(t.Currency.String()).In(sheet.Strong),
			c.walletSum(t.Books, booksHeading, t.Currency), c.walletSum(t.Items, itemsHeading, t.Currency), c.walletSum(t.Provider, providerHeading, t.Currency),
			c.unexplainedSum(t.Shortfalls, t.Currency, "<0"), c.unexplainedSum(t.Surpluses, t.Currency, ">0"))
	}
	reported.end(p, 6)

	fact := func(label, value string) {
		p.Row(sheet.Text(label).In(sheet.Strong), sheet.Text(value).Across(len(p.Widths)-1))
	}
	p.Section("Basis")
	fact("Period", fmt.Sprintf("%s to %s, in %s", c.Start.Clock(zone), c.CutOff.Clock(zone), zone))
	fact("Provider", fmt.Sprintf("%s at %s, and its wallet balances", Plural(c.Night.Run.ProviderRecords, "payment", "payments"), c.Night.providerNames()))
	fact("Books", fmt.Sprintf("%s in %s%s. %s", Plural(c.Night.Run.BooksRows, "row", "rows"), c.Night.Books, c.Night.scope(), c.booksBasis()))
	fact("Inferred", cmp.Or(strings.Join(c.Inferences(), " "), "Nothing."))
	fact("Prepared", fmt.Sprintf("By %s, %s, in run %d", c.PreparedBy, c.Night.Now.Clock(zone), c.Night.Run.Number))
	if f.LockedBy != "" {
		fact("Locked", fmt.Sprintf("By %s, %s. The audit trail holds this file's SHA-256.", f.LockedBy, f.LockedAt.Clock(zone)))
	} else {
		p.Row(sheet.Text("Not locked").In(sheet.Yellow), sheet.Text(cmp.Or(strings.Join(c.Obstacles, " "), "This is a draft, and is ready to lock.")).Across(len(p.Widths)-1))
	}

	p.Section("Contents")
	for _, s := range [][2]string{
		{proofSheet, "From the books' balance to the provider's"},
		{rollSheet, "From the opening balance to the closing one"},
		{itemsSheet, fmt.Sprintf("%s open and %s accepted, with all else that stands between the two sides", Plural(len(c.Open), "finding", "findings"), Grouped(len(c.Accepted)))},
		{transitSheet, Plural(len(c.InTransit), "payout", "payouts") + " sent and not credited at the cut-off"},
		{cutOffSheet, Plural(len(c.Straddlers), "payment", "payments") + " straddling the month's end, or of an earlier month and changed in this one"},
		{feesSheet, "Fees and rates by corridor, with " + Plural(len(c.Fees.Outliers)+len(c.Fees.OffSchedule), "exception", "exceptions")},
		{walletsSheet, "The proof for each of " + Plural(len(c.Wallets), "wallet", "wallets")},
		{journalsSheet, Plural(len(c.Corrections), "correction", "corrections") + ", and the accruals"},
		{transactionsSheet, "Every payment of the month"},
		{completenessSheet, "What was read, and which checks were left out"},
	} {
		p.Row(sheet.Text(s[0]).LinkTo(s[0]), sheet.Text(s[1]).Across(len(p.Widths)-1))
	}
	for range 3 {
		p.Row()
	}
	p.Row(sheet.Text("Reviewed by").Across(2), sheet.Text("Signature").Across(2), sheet.Text("Date").Across(len(p.Widths)-4))
	return p
}

func (c *Close) booksBasis() string {
	from := "Balances are the opening ones plus "
	if c.Opening.Month != 0 {
		from = fmt.Sprintf("Balances are those at the start of %s plus ", c.Opening.Month)
	}
	switch {
	case c.Stated:
		return "Balances are as books.balances states them."
	case c.Lines:
		return from + "the ledger's lines and posted corrections."
	}
	return from + "the rows and posted corrections."
}
