package reports

import (
	"tieout/ledger"
	"tieout/reports/sheet"
)

func (n *Nightly) transitColumns() []sheet.Column[*ledger.Payout] {
	today := n.Run.Started.Day(n.Zone)
	return append([]sheet.Column[*ledger.Payout]{
		text("Reference", func(p *ledger.Payout) string { return p.Label() }),
		{Heading: "Amount", Cell: func(p *ledger.Payout) sheet.Cell { return bare(p.Amount) }},
		text("Currency", func(p *ledger.Payout) string { return p.Amount.Currency.String() }),
		text("Rail", func(p *ledger.Payout) string { return p.Rail.String() }),
		{Heading: "Sent", Cell: func(p *ledger.Payout) sheet.Cell { return sheet.Time(p.Sent, n.Zone) }},
		{Heading: "Due", Cell: func(p *ledger.Payout) sheet.Cell { return sheet.Time(p.Credit.Due, n.Zone) }},
		{Heading: "Age in days", Cell: func(p *ledger.Payout) sheet.Cell { return sheet.Count(int(today - p.Sent.Day(n.Zone))) }},
		text("Credit grade", func(p *ledger.Payout) string { return p.Credit.Grade.String() }),
	}, ids(func(p *ledger.Payout) ledger.About { return p.About })...)
}
