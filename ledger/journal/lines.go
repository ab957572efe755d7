package journal

import (
	"cmp"
	"slices"

	"tieout/ledger"
)

// Filing sorts the lines that a ledger holds for one payment, which name accounts and
// dates, into the roles and movements that its postings have.
type Filing struct {
	Chart Chart
	Facts Facts
	// ReturnedOn is the day of the payment's return, if that is later than the day that it was paid.
	ReturnedOn ledger.Day

	Postings Postings
	Foreign  bool // some line is on an account that has no role
}

// File adds one of the lines that the company posted.
func (f *Filing) File(booked ledger.BookedLine) {
	l, known := f.Line(booked)
	if f.Foreign = f.Foreign || !known && !l.Amount.IsZero(); !known || l.Role == ledger.Suspense {
		return
	}
	m := ledger.MovementPaid
	if f.ReturnedOn != 0 && booked.Date >= f.ReturnedOn {
		m = ledger.MovementReturned
	}
	// Many ledgers charge a payout straight to its account. That is two movements at once.
	if f.Facts.Type == ledger.OffRamp && l.Role == ledger.Payouts {
		through := f.Chart.merged(ledger.Line{Role: ledger.InTransit, Customer: l.Customer, Currency: l.Currency, Amount: l.Amount})
		f.Postings[ledger.MovementCredited] = Sum(f.Postings[ledger.MovementCredited], []ledger.Line{l}, Reversed([]ledger.Line{through}))
		l = through
	}
	f.Postings[m] = append(f.Postings[m], l)
}

// Line gives a ledger's line its role and, if it names none, the payment's customer.
func (f *Filing) Line(booked ledger.BookedLine) (l ledger.Line, known bool) {
	l = ledger.Line{Currency: booked.Amount.Currency, Amount: booked.Amount.Value(), Customer: f.Facts.Customer}
	l.Role, known = f.Chart.Role(booked.Account.String(), l.Currency)
	perWallet := l.Role == ledger.Wallet || l.Role == ledger.CustomerFunds
	switch transfer := f.Facts.Type == ledger.Transfer; {
	case booked.Customer != 0 && (f.Facts.ForCustomers || transfer && perWallet):
		l.Customer = booked.Customer
	case transfer && perWallet && l.Amount.IsNeg() == (l.Role == ledger.Wallet):
		l.Customer = cmp.Or(f.Facts.From, f.Facts.To, l.Customer)
	case transfer && perWallet:
		l.Customer = cmp.Or(f.Facts.To, f.Facts.From, l.Customer)
	}
	return l, known
}

// From returns want less what was filed. Where the company posted to accounts that have
// no role, those may stand for the roles that have no account, so neither is compared.
// What an entry then needs to balance goes to suspense.
func (f *Filing) From(want Postings) Postings {
	difference := f.Chart.Merged(want).Minus(f.Postings)
	for m, lines := range difference {
		difference[m] = f.Balanced(slices.DeleteFunc(lines, func(l ledger.Line) bool {
			return f.Foreign && !f.Chart.mapped(l.Role, l.Currency) && !f.uses(l.Role)
		}))
	}
	return difference
}

// Balanced adds to lines what they need in suspense.
func (f *Filing) Balanced(lines []ledger.Line) []ledger.Line {
	e := entry{customer: f.Facts.Customer, lines: lines}
	e.balance(ledger.Suspense)
	return e.netted()
}

func (f *Filing) uses(role ledger.Role) bool {
	return role != ledger.InTransit && slices.ContainsFunc(slices.Concat(f.Postings[:]...), func(l ledger.Line) bool { return l.Role == role })
}

// Merged gives roles that share an account one name, as a ledger's lines would have it.
func (c Chart) Merged(p Postings) Postings {
	for m, lines := range p {
		p[m] = make([]ledger.Line, len(lines))
		for i, l := range lines {
			p[m][i] = c.merged(l)
		}
	}
	return p
}

func (c Chart) merged(l ledger.Line) ledger.Line {
	l.Role, _ = c.Role(c.Account(l.Role, l.Currency), l.Currency)
	return l
}
