package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/ledger/period"
	"tieout/reports/sheet"
)

// The headings that formulas go by.
const (
	customerHeading    = "Customer"
	currencyHeading    = "Currency"
	openingHeading     = "Opening"
	closingHeading     = "Closing"
	booksHeading       = "Books balance"
	itemsHeading       = "Reconciling items"
	readingHeading     = "Provider's reading"
	betweenHeading     = "From reading to cut-off"
	providerHeading    = "Provider balance"
	unexplainedHeading = "Unexplained"
	resultHeading      = "Result"
	unavailable        = "unavailable"
)

var flowHeadings = [period.Flows]string{"Prior-period items", "On-ramps", "Off-ramps", "Transfers", "Returns", "Outside movements"}

// maxLiveCells bounds the wallets times the transactions for which each wallet's movements
// are formulas. Beyond it a spreadsheet would take minutes to open, so they are values.
const maxLiveCells = 50_000_000

type walletRow struct {
	*period.Wallet
	index int
}

func customerName(customer ledger.Name) string { return cmp.Or(customer.String(), "not by customer") }

func (c *Close) walletColumns() []sheet.Column[walletRow] {
	at := func(w walletRow, heading string) string { return c.wallets.Cell(heading, w.index) }
	own := func(w walletRow, more ...string) []string {
		return append(more, customerHeading, at(w, customerHeading), currencyHeading, at(w, currencyHeading))
	}
	column := func(heading string, cell func(walletRow) sheet.Cell) sheet.Column[walletRow] {
		return sheet.Column[walletRow]{Heading: heading, Cell: cell}
	}
	proved := func(heading string, cell func(walletRow) sheet.Cell) sheet.Column[walletRow] {
		return column(heading, func(w walletRow) sheet.Cell {
			if !w.Available() {
				return sheet.Cell{}.In(sheet.Grey)
			}
			return cell(w)
		})
	}
	columns := []sheet.Column[walletRow]{
		text("Name", func(w walletRow) string { return cmp.Or(w.Name, customerName(w.Customer)) }),
		text(currencyHeading, func(w walletRow) string { return w.Currency.String() }),
		column(resultHeading, func(w walletRow) sheet.Cell {
			if !w.Available() {
				return sheet.Text(unavailable).In(sheet.Yellow)
			}
			result := [...]sheet.Cell{sheet.Text("shortfall").In(sheet.Red), sheet.Text("ties").In(sheet.Green), sheet.Text("surplus").In(sheet.Red)}
			return result[1+w.Unexplained().Sign()].By(`IF(%s<0,"shortfall",IF(%[1]s>0,"surplus","ties"))`, at(w, unexplainedHeading))
		}),
		column(booksHeading, func(w walletRow) sheet.Cell { return sheet.Number(w.Books) }),
		column(itemsHeading, func(w walletRow) sheet.Cell { return sheet.Sum(w.Items, "%s", c.items.Sum(effectHeading, own(w)...)) }),
		proved(providerHeading, func(w walletRow) sheet.Cell {
			return sheet.Sum(w.Provider(), "%s+%s", at(w, readingHeading), at(w, betweenHeading))
		}),
		proved(unexplainedHeading, func(w walletRow) sheet.Cell {
			return sheet.Sum(w.Unexplained(), "%s-%s-%s", at(w, providerHeading), at(w, booksHeading), at(w, itemsHeading)).In(sheet.Strong)
		}),
		column(openingHeading, func(w walletRow) sheet.Cell { return sheet.Number(w.Opening) }),
	}
	for flow := range period.Flows {
		columns = append(columns, column(flowHeadings[flow], func(w walletRow) sheet.Cell {
			if len(c.Wallets)*len(c.Transactions) > maxLiveCells {
				return sheet.Number(w.Moved[flow])
			}
			return sheet.Sum(w.Moved[flow], "%s", c.flowSum(flow, own(w)...))
		}))
	}
	columns = append(columns, column(closingHeading, func(w walletRow) sheet.Cell {
		return sheet.Sum(w.Closing(), "SUM(%s:%s)", at(w, openingHeading), at(w, flowHeadings[period.Flows-1])).In(sheet.Strong)
	}))
	reading := proved(readingHeading, func(w walletRow) sheet.Cell { return sheet.Number(w.Read) })
	reading.Unprinted = true
	return append(columns, reading,
		column("Read at", func(w walletRow) sheet.Cell { return sheet.Time(w.ReadAt, c.Night.Zone) }),
		proved(betweenHeading, func(w walletRow) sheet.Cell { return sheet.Number(w.Between) }),
		text(customerHeading, func(w walletRow) string { return customerName(w.Customer) }),
	)
}

