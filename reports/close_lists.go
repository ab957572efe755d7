package reports

import (
	"cmp"
	"slices"

	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/ledger/period"
	"tieout/reports/sheet"
)

// More headings that formulas go by.
const (
	classHeading    = "Class"
	standingHeading = "Standing"
	effectHeading   = "Provider less books"
	typeHeading     = "Type"
	corridorHeading = "Corridor"
	paidHeading     = "Into wallet"
	returnedHeading = "Returned to wallet"
	restatedHeading = "Prior-period change"
)

// How a finding stands against the month before.
const (
	opened   = "opened"
	carried  = "carried"
	accepted = "accepted"
	closed   = "closed"
)

// itemRow is a reconciling item, a finding, or both.
type itemRow struct {
	period.Item
	standing string // on a finding's first row only
}

func (c *Close) itemRows() (rows []itemRow) {
	standings := map[*ledger.Finding]string{}
	for _, f := range c.Open {
		standings[f] = map[bool]string{true: opened, false: carried}[f.FirstSeen >= c.Since]
	}
	for _, f := range c.Accepted {
		standings[f] = accepted
	}
	for _, f := range c.Closed {
		standings[f] = closed
	}
	for _, item := range c.Items {
		rows = append(rows, itemRow{*item, standings[item.Finding]})
		delete(standings, item.Finding)
	}
	for _, f := range slices.Concat(c.Open, c.Accepted, c.Closed) {
		if standing := standings[f]; standing != "" {
			item := period.Item{Class: period.Class(f.Kind), About: f.About, Finding: f}
			item.Customer = ledger.NameOf(f.Customer)
			rows = append(rows, itemRow{item, standing})
		}
	}
	return rows
}

func (c *Close) itemColumns() []sheet.Column[itemRow] {
	finding := func(heading string, cell func(*ledger.Finding) sheet.Cell) sheet.Column[itemRow] {
		return sheet.Column[itemRow]{Heading: heading, Cell: func(r itemRow) sheet.Cell {
			if r.Finding == nil {
				return sheet.Cell{}
			}
			return cell(r.Finding)
		}}
	}
	id := finding("Finding", func(f *ledger.Finding) sheet.Cell { return sheet.Text(string(f.ID)) })
	id.Unprinted = true
	return []sheet.Column[itemRow]{
		text(classHeading, func(r itemRow) string { return string(r.Class) }),
		text("Reference", func(r itemRow) string {
			if r.Pooled > 0 {
				return Plural(r.Pooled, "payment", "payments")
			}
			return r.About.Label()
		}),
		{Heading: effectHeading, Cell: func(r itemRow) sheet.Cell { return unlessZero(r.Amount, sheet.Strong) }},
		text(currencyHeading, func(r itemRow) string { return r.Currency.String() }),
		text(standingHeading, func(r itemRow) string { return r.standing }),
		finding("Severity", func(f *ledger.Finding) sheet.Cell { return severity(f.Severity) }),
		finding("Age in days", func(f *ledger.Finding) sheet.Cell {
			return sheet.Count(int(cmp.Or(f.ClosedAt, c.Night.Now).Day(c.Night.Zone) - f.FirstSeen.Day(c.Night.Zone)))
		}),
		finding("What differs", func(f *ledger.Finding) sheet.Cell { return sheet.Text(f.Message) }),
		finding("Owner", func(f *ledger.Finding) sheet.Cell { return sheet.Text(f.Owner) }),
		finding("Note", func(f *ledger.Finding) sheet.Cell {
			said := f.FollowUp
			if f.Acceptance != nil {
				said.Notes = append(slices.Clip(said.Notes), *f.Acceptance)
			}
			return sheet.Text(cmp.Or(notes(said, c.Night.Zone), string(f.ClosedAs)))
		}),
		id,
		finding("At stake", func(f *ledger.Finding) sheet.Cell { return sheet.Amount(f.AtStake) }),
		text("Provider id", func(r itemRow) string { return r.About.ProviderID }),
		text("Books id", func(r itemRow) string { return r.About.BooksID }),
		text(customerHeading, func(r itemRow) string { return customerName(r.Customer) }),
	}
}

