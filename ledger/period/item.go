package period

import (
	"cmp"
	"slices"

	"tieout/ledger"
	"tieout/ledger/match"
	"tieout/ledger/money"
)

// Class is why a reconciling item stands: a kind of finding, or one of those below.
type Class string

// The classes that are not findings.
const (
	Timing       Class = "timing"
	Unchecked    Class = "not checked"
	UnderWay     Class = "payouts under way"
	NotRefunded  Class = "failed payouts"
	OtherPeriod  Class = "booked or corrected in another month"
	NotCorrected Class = "correction not yet posted"
	Rounded      Class = "rounding"
	BeforeScope  Class = "before the scope, with no row"
	NotBooked    Class = "outside movement not in the books"
)

// Item is something that stands between a wallet in the books and at the provider.
type Item struct {
	Class          Class
	ledger.Balance // the provider less the books
	About          ledger.About
	Since          ledger.Instant
	Finding        *ledger.Finding // nil where there is none
	Pooled         int             // how many payments, where they are too many and too alike to list

	unsure bool // of its state at the cut-off, or of what the books made of that
}

type pool struct {
	Class
	ledger.Holding
}

// aside are the kinds of finding that say nothing about why a wallet differs.
var aside = []ledger.Kind{ledger.Stuck, ledger.NotCredited, ledger.ReceiptInconsistent, ledger.UpdateMissed}

func (c *closing) indexFindings(result *match.Result) {
	c.findings, c.drafted = map[ledger.Subject]*ledger.Finding{}, map[ledger.Subject]bool{}
	for _, f := range result.Findings {
		if c.findings[f.Subject] == nil && !slices.Contains(aside, f.Kind) {
			c.findings[f.Subject] = f
		}
	}
	for _, correction := range result.Corrections {
		c.drafted[correction.Subject] = true
	}
}

// classify says why a case differs at the cut-off.
func (c *closing) classify(one *match.Case, then match.Moment) Item {
	item := Item{About: one.About(), Since: one.Began(), Class: OtherPeriod}
	item.Finding = cmp.Or(c.findings[item.About.Subject], c.findings[ledger.RowSubject(ledger.NameOf(item.About.Provider), item.About.BooksID)])
	switch p := then.Payment; {
	case item.Finding != nil:
		item.Class = Class(item.Finding.Kind)
	case one.Outcome == match.InTiming:
		item.Class = Timing
	case one.Outcome == match.Unchecked, one.Outcome == match.Uncovered:
		item.Class = Unchecked
	case one.Outcome == match.OutOfScope:
		item.Class = BeforeScope
	case c.drafted[item.About.Subject]:
		item.Class = NotCorrected
	case p == nil:
	case one.Row == nil && one.Outcome == match.InFinding:
		item.Class = Class(ledger.LinkConflict) // another record's finding names it
	case p.State == ledger.Pending && p.Type == ledger.OffRamp:
		item.Class = UnderWay
	case p.State.Void():
		item.Class = NotRefunded
	case len(c.in.Rules.Terms.Decimals) > 0:
		item.Class = Rounded
	}
	item.unsure = then.Inferred || c.bookingUnknown(one, then)
	return item
}

func (c *closing) addItem(item Item, h ledger.Holding, amount money.Decimal) {
	w := c.wallet(h)
	w.Items, item.Balance = w.Items.Add(amount), ledger.Balance{Holding: h, Amount: amount}
	if item.Class == Rounded && amount.Abs().GreaterThanOrEqual(money.Unit(0)) { // no rounding goes so far
		item.Class = OtherPeriod
	}
	if item.Class == UnderWay && !item.unsure {
		c.Accruals.UnderWay = c.accrue(c.Accruals.UnderWay, ledger.Wallet, ledger.DueFromProvider, h.Customer, money.New(amount, h.Currency))
	}
	if item.Class != Rounded && item.Class != BeforeScope {
		c.Items = append(c.Items, &item)
		return
	}
	pooled := c.pooled[pool{item.Class, h}]
	if pooled == nil {
		pooled = &Item{Class: item.Class, Balance: ledger.Balance{Holding: h}}
		c.pooled[pool{item.Class, h}], c.Items = pooled, append(c.Items, pooled)
	}
	pooled.Amount, pooled.Pooled = pooled.Amount.Add(amount), pooled.Pooled+1
}