// walletSum adds up a column of the Customers sheet for a currency.
func (c *Close) walletSum(value money.Decimal, heading string, currency money.Currency, more ...string) sheet.Cell {
	return sheet.Sum(value, "%s", c.wallets.Sum(heading, append(more, currencyHeading, sheet.Quote(currency.String()))...))
}

func (c *Close) unexplainedSum(value money.Decimal, currency money.Currency, sign string) sheet.Cell {
	cell := c.walletSum(value, unexplainedHeading, currency, unexplainedHeading, sheet.Quote(sign))
	if !value.IsZero() {
		cell = cell.In(sheet.Red)
	}
	return cell
}

// byCurrency is a page with a column for each currency that wallets are in.
type byCurrency struct {
	*sheet.Page
	totals []period.Total
}

func (c *Close) byCurrency(name, note string) byCurrency {
	p := byCurrency{&sheet.Page{Name: name, Widths: []float64{50}}, c.Figures.Currencies}
	header := []sheet.Cell{{}}
	for _, t := range p.totals {
		p.Widths, header = append(p.Widths, 22), append(header, sheet.Text(t.Currency.String()).Right())
	}
	if c.Rates != nil || len(p.totals) == 0 { // the counts of findings need a column too
		p.Widths = append(p.Widths, 22)
	}
	p.Line(name, sheet.Title)
	p.Line(note, sheet.Note)
	p.Row()
	if c.Rates != nil {
		header = append(header, sheet.Text("All in "+c.Rates.Into.String()).Right())
	}
	p.Header(header...)
	return p
}

// figure adds a row to such a page, and returns its number. cell is given its column's letter.
func (c *Close) figure(p byCurrency, label string, tone sheet.Tone, value func(period.Total) money.Decimal, cell func(t period.Total, v money.Decimal, column string) sheet.Cell) int {
	row, cells := p.Next(), []sheet.Cell{sheet.Text(label).In(tone)}
	var sum money.Decimal
	var terms []string
	for i, t := range p.totals {
		if cells = append(cells, cell(t, value(t), sheet.Letter(i+1))); tone != sheet.Plain {
			cells[i+1] = cells[i+1].In(tone)
		}
		if c.Rates == nil {
			continue
		}
		if rate, err := c.Rates.On((c.CutOff - 1).Day(c.Night.Zone), t.Currency); err == nil {
			sum, terms = sum.Add(value(t).Mul(rate)), append(terms, fmt.Sprint(sheet.Letter(i+1), row, "*", rate))
		}
	}
	switch {
	case c.Rates == nil || len(p.totals) == 0:
	case len(terms) < len(p.totals):
		cells = append(cells, sheet.Text("no rate").In(sheet.Yellow).Right())
	default:
		cells = append(cells, sheet.Sum(sum.RoundHAZ(2), "ROUND(%s,2)", strings.Join(terms, "+")).In(tone))
	}
	p.Row(cells...)
	return row
}

// fromWallets makes a figure the sum of a column of the Customers sheet.
func (c *Close) fromWallets(heading string) func(period.Total, money.Decimal, string) sheet.Cell {
	return func(t period.Total, v money.Decimal, _ string) sheet.Cell { return c.walletSum(v, heading, t.Currency) }
}

// sumAbove makes a figure the sum of the rows from one down to the one before its own.
func sumAbove(p byCurrency, first int) func(period.Total, money.Decimal, string) sheet.Cell {
	return func(_ period.Total, v money.Decimal, column string) sheet.Cell {
		return sheet.Sum(v, "SUM(%s%d:%[1]s%[3]d)", column, first, p.Next()-1)
	}
}

