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
	var difference Postings
	for m := range difference {
		var e entry
		for _, l := range p[m] {
			e.add(l)
		}
		for _, l := range q[m] {
			l.Amount = l.Amount.Neg()
			e.add(l)
		}
		difference[m] = e.netted()
	}
	return difference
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
