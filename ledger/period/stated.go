package period

import (
	"maps"
	"slices"

	"tieout/ledger"
	"tieout/ledger/money"
)

// stateBalances puts the balances that the books state in place of those worked out from their
// rows. Where they state only a sum, each customer keeps its own, and the rest is nobody's.
func (c *closing) stateBalances() {
	byCustomer := c.sole != 0 || slices.ContainsFunc(c.in.Balances, func(b ledger.Balance) bool { return b.Customer != 0 })
	var customers []*Wallet
	for _, w := range slices.Collect(maps.Values(c.wallets)) {
		if byCustomer || w.Customer == 0 {
			w.Books, w.Unstated = money.Decimal{}, 0
		} else {
			customers = append(customers, w)
		}
	}
	for _, b := range c.in.Balances {
		w := c.wallet(c.renamed(b.Holding))
		w.Books = w.Books.Add(b.Amount)
	}
	for _, w := range customers {
		rest := c.rest(w)
		rest.Books, rest.Unstated = rest.Books.Sub(w.Books), rest.Unstated+w.Unstated
	}
	if c.Opening.Month == 0 {
		c.shareOut(customers)
		c.workBack()
	}
}

func (c *closing) rest(w *Wallet) *Wallet { return c.wallet(ledger.Holding{Currency: w.Currency}) }

// shareOut handles a sum that holds more than the rows give, with no opening to say whose that is.
// A customer's surplus may be its part, so it is held against the sum, and that wallet is not proved.
func (c *closing) shareOut(customers []*Wallet) {
	for _, w := range slices.DeleteFunc(customers, func(w *Wallet) bool { return !c.rest(w).Unexplained().IsNeg() }) {
		if w.settleUnderWay(); w.Unexplained().IsPos() {
			surplus, rest := w.Unexplained(), c.rest(w)
			w.Books, rest.Books, w.Unopened = w.Books.Add(surplus), rest.Books.Sub(surplus), true
		}
	}
}

// workBack gives each wallet the opening that leads to the books' balance.
func (c *closing) workBack() {
	for _, w := range c.wallets {
		if !c.Carried && w.Customer != 0 && w.Unstated == 0 {
			w.Opening = w.Opening.Add(w.Books).Add(w.Items).Sub(w.Closing())
		}
	}
}