func (c *Close) rollForward() *sheet.Page {
	opens := "The opening is worked out from the payments before the month."
	switch {
	case c.Carried:
		opens = fmt.Sprintf("The opening is the closing of %s, as it was locked.", c.Month-1)
	case c.Opening.Month == c.Month:
		opens = "The opening is as it was given."
	case c.Opening.Month == 0 && c.Stated:
		opens = "The opening is worked back from the books' balance."
	}
	p := c.byCurrency(rollSheet, "The wallets, by the provider's transactions. "+opens)
	first := c.figure(p, "Opening balance", sheet.Strong, func(t period.Total) money.Decimal { return t.Opening }, c.fromWallets(openingHeading))
	for flow := range period.Flows {
		c.figure(p, flowHeadings[flow], sheet.Plain, func(t period.Total) money.Decimal { return t.Moved[flow] }, func(t period.Total, v money.Decimal, _ string) sheet.Cell {
			return sheet.Sum(v, "%s", c.flowSum(flow, currencyHeading, sheet.Quote(t.Currency.String())))
		})
	}
	c.figure(p, "Closing balance", sheet.Strong, func(t period.Total) money.Decimal { return t.Closing }, sumAbove(p, first))
	p.Row()
	p.Line("Prior-period items are what has changed about the time before the month. A return in this month of an earlier payout is under Returns. Cut-off lists both.", sheet.Note)
	return p.Page
}

func (c *Close) proof(items []itemRow) *sheet.Page {
	p := c.byCurrency(proofSheet, "The books' balance, and each class of reconciling item, against the balance that the provider reports.")
	first := c.figure(p, "Balance in the books", sheet.Strong, func(t period.Total) money.Decimal { return t.Books }, c.fromWallets(booksHeading))
	classes := map[period.Class]*money.Totals{}
	for _, item := range c.Items {
		classes[item.Class] = cmp.Or(classes[item.Class], &money.Totals{})
		classes[item.Class].AddValue(item.Amount, item.Currency)
	}
	for _, class := range slices.Sorted(maps.Keys(classes)) {
		c.figure(p, string(class), sheet.Plain, func(t period.Total) money.Decimal { return (*classes[class])[t.Currency] }, func(t period.Total, v money.Decimal, _ string) sheet.Cell {
			return sheet.Sum(v, "%s", c.items.Sum(effectHeading, classHeading, sheet.Quote(string(class)), currencyHeading, sheet.Quote(t.Currency.String())))
		})
	}
	if slices.ContainsFunc(p.totals, func(t period.Total) bool { return t.Unavailable > 0 }) {
		c.figure(p, "Less wallets that cannot be proved", sheet.Yellow, func(t period.Total) money.Decimal { return t.Unproved.Neg() }, func(t period.Total, v money.Decimal, _ string) sheet.Cell {
			those := []string{resultHeading, sheet.Quote(unavailable), currencyHeading, sheet.Quote(t.Currency.String())}
			return sheet.Sum(v, "-(%s+%s)", c.wallets.Sum(booksHeading, those...), c.wallets.Sum(itemsHeading, those...))
		})
	}
	expected := c.figure(p, "Expected at the provider", sheet.Strong, func(t period.Total) money.Decimal { return t.Books.Add(t.Items).Sub(t.Unproved) }, sumAbove(p, first))
	provider := c.figure(p, "Balance at the provider", sheet.Strong, func(t period.Total) money.Decimal { return t.Provider }, c.fromWallets(providerHeading))
	c.figure(p, "Unexplained", map[bool]sheet.Tone{true: sheet.Green, false: sheet.Strong}[c.Figures.Ties], func(t period.Total) money.Decimal { return t.Shortfalls.Add(t.Surpluses) },
		func(_ period.Total, v money.Decimal, column string) sheet.Cell {
			return sheet.Sum(v, "%s%d-%[1]s%[3]d", column, provider, expected)
		})
	c.figure(p, "of which customers' shortfalls", sheet.Plain, func(t period.Total) money.Decimal { return t.Shortfalls },
		func(t period.Total, v money.Decimal, _ string) sheet.Cell {
			return c.unexplainedSum(v, t.Currency, "<0")
		})
	c.figure(p, "of which customers' surpluses", sheet.Plain, func(t period.Total) money.Decimal { return t.Surpluses },
		func(t period.Total, v money.Decimal, _ string) sheet.Cell {
			return c.unexplainedSum(v, t.Currency, ">0")
		})

	p.Section("Findings since " + c.Since.Clock(c.Night.Zone))
	for _, standing := range []string{opened, carried, accepted, closed} {
		count := 0
		for _, item := range items {
			if item.standing == standing {
				count++
			}
		}
		p.Row(sheet.Text(standing), sheet.Count(count).By("%s", c.items.Count(standingHeading, sheet.Quote(standing))))
	}
	return p.Page
}