func (c *Close) cutOffColumns() []sheet.Column[*period.Straddler] {
	type row = *period.Straddler
	return append([]sheet.Column[row]{
		text("Reference", func(s row) string { return s.Label() }),
		{Heading: "Why it is listed", Cell: func(s row) sheet.Cell {
			if s.Prior {
				return sheet.Text("prior-period item").In(sheet.Orange)
			}
			return sheet.Text("straddles the month's end")
		}},
		text(typeHeading, func(s row) string { return s.Type.String() }),
		{Heading: "Amount", Cell: func(s row) sheet.Cell { return sheet.Amount(s.Source) }},
		{Heading: "Created", Cell: func(s row) sheet.Cell { return sheet.Time(s.Created, c.Night.Zone) }},
		{Heading: "Last changed", Cell: func(s row) sheet.Cell { return sheet.Time(s.Changed, c.Night.Zone) }},
		text("At its cut-off", func(s row) string { return s.Then.String() }),
		{Heading: "Which was", Cell: func(s row) sheet.Cell {
			if s.Inferred {
				return sheet.Text("inferred").In(sheet.Yellow)
			}
			return sheet.Text("observed")
		}},
		text("Since then", func(s row) string { return s.Now.String() }),
	}, ids(func(s row) ledger.About { return s.About })...)
}

func (c *Close) journalColumns() []sheet.Column[posting] {
	prior := text("Prior period", func(p posting) string { return map[bool]string{true: "prior-period item"}[c.Earlier[p.Subject]] })
	return slices.Concat(entryColumns(), []sheet.Column[posting]{prior}, entryOrigins())
}

var flowTypes = [period.Flows]string{period.OnRamps: "on_ramp", period.OffRamps: "off_ramp", period.Transfers: "transfer", period.OutsideMovements: "outside"}

// flowSum adds up a flow over the transactions that meet criteria.
func (c *Close) flowSum(flow period.Flow, criteria ...string) string {
	switch flow {
	case period.Restated:
		return c.transactions.Sum(restatedHeading, criteria...)
	case period.Returns:
		return c.transactions.Sum(returnedHeading, criteria...)
	}
	return c.transactions.Sum(paidHeading, append(criteria, typeHeading, sheet.Quote(flowTypes[flow]))...)
}

func (c *Close) transactionColumns() []sheet.Column[*period.Transaction] {
	type row = *period.Transaction
	amount := func(heading string, of func(*ledger.Payment) money.Amount) sheet.Column[row] {
		return sheet.Column[row]{Heading: heading, Cell: func(t row) sheet.Cell {
			if t.Second {
				return sheet.Cell{}
			}
			return sheet.Amount(of(t.Payment))
		}}
	}
	customer := text(customerHeading, func(t row) string { return customerName(t.Customer) })
	customer.Unprinted = true
	return []sheet.Column[row]{
		text("Reference", func(t row) string { return t.Payment.Reference }),
		{Heading: "Created", Cell: func(t row) sheet.Cell { return sheet.Time(t.Payment.Created, c.Night.Zone) }},
		text(typeHeading, func(t row) string { return flowTypes[t.Flow] }),
		text("At cut-off", func(t row) string { return t.Payment.State.String() }),
		text(corridorHeading, func(t row) string {
			if t.Corridor == nil {
				return ""
			}
			return t.Corridor.Name
		}),
		amount("Source", func(p *ledger.Payment) money.Amount { return p.Source }),
		amount("Target", func(p *ledger.Payment) money.Amount { return p.Target }),
		amount("Provider fee", func(p *ledger.Payment) money.Amount { return p.ProviderFee }),
		amount("Partner fee", func(p *ledger.Payment) money.Amount { return p.PartnerFee }),
		text(currencyHeading, func(t row) string { return t.Currency.String() }),
		{Heading: paidHeading, Cell: func(t row) sheet.Cell { return bare(t.Paid) }},
		{Heading: returnedHeading, Cell: func(t row) sheet.Cell { return bare(t.Returned) }},
		{Heading: restatedHeading, Cell: func(t row) sheet.Cell { return bare(t.Restated) }},
		customer,
		text("Provider id", func(t row) string { return t.Payment.ID }),
		text("Books id", func(t row) string { return t.BooksID }),
		{Heading: "Hash", Width: 70, Cell: func(t row) sheet.Cell { return sheet.Text(t.Hash) }},
	}
}
