package period

import (
	"fmt"
	"slices"

	"tieout/ledger"
	"tieout/ledger/journal"
	"tieout/ledger/match"
	"tieout/ledger/money"
)

// Accruals bring the books to the state of things at the cut-off. They are reversed the
// next day, and so are no part of any correction's subtraction.
type Accruals struct {
	InTransit []ledger.Line `json:"in_transit,omitempty"` // payouts that the books count as arrived, and that had not
	UnderWay  []ledger.Line `json:"under_way,omitempty"`  // pending payouts that had left the wallet on one side only
}

// Lines returns them as one entry.
func (a Accruals) Lines() []ledger.Line { return journal.Sum(a.InTransit, a.UnderWay) }

// Entries returns lines as an entry on a month's last day, and its reversal on the next.
// sequence counts those that were exported for the month before.
func Entries(month ledger.Month, what string, lines []ledger.Line, sequence int) []*ledger.Correction {
	if len(lines) == 0 {
		return nil
	}
	entries := []*ledger.Correction{
		{Date: month.Last(), Memo: fmt.Sprintf("%s at the end of %s", what, month), Lines: lines},
		{Date: month.Last() + 1, Memo: fmt.Sprintf("%s at the end of %s, reversed", what, month), Lines: journal.Reversed(lines)},
	}
	for _, e := range entries {
		e.Subject, e.Sequence, e.Status = ledger.Subject(e.Memo), sequence, "accrual"
		e.Basis.Valued = month.Last()
		_ = e.Seal() // each pair of lines balances
		e.ID = ledger.AccrualPrefix + e.ID[len(ledger.AccrualPrefix):]
	}
	return entries
}

func (c *closing) accrue(lines []ledger.Line, debit, credit ledger.Role, customer ledger.Name, a money.Amount) []ledger.Line {
	if !c.in.Rules.ForCustomers {
		customer = 0
	}
	lines = journal.Sum(lines, []ledger.Line{
		{Role: debit, Customer: customer, Currency: a.Currency, Amount: a.Value()},
		{Role: credit, Customer: customer, Currency: a.Currency, Amount: a.Value().Neg()},
	})
	c.in.Rules.Chart.Code(lines)
	return lines
}

// accrueInTransit reclassifies a payout that the books had paid, and did not hold in transit.
func (c *closing) accrueInTransit(one *match.Case, then match.Moment) {
	lines, _ := one.Books(then) // where they cannot be worked out, nothing is known to need moving
	lines = journal.Sum(lines)
	has := func(role ledger.Role) bool {
		return slices.ContainsFunc(lines, func(l ledger.Line) bool { return l.Role == role })
	}
	if !has(ledger.Wallet) || has(ledger.InTransit) || has(ledger.Overpayments) || has(ledger.DueFromProvider) {
		return
	}
	from := map[bool]ledger.Role{false: ledger.Payouts, true: ledger.OwedToRecipients}[c.in.Rules.ForCustomers]
	c.Accruals.InTransit = c.accrue(c.Accruals.InTransit, ledger.InTransit, from, then.Payment.Customer, c.in.Rules.Terms.Rename(then.Payment.Target))
}

// bookingUnknown reports whether a payout was pending, and nothing says if its row had taken it out of the wallet.
func (c *closing) bookingUnknown(one *match.Case, then match.Moment) bool {
	p := then.Payment
	return p != nil && p.Type == ledger.OffRamp && p.State == ledger.Pending && one.Row != nil && one.Outcome != match.OutOfScope &&
		c.in.Ledger == nil && c.in.Rules.PayoutsBooked == ""
}
