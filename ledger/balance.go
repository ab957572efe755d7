package ledger

import (
	"cmp"
	"fmt"
	"sort"
	"strings"

	"tieout/ledger/money"
)

// Holding is one customer's wallet in one currency.
type Holding struct {
	Customer Name           `json:"customer_id"`
	Currency money.Currency `json:"currency"`
}

// Compare orders holdings by currency, then by customer.
func (h Holding) Compare(g Holding) int {
	return cmp.Or(h.Currency.Compare(g.Currency), cmp.Compare(h.Customer.String(), g.Customer.String()))
}

// WalletSubject is the subject for a holding at a month's end.
func WalletSubject(month Month, h Holding) Subject {
	return Subject(fmt.Sprintf("/wallet/%s/%s/%s", month, h.Currency, h.Customer))
}

// Month returns the month of a wallet's subject, and 0 for any other.
func (s Subject) Month() (month Month) {
	if rest, is := strings.CutPrefix(string(s), "/wallet/"); is {
		_ = month.UnmarshalText([]byte(rest[:len(monthLayout)])) // WalletSubject wrote it
	}
	return month
}

// Balance is an amount in, or a change to, a holding.
type Balance struct {
	Holding
	Amount money.Decimal `json:"amount"`
}

// Reading is what the provider said that a customer's wallets held at a moment.
type Reading struct {
	Customer Name
	At       Instant
	Balances money.Totals
}

// Outside is money that entered or left a wallet on the blockchain, in no transaction of the provider's.
type Outside struct {
	ID       string       `json:"id"`
	Customer Name         `json:"customer_id"`
	At       Instant      `json:"at"`
	Amount   money.Amount `json:"amount"` // a withdrawal is negative
	Hash     string       `json:"hash"`
	Booked   Day          `json:"booked_on,omitempty"` // when the books took it in
}

// Rates are the dated values of currencies in one other.
type Rates struct {
	Into       money.Currency
	ByCurrency map[money.Currency][]Rate // oldest first
}

// Rate is what one unit was worth from a day on.
type Rate struct {
	From  Day
	Value money.Decimal
}

// rateLife is for how many days a rate stands if no later one is given.
const rateLife = 31

// On returns the rate that stands for a currency on a day.
func (r *Rates) On(day Day, currency money.Currency) (money.Decimal, error) {
	if currency == r.Into {
		return money.Unit(0), nil
	}
	rates := r.ByCurrency[currency]
	later := sort.Search(len(rates), func(i int) bool { return rates[i].From > day })
	if later == 0 || day-rates[later-1].From > rateLife {
		return money.Decimal{}, fmt.Errorf("the rates have none for %s on %s or in the %d days before. Add one", currency, day, rateLife)
	}
	return rates[later-1].Value, nil
}
