package reports

import (
	"slices"

	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/reports/sheet"
)

type findingColumn = sheet.Column[*ledger.Finding]

// text is a column of text.
func text[T any](heading string, value func(T) string) sheet.Column[T] {
	return sheet.Column[T]{Heading: heading, Cell: func(item T) sheet.Cell { return sheet.Text(value(item)) }}
}

// ids are the columns that lead back to a payment's records.
func ids[T any](about func(T) ledger.About) []sheet.Column[T] {
	columns := []sheet.Column[T]{
		text("Provider", func(item T) string { return about(item).Provider }),
		text("Provider id", func(item T) string { return about(item).ProviderID }),
		text("Books id", func(item T) string { return about(item).BooksID }),
		text("Customer", func(item T) string { return about(item).Customer }),
	}
	columns[0].Unprinted = true
	return columns
}

// whatColumns say which finding it is, and what differs.
func whatColumns() []findingColumn {
	return []findingColumn{
		text("Finding", findingID),
		{Heading: "Severity", Cell: func(f *ledger.Finding) sheet.Cell { return severity(f.Severity) }},
		text("Kind", func(f *ledger.Finding) string { return string(f.Kind) }),
		text("Reference", func(f *ledger.Finding) string { return f.Reference }),
		{Heading: "At stake", Cell: func(f *ledger.Finding) sheet.Cell { return bare(f.AtStake) }},
		text("Currency", func(f *ledger.Finding) string { return f.AtStake.Currency.String() }),
		text("What differs", func(f *ledger.Finding) string { return f.Message }),
	}
}

func findingID(f *ledger.Finding) string { return string(f.ID) }

func (n *Nightly) acceptedColumns() []findingColumn {
	form, check := formColumns(n, acceptedSheet, findingID, FindingState)
	form[0].Unprinted = true
	return slices.Concat(whatColumns(), []findingColumn{
		text("Accepted by", func(f *ledger.Finding) string { return f.Acceptance.By }),
		{Heading: "On", Cell: func(f *ledger.Finding) sheet.Cell { return sheet.Date(f.Acceptance.At.Day(n.Zone)) }},
		{Heading: "Accepted until", Cell: func(f *ledger.Finding) sheet.Cell { return sheet.Date(f.Acceptance.Until) }},
		text("Reason", func(f *ledger.Finding) string { return f.Acceptance.Reason }),
	}, form, n.sideColumns(), []findingColumn{check})
}

func (n *Nightly) findingColumns() []findingColumn {
	form, check := formColumns(n, findingsSheet, findingID, FindingState)
	form[0].Unprinted = true
	return slices.Concat(whatColumns(), []findingColumn{
		text("What to do", func(f *ledger.Finding) string { return f.Action }),
		{Heading: "New", Cell: func(f *ledger.Finding) sheet.Cell {
			if f.New {
				return sheet.Text("new").In(sheet.Strong)
			}
			return sheet.Cell{}
		}},
		{Heading: "First seen", Cell: func(f *ledger.Finding) sheet.Cell { return sheet.Date(f.FirstSeen.Day(n.Zone)) }},
	}, form, n.sideColumns(), []findingColumn{check})
}

func (n *Nightly) timingColumns() []findingColumn {
	return slices.Concat([]findingColumn{
		text("Reference", func(f *ledger.Finding) string { return f.Reference }),
		text("What differs for now", func(f *ledger.Finding) string { return f.Message }),
	}, n.sideColumns())
}

// sideColumns puts what the provider says next to what the books say.
func (n *Nightly) sideColumns() []findingColumn {
	amount := func(of func(*ledger.Side) money.Amount) func(*ledger.Side) sheet.Cell {
		return func(s *ledger.Side) sheet.Cell { return sheet.Amount(of(s)) }
	}
	source := sides("Source", amount(func(s *ledger.Side) money.Amount { return s.Source }))
	source[0].Unprinted = true // on paper, the sentence has the amounts
	return slices.Concat(
		sides("Status", func(s *ledger.Side) sheet.Cell { return sheet.Text(s.State.String()) }),
		source,
		sides("Target", amount(func(s *ledger.Side) money.Amount { return s.Target })),
		sides("Fee", amount(func(s *ledger.Side) money.Amount { return s.Fee })),
		sides("Updated", func(s *ledger.Side) sheet.Cell { return sheet.Time(s.Updated, n.Zone) }),
		ids(func(f *ledger.Finding) ledger.About { return f.About }),
	)
}

func sides(heading string, cell func(*ledger.Side) sheet.Cell) []findingColumn {
	show := func(s *ledger.Side) sheet.Cell {
		if s == nil {
			return sheet.Cell{}.In(sheet.Grey)
		}
		return cell(s)
	}
	return []findingColumn{
		{Heading: heading + " at provider", Cell: func(f *ledger.Finding) sheet.Cell { return show(f.AtProvider) }},
		{Heading: heading + " in books", Cell: func(f *ledger.Finding) sheet.Cell { return show(f.InBooks) }},
	}
}
