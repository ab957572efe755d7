package books

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tieout/internal/table"
	"tieout/ledger"
	"tieout/ledger/money"
)

// The columns of the listings that a close reads.
var (
	BalanceHeadings = []Heading{{Name: "currency"}, {Name: "amount"}, {"customer_id", true}, {"date", true}}
	RateHeadings    = []Heading{{Name: "currency"}, {Name: "date"}, {Name: "rate"}}
	outsideHeadings = []Heading{{Name: "customer_id"}, {Name: "date"}, {Name: "currency"}, {Name: "amount"}, {Name: "hash"}, {"booked_on", true}}
)

// balances reads wallet balances. Where they have dates, only those of a month's last day count.
func (s *session) balances(ctx context.Context, l *Listing, month ledger.Month) ([]ledger.Balance, error) {
	var balances []ledger.Balance
	lines := map[ledger.Holding]int{}
	err := s.list(ctx, l, BalanceHeadings, func(r *listed) error {
		amount, day := r.amount("amount"), r.day("date", l.Format.Zone, true)
		h := ledger.Holding{Customer: ledger.NameOf(r.key("customer_id")), Currency: amount.Currency}
		switch {
		case !r.taken(), month != 0 && day != 0 && day != month.Last():
			return r.problem
		case lines[h] != 0:
			return fmt.Errorf("%s gives the same wallet and currency as line %d. Add them up, or take one out", r.Place(), lines[h])
		}
		lines[h], balances = r.Line, append(balances, ledger.Balance{Holding: h, Amount: amount.Value()})
		return nil
	})
	if err == nil && len(balances) == 0 {
		err = fmt.Errorf("%s gives no balance for the close. Where it has dates, it needs the month's last day", l.Setting)
	}
	return balances, err
}

// ReadBalances reads a file of wallet balances.
func ReadBalances(ctx context.Context, l *Listing) ([]ledger.Balance, error) {
	return new(session).balances(ctx, l, 0)
}

// ReadHeld reads, from a file of a provider's dated balances, those of a month's last day.
func ReadHeld(ctx context.Context, l *Listing, month ledger.Month) (held money.Totals, err error) {
	err = new(session).list(ctx, l, []Heading{{Name: "currency"}, {Name: "amount"}, {Name: "date"}}, func(r *listed) error {
		amount, day := r.amount("amount"), r.day("date", l.Format.Zone, false)
		if _, again := held[amount.Currency]; !r.taken() || day != month.Last() {
			return r.problem
		} else if again {
			return fmt.Errorf("%s gives a second balance in %s for %s. Add them up, or take one out", r.Place(), amount.Currency, day)
		}
		held.Add(amount)
		return nil
	})
	return held, err
}

// ReadRates reads a file of what one unit of each currency was worth in another.
func ReadRates(ctx context.Context, l *Listing, into money.Currency) (*ledger.Rates, error) {
	rates := &ledger.Rates{Into: into, ByCurrency: map[money.Currency][]ledger.Rate{}}
	type dated struct {
		money.Currency
		ledger.Day
	}
	given := map[dated]money.Amount{}
	err := new(session).list(ctx, l, RateHeadings, func(r *listed) error {
		rate, day := r.amount("rate"), r.day("date", l.Format.Zone, false)
		switch earlier, again := given[dated{rate.Currency, day}]; {
		case !r.taken():
			return r.problem
		case !rate.Value().IsPos():
			return r.Errorf(r.at["rate"], "is not above 0")
		case again && !earlier.Equal(rate):
			return r.Errorf(r.at["rate"], "is a second rate for %s on %s. Take one out", rate.Currency, day)
		}
		given[dated{rate.Currency, day}] = rate
		rates.ByCurrency[rate.Currency] = append(rates.ByCurrency[rate.Currency], ledger.Rate{From: day, Value: rate.Value()})
		return nil
	})
	for _, list := range rates.ByCurrency {
		slices.SortFunc(list, func(a, b ledger.Rate) int { return cmp.Compare(a.From, b.From) })
	}
	return rates, err
}

// ReadOutside reads a file of movements that were made straight on the blockchain.
func ReadOutside(ctx context.Context, path string, format table.Format) ([]ledger.Outside, error) {
	var movements []ledger.Outside
	lines := map[string]int{}
	l := &Listing{File: path, Format: format}
	err := new(session).list(ctx, l, outsideHeadings, func(r *listed) error {
		o := ledger.Outside{Customer: ledger.NameOf(r.key("customer_id")), At: ledger.At(r.moment("date")), Amount: r.amount("amount"),
			Hash: strings.Clone(r.key("hash")), Booked: r.day("booked_on", format.Zone, true)}
		o.ID = "O-" + ledger.Digest(o.Customer.String(), strings.ToLower(o.Hash), o.Amount.Currency.String())
		switch {
		case !r.taken():
			return r.problem
		case o.Customer == 0 || o.Hash == "":
			return fmt.Errorf("%s needs both a customer_id and a hash", r.Place())
		case lines[o.ID] != 0:
			return fmt.Errorf("%s has the same customer, hash and currency as line %d. Add them up, or take one out", r.Place(), lines[o.ID])
		}
		lines[o.ID], movements = r.Line, append(movements, o)
		return nil
	})
	return movements, err
}
