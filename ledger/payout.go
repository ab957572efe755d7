package ledger

import (
	"cmp"

	"tieout/ledger/money"
)

// Grade is how well it is known that a sent payout arrived.
type Grade uint8

// The grades, weakest first.
const (
	NoGrade   Grade = iota // still in transit, or returned
	Presumed               // the rail's window passed with no return
	Attested               // a named person said so
	Confirmed              // a bank's statement or a confirmation shows it
	Grades                 // how many there are
)

var gradeNames = []string{"none", "presumed", "attested", "confirmed"}

func (g Grade) String() string { return gradeNames[g] }

// MarshalText writes the name.
func (g Grade) MarshalText() ([]byte, error) { return []byte(g.String()), nil }

// Credit is what is known about the arrival of a sent payout.
type Credit struct {
	Grade Grade
	At    Instant // when it arrived or is presumed to have, or when it was returned
	Due   Instant // when the rail's window ends
	Basis *Claim  // the evidence behind the grade or the return

	Returned bool
	// Short is what arrived, where that is less than was sent or in another currency.
	Short money.Amount
	// Disputed says that a return names this payout and another.
	Disputed bool
}

// InTransit reports whether the payout is neither credited nor returned.
func (c Credit) InTransit() bool { return c.Grade == NoGrade && !c.Returned }

// Overdue reports whether the payout is still in transit after its window.
func (c Credit) Overdue(now Instant) bool { return c.InTransit() && c.Due <= now }

// Payout is an off-ramp that left the provider's bank, at its target amount.
type Payout struct {
	About
	Amount money.Amount
	Rail   Rail
	Sent   Instant
	Credit Credit
}

// Shortfall returns how much less arrived than was sent, where that can be said.
func (p *Payout) Shortfall() money.Amount {
	if short := p.Credit.Short; short.Stated() && short.Currency == p.Amount.Currency {
		return money.New(p.Amount.Value().Sub(short.Value()), short.Currency)
	}
	return money.Amount{}
}

// Standing says in a word or two where the payout stands.
func (p *Payout) Standing(now Instant) string {
	switch c := p.Credit; {
	case c.Returned:
		return "returned"
	case c.Overdue(now):
		return "overdue"
	case c.InTransit():
		return "in transit"
	case c.Short.Stated():
		return "credited short"
	}
	return "credited"
}

// DueFirst orders payouts by when they are due.
func DueFirst(a, b *Payout) int {
	if a.Credit.Due != b.Credit.Due {
		return cmp.Compare(a.Credit.Due, b.Credit.Due)
	}
	return cmp.Compare(a.Subject, b.Subject)
}
