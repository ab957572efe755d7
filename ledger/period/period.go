// Package period closes a month. It places every movement in time, proves each wallet's
// balance in the books against the provider's, and lists what stands between the two.
// It does no I/O.
package period

import (
	"cmp"
	"slices"

	"tieout/ledger"
	"tieout/ledger/match"
)

// Input is all that a close rests on.
type Input struct {
	Month ledger.Month
	Now   ledger.Instant
	Rules *match.Rules
	Terms Terms

	Providers []Provider
	Readings  map[ledger.Name]ledger.Reading // the one nearest to the cut-off, by customer
	Outside   []ledger.Outside
	Standing  []*ledger.Finding // on wallets, from earlier closes
	Balances  []ledger.Balance  // as the books state them; nil where they are to be worked out
	Ledger    *ledger.Ledger    // nil where only the rows are known
	Opening   Opening
	// Previous is the month before, if it is locked. Sealed is then what each payment and
	// outside movement had done to the wallets by its end.
	Previous *Figures
	Sealed   map[string][]ledger.Balance
	Sealing  bool // note what would have to be added to Sealed
}

// Provider is one provider's part.
type Provider struct {
	Name      ledger.Name
	Result    *match.Result
	Customers []ledger.List
	// Pooled says that it shows no wallets, so that all its payments are taken to move one, named after it.
	Pooled  bool
	Earlier map[string][]*ledger.Payment // by id, for the payments that straddle a moment of the close
	Hashes  map[int]string               // by place
}

// Opening is the books' balances at the start of a month. Without it, all history counts.
type Opening struct {
	Month    ledger.Month     `json:"month,omitempty"`
	Balances []ledger.Balance `json:"balances,omitempty"`
}

// Start returns the month's first moment.
func (in *Input) Start() ledger.Instant { return in.Month.First().Start(in.Rules.Zone) }

// CutOff returns the first moment that is not in the month, or now if that is yet to come.
func (in *Input) CutOff() ledger.Instant {
	return min((in.Month + 1).First().Start(in.Rules.Zone), in.Now)
}

func (in *Input) opened() ledger.Instant {
	if in.Opening.Month == 0 {
		return 0
	}
	return in.Opening.Month.First().Start(in.Rules.Zone)
}

// Straddles reports whether a payment changed after a moment that the close looks at, and
// began before it, so that its earlier versions are needed.
func (in *Input) Straddles() func(*ledger.Payment) bool {
	start, cutOff, opened := in.Start(), in.CutOff(), in.opened()
	return func(p *ledger.Payment) bool {
		return slices.ContainsFunc([]ledger.Instant{start, cutOff, opened, in.Readings[p.Customer].At, in.Readings[p.To].At},
			func(t ledger.Instant) bool { return p.Created < t && t <= p.Updated })
	}
}

// Pack is a month, closed.
type Pack struct {
	Month         ledger.Month
	Start, CutOff ledger.Instant
	Opening       Opening
	Carried       bool // it opens with a locked month's closing
	Stated        bool // the books gave their balances

	Wallets      []*Wallet
	Items        []*Item
	Transactions []*Transaction // oldest first
	InTransit    []*ledger.Payout
	Straddlers   []*Straddler
	Fees         Fees
	Accruals     Accruals
	Findings     []*ledger.Finding       // on wallets
	Inferred     int                     // cut-off items whose state was not observed
	Unaccrued    int                     // pending payouts that the books may or may not have taken out of the wallet
	Loose        []ledger.BookedLine     // on the wallets, and of no row, correction or outside movement
	Earlier      map[ledger.Subject]bool // the corrected or differing payments that began before the month
	Changes      []Change                // since the last locked month

	later map[ledger.Subject]bool
	// The month's rows that say that money moved, and those of them that say how much.
	paidRows, pricedRows int
}

// Change is what a payment or an outside movement did to a wallet.
type Change struct {
	Key string
	ledger.Balance
}

// Covers reports whether a subject is the month's concern, or an earlier month's.
func (p *Pack) Covers(subject ledger.Subject) bool {
	return !p.later[subject] && subject.Month() <= p.Month
}

// closing is a close under way.
type closing struct {
	*Pack
	in        *Input
	opened    ledger.Instant
	customers map[ledger.Name]string // with their names
	sole      ledger.Name            // the customer, if there is only one
	pool      ledger.Name            // the provider that is being placed, if it is pooled
	wallets   map[ledger.Holding]*Wallet
	pooled    map[pool]*Item
	drafted   map[ledger.Subject]bool
	findings  map[ledger.Subject]*ledger.Finding // that explain a difference in a wallet
}

// Close closes a month.
func Close(in *Input) *Pack {
	if in.Previous != nil {
		in.Opening = in.Previous.Opening
	}
	pack := &Pack{Month: in.Month, Start: in.Start(), CutOff: in.CutOff(), Opening: in.Opening, Carried: in.Previous != nil,
		Stated: in.Balances != nil, later: map[ledger.Subject]bool{}, Earlier: map[ledger.Subject]bool{}}
	c := &closing{in: in, Pack: pack, opened: in.opened(), wallets: map[ledger.Holding]*Wallet{}, pooled: map[pool]*Item{}}
	pack.Fees.routes = map[Route]*Corridor{}
	c.listCustomers()
	c.open()
	for _, provider := range in.Providers {
		if c.pool = 0; provider.Pooled {
			c.pool = provider.Name
		}
		c.indexFindings(provider.Result)
		for one := range provider.Result.Cases() {
			if one.Payment != nil {
				one.Earlier = provider.Earlier[one.Payment.ID]
			}
			c.place(one, &provider)
		}
	}
	for _, movement := range in.Outside {
		c.placeOutside(movement)
	}
	if in.Ledger != nil {
		for _, line := range in.Ledger.Loose {
			c.placeLoose(line)
		}
	}
	c.prove()

	slices.SortFunc(pack.Transactions, func(a, b *Transaction) int {
		if a.Payment.Created != b.Payment.Created {
			return cmp.Compare(a.Payment.Created, b.Payment.Created)
		}
		return cmp.Or(cmp.Compare(a.Payment.ID, b.Payment.ID), a.Compare(b.Holding))
	})
	slices.SortFunc(pack.Straddlers, func(a, b *Straddler) int {
		return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.Subject, b.Subject))
	})
	slices.SortFunc(pack.Items, func(a, b *Item) int {
		return cmp.Or(cmp.Compare(a.Class, b.Class), a.Compare(b.Holding), cmp.Compare(a.About.Subject, b.About.Subject))
	})
	slices.SortFunc(pack.InTransit, ledger.DueFirst)
	pack.Fees.sum(pack.Transactions, in)
	return pack
}

func (c *closing) listCustomers() {
	c.customers = map[ledger.Name]string{}
	for _, provider := range c.in.Providers {
		for _, list := range provider.Customers {
			if list.Customer.ID != 0 && !provider.Pooled {
				c.customers[list.Customer.ID], c.sole = list.Customer.Name, list.Customer.ID
			}
		}
	}
	for _, provider := range c.in.Providers {
		if provider.Pooled {
			c.customers[provider.Name], c.sole = "all that this provider holds", provider.Name
		}
	}
	if len(c.customers) != 1 {
		c.sole = 0
	}
}
