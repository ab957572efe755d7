package match

import (
	"fmt"

	"tieout/ledger"
	"tieout/ledger/money"
)

// Terms says how the books keep amounts. Both sides are restated in these terms, and
// the comparison is then exact.
type Terms struct {
	Currencies map[money.Currency]money.Currency // the provider's code → the books'
	Decimals   map[money.Currency]uint8          // the zero Currency stands for any other
}

func (t Terms) restate(a money.Amount) money.Amount {
	original := a.Currency
	a = t.Rename(a)
	for _, currency := range [...]money.Currency{original, a.Currency, 0} {
		if decimals, set := t.Decimals[currency]; set {
			return a.Round(decimals)
		}
	}
	return a
}

// Rename puts an amount in the currency that the books carry it as.
func (t Terms) Rename(a money.Amount) money.Amount {
	if renamed, set := t.Currencies[a.Currency]; set {
		a.Currency = renamed
	}
	return a
}

// payment returns p in the books' terms. Fees in one currency are added before rounding.
func (t Terms) payment(p *ledger.Payment) ledger.Payment {
	q := *p
	if len(t.Currencies)+len(t.Decimals) > 0 {
		q.ProviderFee, q.PartnerFee = t.Rename(p.ProviderFee), t.Rename(p.PartnerFee)
		fees, other := q.Fees()
		if own, _ := p.Fees(); t.Rename(own).Currency == fees.Currency {
			fees.Currency = own.Currency // decimals may be set under the provider's code
		}
		q.ProviderFee, q.PartnerFee = t.restate(fees), t.restate(other)
		q.Source, q.Target, q.Returned = t.restate(p.Source), t.restate(p.Target), t.restate(p.Returned)
	}
	return q
}

func (t Terms) row(r *ledger.Row) ledger.Row {
	q := *r
	if len(t.Currencies)+len(t.Decimals) > 0 {
		q.Source, q.Target, q.Fee, q.Returned = t.restate(r.Source), t.restate(r.Target), t.restate(r.Fee), t.restate(r.Returned)
	}
	return q
}

// habits counts the rows that differ only in a way that a setting in Terms would explain.
type habits struct {
	compared int
	rounded  int
	decimals uint8
	renamed  map[[2]money.Currency]int
}

func (h *habits) notice(differences []difference) {
	var rounded bool
	var renamed [2]money.Currency
	for _, d := range differences {
		if !d.provider.Stated() || !d.books.Stated() {
			return
		}
		if !d.provider.Value().Equal(d.books.Value()) {
			decimals := max(2, d.books.Decimals())
			if !d.provider.Round(decimals).Value().Equal(d.books.Value()) {
				return
			}
			rounded, h.decimals = true, max(h.decimals, decimals)
		}
		if d.books.Currency != 0 && d.provider.Currency != d.books.Currency {
			renamed = [2]money.Currency{d.provider.Currency, d.books.Currency}
		}
	}
	if rounded {
		h.rounded++
	}
	if renamed[0] != 0 {
		if h.renamed == nil {
			h.renamed = map[[2]money.Currency]int{}
		}
		h.renamed[renamed]++
	}
}

// common reports whether enough rows share a difference for it to be the books' habit.
// A third will do: many amounts are round, or in another currency, to begin with.
func (h *habits) common(rows int) bool {
	return rows >= min(2, h.compared) && rows > 0 && rows*3 >= h.compared
}

func (h *habits) advice() []string {
	var advice []string
	if h.common(h.rounded) {
		advice = append(advice, fmt.Sprintf("%d of %d rows differ because the books keep %d decimals. If that is intended, set books.decimals: %[3]d.",
			h.rounded, h.compared, h.decimals))
	}
	for pair, rows := range h.renamed {
		if h.common(rows) {
			advice = append(advice, fmt.Sprintf("%d of %d rows differ because the books carry %s as %s. If that is intended, set books.currencies: {%[3]s: %[4]s}.",
				rows, h.compared, pair[0], pair[1]))
		}
	}
	return advice
}
