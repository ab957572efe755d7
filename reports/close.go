package reports

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/ledger/period"
	"tieout/reports/sheet"
)

// Close is what a month's pack has to tell. Its totals and proofs are formulas over its
// detail sheets: Transactions and Reconciling items feed Customers, which feeds the rest.
type Close struct {
	*period.Pack
	Figures     *period.Figures
	Night       *Nightly // the run that it rests on
	PreparedBy  string
	Open        []*ledger.Finding // of this month or earlier
	Accepted    []*ledger.Finding
	Closed      []*ledger.Finding // since Since
	Since       ledger.Instant    // when the month before was locked, or else this month's start
	Corrections []*ledger.Correction
	Obstacles   []string
	Rates       *ledger.Rates // nil where currencies are not to be added
	Lines       bool          // the books' balances are from the ledger's lines

	transactions, items, wallets sheet.Ref
}

// The sheets of a pack.
const (
	coverSheet        = "Cover"
	proofSheet        = "Balance proof"
	rollSheet         = "Roll-forward"
	itemsSheet        = "Reconciling items"
	cutOffSheet       = "Cut-off"
	feesSheet         = "Fees and FX"
	walletsSheet      = "Customers"
	journalsSheet     = "Journals"
	transactionsSheet = "Transactions"
)

// Workbook returns the pack as a file.
func (c *Close) Workbook() ([]byte, error) {
	items, wallets := c.itemRows(), make([]walletRow, len(c.Wallets))
	for i, w := range c.Wallets {
		wallets[i] = walletRow{w, i}
	}
	c.transactions = sheet.RefOf(transactionsSheet, c.transactionColumns(), len(c.Transactions))
	c.items = sheet.RefOf(itemsSheet, c.itemColumns(), len(items))
	c.wallets = sheet.RefOf(walletsSheet, c.walletColumns(), len(wallets))

	book := sheet.New("tieout close " + c.Month.String())
	book.Page(c.cover())
	book.Page(c.proof(items))
	book.Page(c.rollForward())
	sheet.Table(book, itemsSheet, c.itemColumns(), items)
	book.Page(c.inTransit())
	sheet.Table(book, cutOffSheet, c.cutOffColumns(), c.Straddlers)
	book.Page(c.fees())
	sheet.Table(book, walletsSheet, c.walletColumns(), wallets)
	sheet.Table(book, journalsSheet, c.journalColumns(), postings(slices.Concat(c.Corrections, c.accruals())))
	sheet.Table(book, transactionsSheet, c.transactionColumns(), c.Transactions)
	book.Page(c.Night.completeness())
	sheet.Table(book, customersSheet, listColumns(), c.Night.lists())
	return book.Bytes()
}

func (c *Close) accruals() []*ledger.Correction {
	return slices.Concat(period.Entries(c.Month, "Payouts in transit", c.Accruals.InTransit, 0), period.Entries(c.Month, "Payouts under way", c.Accruals.UnderWay, 0))
}

// CloseHeadline says in a sentence whether a month ties.
func CloseHeadline(f *period.Figures) string {
	month, unavailable, unexplained := f.Month.First().Date().Format("January 2006"), 0, false
	for _, t := range f.Currencies {
		unavailable, unexplained = unavailable+t.Unavailable, unexplained || !t.Shortfalls.IsZero() || !t.Surpluses.IsZero()
	}
	var headline string
	switch {
	case f.Verdict == ledger.Incomplete:
		headline = month + " is incomplete: not everything could be read."
	case unexplained:
		headline = month + " does not tie: a difference is unexplained."
	case !f.Ties:
		headline = fmt.Sprintf("%s is not proved: %s unavailable.", month, Plural(unavailable, "wallet's balance is", "wallets' balances are"))
	default:
		headline = month + " ties."
	}
	if f.OpenFindings > 0 {
		headline += " " + Plural(f.OpenFindings, "finding is", "findings are") + " open."
	}
	return headline
}

