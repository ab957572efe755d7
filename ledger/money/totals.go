package money

import (
	"maps"
	"slices"
	"strings"
)

// Totals is a sum for each currency. The zero Totals is ready to use.
type Totals map[Currency]Decimal

// Add adds an amount, unless it is not stated.
func (t *Totals) Add(a Amount) {
	if a.Stated() {
		t.AddValue(a.Value(), a.Currency)
	}
}

// AddValue adds a number in a currency.
func (t *Totals) AddValue(value Decimal, currency Currency) {
	if *t == nil {
		*t = Totals{}
	}
	(*t)[currency] = (*t)[currency].Add(value)
}

// Currencies lists the currencies in alphabetical order.
func (t Totals) Currencies() []Currency { return slices.SortedFunc(maps.Keys(t), Currency.Compare) }

// String writes "BRL 10.00, USDC 2.50".
func (t Totals) String() string {
	var parts []string
	for _, currency := range t.Currencies() {
		parts = append(parts, New(t[currency], currency).String())
	}
	return strings.Join(parts, ", ")
}
