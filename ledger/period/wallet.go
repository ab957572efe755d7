package period

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"tieout/ledger"
	"tieout/ledger/money"
)

// Flow is a way in which money enters or leaves a wallet.
type Flow uint8

// The flows, in the order of a roll-forward.
const (
	Restated Flow = iota // what has changed about the time before the month
	OnRamps
	OffRamps
	Transfers
	Returns
	OutsideMovements
	Flows // how many there are
)

// Wallet is one holding's month.
type Wallet struct {
	ledger.Holding
	Name     string
	Stranger bool // the provider lists no such customer
	Pooled   bool // it is all that a provider which shows no wallets holds
	Opening  money.Decimal
	Moved    [Flows]money.Decimal // what leaves is negative

	Books    money.Decimal // at the cut-off
	Unstated int           // rows that do not give the amount that the books' balance needs
	Items    money.Decimal // what is known to stand between the books and the provider

	Unopened bool // the books give only a sum, and no opening says how much of it is this wallet's

	ReadAt  ledger.Instant // 0 where the provider gave no balance
	Read    money.Decimal
	Between money.Decimal // from the reading to the cut-off
	Assumed int           // payments under way at the reading, which it shows to have moved by then

	underWay  []money.Decimal
	illegible bool // a line that may be in it cannot be read
}

// Closing returns the balance that the provider's transactions lead to.
func (w *Wallet) Closing() money.Decimal {
	closing := w.Opening
	for _, moved := range w.Moved {
		closing = closing.Add(moved)
	}
	return closing
}

// Provider returns the provider's balance at the cut-off.
func (w *Wallet) Provider() money.Decimal { return w.Read.Add(w.Between) }

// Available reports whether both balances are known. A sum that the books give for all
// their customers together is held against nothing but the others.
func (w *Wallet) Available() bool {
	return (w.ReadAt != 0 || w.Customer == 0 || w.Mistaken()) && w.Unstated == 0 && !w.illegible && !w.Unopened
}

// Mistaken reports whether nothing is left in a wallet that the provider does not have, as
// when a movement that named the wrong customer has been taken back.
func (w *Wallet) Mistaken() bool {
	paid := slices.ContainsFunc(w.Moved[OnRamps:OutsideMovements], func(d money.Decimal) bool { return !d.IsZero() })
	return w.Stranger && !paid && w.Books.IsZero() && w.Items.IsZero() && w.Closing().IsZero()
}

// Unexplained returns what the provider holds beyond the books and the reconciling items.
func (w *Wallet) Unexplained() money.Decimal {
	if !w.Available() {
		return money.Decimal{}
	}
	return w.Provider().Sub(w.Books).Sub(w.Items)
}

// wallet returns a holding's wallet. What names no customer is the only one's, if there is only one.
func (c *closing) wallet(h ledger.Holding) *Wallet {
	h.Customer = cmp.Or(h.Customer, c.sole)
	w := c.wallets[h]
	if w == nil {
		name, listed := c.customers[h.Customer]
		w = &Wallet{Holding: h, Name: name, Stranger: !listed && h.Customer != 0, ReadAt: c.in.Readings[h.Customer].At}
		w.Pooled = slices.ContainsFunc(c.in.Providers, func(p Provider) bool { return p.Pooled && p.Name == h.Customer })
		c.wallets[h] = w
	}
	return w
}

// renamed returns a holding in the currency that the books carry it as.
func (c *closing) renamed(h ledger.Holding) ledger.Holding {
	h.Currency = c.in.Rules.Terms.Rename(money.Amount{Currency: h.Currency}).Currency
	return h
}

func (c *closing) open() {
	for _, b := range c.Opening.Balances {
		w := c.wallet(c.renamed(b.Holding))
		if w.Books = w.Books.Add(b.Amount); !c.Carried {
			w.Opening = w.Books
		}
	}
	if c.Carried {
		for _, b := range c.in.Previous.Closing {
			c.wallet(b.Holding).Opening = b.Amount
		}
	}
	for customer, reading := range c.in.Readings {
		for currency, amount := range reading.Balances {
			w := c.wallet(c.renamed(ledger.Holding{Customer: customer, Currency: currency}))
			w.Read = w.Read.Add(amount)
		}
	}
}

// prove holds each wallet's books against its reading. A shortfall is never netted against a surplus.
func (c *closing) prove() {
	if c.Stated {
		c.stateBalances()
	}
	for _, h := range slices.SortedFunc(maps.Keys(c.wallets), ledger.Holding.Compare) {
		w := c.wallets[h]
		figures := slices.Concat(w.Moved[:], []money.Decimal{w.Opening, w.Books, w.Items, w.Read, w.Between})
		if w.Unstated == 0 && !w.illegible && !slices.ContainsFunc(figures, func(d money.Decimal) bool { return !d.IsZero() }) {
			continue
		}
		c.Wallets = append(c.Wallets, w)
		if w.settleUnderWay(); !w.Unexplained().IsZero() {
			c.Findings = append(c.Findings, c.difference(w))
		}
	}
}

// maxUnderWay bounds the search in settleUnderWay.
const maxUnderWay = 12

// settleUnderWay decides about the payments that were under way as the wallet was read, and
// so may or may not have moved yet. It takes them as moved only if that is exactly the difference.
func (w *Wallet) settleUnderWay() {
	unexplained := w.Unexplained()
	slices.SortFunc(w.underWay, money.Decimal.Cmp)
	for chosen := uint(1); !unexplained.IsZero() && chosen < 1<<min(len(w.underWay), maxUnderWay); chosen++ {
		var sum money.Decimal
		for i, amount := range w.underWay {
			if chosen>>i&1 == 1 {
				sum = sum.Add(amount)
			}
		}
		if sum.Equal(unexplained) {
			w.Between, w.Assumed = w.Between.Sub(sum), bits.OnesCount(chosen)
			return
		}
	}
}

// difference returns a wallet's finding. One that an earlier month left open stays the same
// finding, with its age, owner and notes, for as long as the difference is the same.
func (c *closing) difference(w *Wallet) *ledger.Finding {
	for _, earlier := range c.in.Standing {
		if month := earlier.Subject.Month(); month != 0 && month <= c.Month && earlier.Customer == w.Customer.String() {
			if f := balanceDiffers(w, month); f.ID == earlier.ID && f.Substance() == earlier.Substance() {
				return f
			}
		}
	}
	return balanceDiffers(w, c.Month)
}

func balanceDiffers(w *Wallet, month ledger.Month) *ledger.Finding {
	whose, unexplained := "customer "+w.Customer.String()+"'s wallet holds", w.Unexplained()
	if w.Customer == 0 {
		whose = "the wallets' payments add up to"
	}
	f := &ledger.Finding{Kind: ledger.BalanceDiffers, Severity: ledger.Severities[ledger.BalanceDiffers], AtStake: money.New(unexplained.Abs(), w.Currency),
		About: ledger.About{Subject: ledger.WalletSubject(month, w.Holding), Reference: fmt.Sprint(w.Currency, " at the end of ", month), Customer: w.Customer.String()}}
	f.ID = ledger.NewFindingID(f.Kind, f.Subject)
	f.Message = fmt.Sprintf("At the end of %s, %s %s %s than the books and their reconciling items explain.", month, whose, f.AtStake,
		map[bool]string{true: "less", false: "more"}[unexplained.IsNeg()])
	f.Action = "Check the opening balance, and look for a refund that nobody has attested. Import a movement made straight on the blockchain with tieout balances import."
	return f
}