// Inferences says what the close had to take for granted, or could not see.
func (c *Close) Inferences() (notes []string) {
	note := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	var furthest time.Duration
	var read, unread, unstated, assumed, unopened, adrift int
	for _, w := range c.Wallets {
		switch {
		case w.Pooled && w.ReadAt != 0:
			note(true, "The %s that %s held is taken from your file of its balances: that provider cannot be asked.", w.Currency, w.Customer)
		case w.Pooled:
			note(true, "Nothing says how much %s %s held. Give that provider a file of balances.", w.Currency, w.Customer)
		case w.ReadAt != 0:
			read, furthest = read+1, max(furthest, w.ReadAt.Sub(c.CutOff).Abs())
		case w.Stranger:
			note(!w.Mistaken(), "The provider lists no customer %s, so its %s cannot be proved.", w.Customer, w.Currency)
		case w.Customer != 0:
			unread++
		}
		if w.Unopened {
			unopened++
		} else if w.ReadAt != 0 && w.Available() && w.Unexplained().IsZero() && !w.Closing().Equal(w.Provider()) {
			adrift++
		}
		unstated, assumed = unstated+w.Unstated, assumed+w.Assumed
	}
	note(c.CutOff < (c.Month+1).First().Start(c.Night.Zone), "The month has not ended. This is how it stood at %s.", c.CutOff.Clock(c.Night.Zone))
	note(read > 0, "The provider's balances are readings from up to %s from the cut-off, adjusted by the movements between.", span(furthest))
	note(unread > 0, "The provider gave no balance for %s.", Plural(unread, "wallet", "wallets"))
	note(unstated > 0, "The books' balance cannot be worked out: %s no amount.", Plural(unstated, "row gives", "rows give"))
	if i := slices.IndexFunc(c.Loose, func(l ledger.BookedLine) bool { return l.Problem != 0 }); i >= 0 {
		note(true, "The books' balance cannot be worked out: %s.", strings.TrimSuffix(c.Loose[i].Problem.String(), "."))
	} else if len(c.Loose) > 0 {
		last := c.Loose[len(c.Loose)-1]
		note(true, "The books' balance counts %s on the wallets with no books_id; the latest is %s on %s.", Plural(len(c.Loose), "line", "lines"), last.Amount, last.Date)
	}
	note(c.Unaccrued > 0, "Nothing is accrued for %s pending at the cut-off, which the books may or may not have taken out of the wallet. Set books.payouts_booked to at_request or when_sent.",
		Plural(c.Unaccrued, "payout", "payouts"))
	note(assumed > 0, "%s under way at a reading, which shows by its amount that the money had moved.", Plural(assumed, "payment was", "payments were"))
	note(c.Inferred > 0, "The state of %s at the cut-off was inferred, and not observed. See Cut-off.", Plural(c.Inferred, "payment", "payments"))
	note(unopened > 0, "The books give only a sum, so %s cannot be proved. Give close.opening, or books.balances a customer_id.", Plural(unopened, "wallet", "wallets"))
	note(adrift > 0, "The roll-forward of %s lacks a movement that both the books and the provider's balance have. Import it with tieout balances import.", Plural(adrift, "wallet", "wallets"))
	note(c.Opening.Month == 0 && !c.Stated, "No opening balances are given, so the wallets start at 0 and all history is counted.")
	note(c.Opening.Month == 0 && c.Stated && !c.Carried, "No opening balances are given, so they are worked back from books.balances.")
	return notes
}

func span(d time.Duration) string {
	switch {
	case d < 2*time.Hour:
		return Plural(int(d/time.Minute), "minute", "minutes")
	case d < 48*time.Hour:
		return Plural(int(d/time.Hour), "hour", "hours")
	}
	return Plural(int(d/(24*time.Hour)), "day", "days")
}

// reported returns the cell for an amount in the reporting currency at the month's last
// rate. The formula multiplies the cell at an address by that rate.
func (c *Close) reported(value money.Decimal, currency money.Currency, address string) (cell sheet.Cell, converted money.Decimal, known bool) {
	rate, err := c.Rates.On((c.CutOff - 1).Day(c.Night.Zone), currency)
	if err != nil {
		return sheet.Text("no rate").In(sheet.Yellow).Right(), converted, false
	}
	converted = value.Mul(rate).RoundHAZ(2)
	return sheet.Sum(converted, "ROUND(%s*%s,2)", address, rate), converted, true
}

// reportedColumn adds, where there are rates, a last column in the reporting currency and its total.
type reportedColumn struct {
	*Close
	total   money.Decimal
	first   int
	lacking bool
}

func (r *reportedColumn) header(p *sheet.Page, what string, cells ...sheet.Cell) {
	if r.Rates != nil {
		cells = append(cells, sheet.Text(what+" in "+r.Rates.Into.String()).Right())
	}
	p.Header(cells...)
	r.first = p.Next()
}

// row adds a row, whose cell in a column holds value.
func (r *reportedColumn) row(p *sheet.Page, value money.Decimal, currency money.Currency, column int, cells ...sheet.Cell) {
	if r.Rates != nil {
		cell, converted, known := r.reported(value, currency, fmt.Sprint(sheet.Letter(column), p.Next()))
		cells, r.total, r.lacking = append(cells, cell), r.total.Add(converted), r.lacking || !known
	}
	p.Row(cells...)
}

// end adds the total under a table of so many other columns.
func (r *reportedColumn) end(p *sheet.Page, columns int) {
	if r.Rates != nil && !r.lacking && p.Next() > r.first {
		p.Row(sheet.Text("Total, at the month's last rates").In(sheet.Strong).Across(columns),
			sheet.Sum(r.total, "SUM(%s%d:%[1]s%[3]d)", sheet.Letter(columns), r.first, p.Next()-1).In(sheet.Strong))
	}
}

func right(headings ...string) (cells []sheet.Cell) {
	for _, heading := range headings {
		cells = append(cells, sheet.Text(heading).Right())
	}
	return cells
}
