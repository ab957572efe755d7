package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/currency"

	"tieout/ledger"
	"tieout/ledger/journal"
	"tieout/ledger/money"
)

// Settings say how a general ledger takes entries. It keeps two decimals, and knows no stablecoin.
type Settings struct {
	Carry      map[money.Currency]money.Currency // at par as another currency, or ByRates
	Rates      *ledger.Rates
	Chart      journal.Chart
	TaxRate    string
	Subsidiary string
	DateLayout string // empty for one that cannot be misread
}

// ByRates carries a currency at its rate on the entry's day.
const ByRates money.Currency = 0

// carried is the part of an entry that is carried in one currency.
type carried struct {
	*ledger.Correction
	currency money.Currency
	lines    []carriedLine
}

type carriedLine struct {
	ledger.Line
	value money.Decimal
}

// describe gives the line's exact amount, which the ledger has no other place for.
func (l carriedLine) describe() string {
	if l.Role == ledger.Rounding {
		return "Rounding"
	}
	return strings.TrimSuffix(fmt.Sprintf("%s, customer %s", money.New(l.Amount.Abs(), l.Currency), oneLine(l.Customer.String())), ", customer ")
}

func (s Settings) value(l ledger.Line, day ledger.Day) (money.Amount, error) {
	as, stated := s.Carry[l.Currency]
	if stated && as == ByRates {
		rate, err := s.Rates.On(day, l.Currency)
		return money.New(l.Amount.Mul(rate), s.Rates.Into), err
	}
	as = cmp.Or(as, l.Currency)
	if isNational(as.String()) {
		return money.New(l.Amount, as), nil
	}
	ways := fmt.Sprintf("{%s: rates} with a file under rates", l.Currency)
	if peg := pegOf(l.Currency.String()); peg != "" {
		ways = fmt.Sprintf("{%s: %s} for par, or %s", l.Currency, peg, ways)
	}
	return money.Amount{}, fmt.Errorf("the ledger knows no %s. Say how it is carried: export.carry: %s", as, ways)
}

// isNational reports whether a code is in ISO 4217. The library's list ends in 2017.
func isNational(code string) bool {
	_, err := currency.ParseISO(code)
	return err == nil || slices.Contains([]string{"VES", "VED", "MRU", "SLE", "ZWG", "XCG"}, code)
}

// pegOf returns the currency that a stablecoin is named after, as USDC and PYUSD are, or "".
func pegOf(code string) string {
	for _, peg := range []string{"USD", "EUR", "BRL", "MXN", "COP", "GBP"} {
		if strings.Contains(code, peg) {
			return peg
		}
	}
	return ""
}

// carry turns entries into journals of one currency and two decimals, each of which still balances.
func (s Settings) carry(entries []*ledger.Correction) ([]*carried, error) {
	var journals []*carried
	for _, c := range entries {
		byCurrency := map[money.Currency]*carried{}
		var sums money.Totals
		for _, l := range c.Lines {
			value, err := s.value(l, cmp.Or(c.Basis.Valued, c.Date))
			if err != nil {
				return nil, err
			}
			if value = value.Round(2); value.IsZero() {
				continue
			}
			j := cmp.Or(byCurrency[value.Currency], &carried{Correction: c, currency: value.Currency})
			byCurrency[value.Currency], j.lines = j, append(j.lines, carriedLine{l, value.Value()})
			sums.Add(value)
		}
		for _, in := range sums.Currencies() {
			j := byCurrency[in]
			if !sums[in].IsZero() {
				j.lines = append(j.lines, carriedLine{ledger.Line{Role: ledger.Rounding, Account: s.Chart.Account(ledger.Rounding, in)}, sums[in].Neg()})
			}
			journals = append(journals, j)
		}
	}
	return journals, nil
}
