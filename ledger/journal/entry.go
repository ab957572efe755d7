// Package journal knows which postings a payment implies, and subtracts one side's
// from the other's to get a correction. No kind of finding has postings of its own.
// It does no I/O.
package journal

import (
	"cmp"
	"slices"

	"tieout/ledger"
	"tieout/ledger/money"
)

// Postings are a payment's lines, for each of its movements.
type Postings [ledger.Movements][]ledger.Line

// Minus returns p − q for each movement, netted by account, currency and customer.
// Debits come first.
func (p Postings) Minus(q Postings) Postings {
	for m := range p {
		p[m] = Sum(p[m], Reversed(q[m]))
	}
	return p
}

// Sum nets lines by role, currency and customer.
func Sum(entries ...[]ledger.Line) []ledger.Line {
	var e entry
	for _, lines := range entries {
		for _, l := range lines {
			e.add(l)
		}
	}
	return e.netted()
}

// Reversed returns lines with debits and credits exchanged.
func Reversed(lines []ledger.Line) []ledger.Line {
	lines = slices.Clone(lines)
	for i := range lines {
		lines[i].Amount = lines[i].Amount.Neg()
	}
	return lines
}

// entry gathers the lines of one movement.
type entry struct {
	customer ledger.Name
	lines    []ledger.Line
}

func (e *entry) add(line ledger.Line) {
	for i, l := range e.lines {
		if l.Role == line.Role && l.Currency == line.Currency && l.Customer == line.Customer {
			e.lines[i].Amount = l.Amount.Add(line.Amount)
			return
		}
	}
	e.lines = append(e.lines, line)
}

func (e *entry) debit(role ledger.Role, a money.Amount) {
	e.add(ledger.Line{Role: role, Customer: e.customer, Currency: a.Currency, Amount: a.Value()})
}

func (e *entry) credit(role ledger.Role, a money.Amount) {
	e.add(ledger.Line{Role: role, Customer: e.customer, Currency: a.Currency, Amount: a.Value().Neg()})
}

// move debits one role and credits another.
func (e *entry) move(debit, credit ledger.Role, a money.Amount) {
	e.debit(debit, a)
	e.credit(credit, a)
}

// balance posts to role whatever each currency needs in order to balance.
func (e *entry) balance(role ledger.Role) {
	for _, l := range slices.Clone(e.lines) {
		e.add(ledger.Line{Role: role, Customer: e.customer, Currency: l.Currency, Amount: l.Amount.Neg()})
	}
}

func (e *entry) netted() []ledger.Line {
	lines := slices.DeleteFunc(e.lines, func(l ledger.Line) bool { return l.Amount.IsZero() })
	slices.SortFunc(lines, func(a, b ledger.Line) int {
		return cmp.Or(
			cmp.Compare(b.Amount.Sign(), a.Amount.Sign()),
			a.Currency.Compare(b.Currency),
			cmp.Compare(a.Role, b.Role),
			cmp.Compare(a.Customer.String(), b.Customer.String()),
		)
	})
	return lines
}
