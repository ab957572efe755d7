package reports

import (
	"slices"

	"github.com/quagmt/udecimal"

	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/reports/sheet"
)

// posting is one line of a correction.
type posting struct {
	*ledger.Correction
	line  ledger.Line
	first bool
}

func postings(corrections []*ledger.Correction) []posting {
	var all []posting
	for _, c := range corrections {
		for i, line := range c.Lines {
			all = append(all, posting{c, line, i == 0})
		}
	}
	return all
}

func (n *Nightly) correctionColumns() []sheet.Column[posting] {
	form, check := formColumns(n, correctionsSheet, func(p posting) string { return string(p.ID) }, func(p posting) string { return string(p.Status) })
	form[0].Unprinted = true
	return slices.Concat(entryColumns(), form, entryOrigins(), []sheet.Column[posting]{check})
}

func entryColumns() []sheet.Column[posting] {
	side := func(value money.Decimal) sheet.Cell {
		return unlessZero(udecimal.Max(value, udecimal.Zero), sheet.Plain)
	}
	return []sheet.Column[posting]{
		{Heading: "Correction", Cell: func(p posting) sheet.Cell {
			if p.first {
				return sheet.Text(string(p.ID)).In(sheet.Strong)
			}
			return sheet.Text(string(p.ID)).In(sheet.Faint)
		}},
		text("Status", func(p posting) string { return string(p.Status) }),
		{Heading: "Date", Cell: func(p posting) sheet.Cell { return sheet.Date(p.Date) }},
		text("Memo", func(p posting) string { return p.Memo }),
		text("Account", func(p posting) string { return p.line.Account }),
		text("Currency", func(p posting) string { return p.line.Currency.String() }),
		{Heading: "Debit", Cell: func(p posting) sheet.Cell { return side(p.line.Amount) }},
		{Heading: "Credit", Cell: func(p posting) sheet.Cell { return side(p.line.Amount.Neg()) }},
		text("Approved by", func(p posting) string { return p.Approver }),
	}
}

// entryOrigins lead back to what an entry is about.
func entryOrigins() []sheet.Column[posting] {
	role := text("Role", func(p posting) string { return string(p.line.Role) })
	role.Unprinted = true
	return append([]sheet.Column[posting]{
		role,
		text("Finding", func(p posting) string { return string(p.Finding) }),
		text("Reference", func(p posting) string { return p.Reference }),
	}, ids(func(p posting) ledger.About {
		about := p.About
		about.Customer = p.line.Customer.String()
		return about
	})...)
}
