package ledger

import (
	"cmp"

	"tieout/ledger/money"
)

// Grade is how well it is known that a sent payout arrived.
type Grade uint8

// The grades, weakest first.
const (
	NoGrade  Grade = iota // still in transit
	Presumed              // the rail's window passed with no return
)

var gradeNames = []string{"none", "presumed"}

func (g Grade) String() string { return gradeNames[g] }

// MarshalText writes the name.
func (g Grade) MarshalText() ([]byte, error) { return []byte(g.String()), nil }

// Credit is what is known about the arrival of a sent payout.
type Credit struct {
	Grade Grade
	At    Instant // when it arrived, or is presumed to have
	Due   Instant // when the rail's window ends
}

// Payout is an off-ramp that left the provider's bank, at its target amount.
type Payout struct {
	About
	Amount money.Amount
	Rail   Rail
	Sent   Instant
	Credit Credit
}

// DueFirst orders payouts by when they are due.
func DueFirst(a, b *Payout) int {
	return cmp.Or(cmp.Compare(a.Credit.Due, b.Credit.Due), cmp.Compare(a.Subject, b.Subject))
}
