package period

import (
	"fmt"
	"strings"

	"tieout/ledger"
	"tieout/ledger/match"
	"tieout/ledger/money"
)

// Figures are what is kept of a close, and what a lock seals.
type Figures struct {
	Month        ledger.Month   `json:"month"`
	Verdict      ledger.Verdict `json:"verdict"`
	Ties         bool           `json:"ties"`
	OpenFindings int            `json:"open_findings"`
	Currencies   []Total        `json:"currencies"`
	Inferences   []string       `json:"inferred,omitempty"`
	LockedBy     string         `json:"locked_by,omitempty"`
	LockedAt     ledger.Instant `json:"locked_at,omitempty"`

	Closing  []ledger.Balance `json:"closing"`
	Opening  Opening          `json:"first_opening"`
	Accruals Accruals         `json:"accruals"`
}

// Total is the wallets in one currency.
type Total struct {
	Currency    money.Currency `json:"currency"`
	Opening     money.Decimal  `json:"opening"`
	Closing     money.Decimal  `json:"closing"`
	Books       money.Decimal  `json:"books"`
	Items       money.Decimal  `json:"reconciling_items"`
	Unproved    money.Decimal  `json:"unproved"` // books and items of the wallets that are unavailable
	Provider    money.Decimal  `json:"provider"`
	Shortfalls  money.Decimal  `json:"shortfalls"`
	Surpluses   money.Decimal  `json:"surpluses"`
	Unavailable int            `json:"wallets_unavailable"`

	Moved [Flows]money.Decimal `json:"-"`
}

// Figures sums the pack up. It ties only where nothing is unexplained or unavailable.
func (p *Pack) Figures() *Figures {
	f := &Figures{Month: p.Month, Ties: true, Opening: p.Opening, Accruals: p.Accruals, Currencies: []Total{}}
	for _, w := range p.Wallets { // in the order of their currencies
		if len(f.Currencies) == 0 || f.Currencies[len(f.Currencies)-1].Currency != w.Currency {
			f.Currencies = append(f.Currencies, Total{Currency: w.Currency})
		}
		f.Currencies[len(f.Currencies)-1].add(w)
		f.Closing = append(f.Closing, ledger.Balance{Holding: w.Holding, Amount: w.Closing()})
		f.Ties = f.Ties && w.Available() && w.Unexplained().IsZero()
	}
	return f
}

func (t *Total) add(w *Wallet) {
	t.Opening, t.Closing, t.Books, t.Items = t.Opening.Add(w.Opening), t.Closing.Add(w.Closing()), t.Books.Add(w.Books), t.Items.Add(w.Items)
	for flow, moved := range w.Moved {
		t.Moved[flow] = t.Moved[flow].Add(moved)
	}
	if !w.Available() {
		t.Unproved, t.Unavailable = t.Unproved.Add(w.Books).Add(w.Items), t.Unavailable+1
		return
	}
	if t.Provider = t.Provider.Add(w.Provider()); w.Unexplained().IsNeg() {
		t.Shortfalls = t.Shortfalls.Add(w.Unexplained())
	} else {
		t.Surpluses = t.Surpluses.Add(w.Unexplained())
	}
}

// Obstacles says why a month cannot be locked. The findings are the open ones that the
// pack covers, and the corrections all that are not yet posted.
func (p *Pack) Obstacles(run ledger.Run, rules *match.Rules, findings []*ledger.Finding, corrections []*ledger.Correction) (obstacles []string) {
	var waiting, bare []string
	for _, c := range corrections {
		if c.Date <= p.Month.Last() {
			waiting = append(waiting, string(c.ID))
		}
	}
	for _, f := range findings {
		if len(f.Notes) == 0 || !f.Notes[len(f.Notes)-1].Covers(f) {
			bare = append(bare, string(f.ID))
		}
	}
	some := func(ids []string) string {
		if len(ids) > 3 {
			return fmt.Sprintf("%s and %d more", strings.Join(ids[:3], ", "), len(ids)-3)
		}
		return strings.Join(ids, ", ")
	}
	for _, o := range []struct {
		stands bool
		text   string
	}{
		{p.CutOff < (p.Month + 1).First().Start(rules.Zone), "The month has not ended."},
		{run.Verdict == ledger.Incomplete, "Not everything could be read."},
		{rules.Since > p.Start, "Not all of the month was compared. Set since to " + p.Month.First().String() + " or earlier."},
		{run.StatusesOnly || p.paidRows > 0 && p.pricedRows == 0, "The books give no amounts."},
		{len(waiting) > 0, "Corrections are not yet posted or rejected: " + some(waiting) + "."},
		{len(bare) > 0, "Findings are open that nobody has accepted, or carried forward with a note since they last changed: " + some(bare) + "."},
	} {
		if o.stands {
			obstacles = append(obstacles, o.text)
		}
	}
	return obstacles
}
