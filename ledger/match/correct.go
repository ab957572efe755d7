package match

import (
	"cmp"
	"fmt"
	"slices"

	"tieout/ledger"
	"tieout/ledger/journal"
)

// correct drafts all of a gap's entries under a finding, and ends its advice accordingly.
func (m *matcher) correct(f *ledger.Finding, g *gap) {
	drafted := 0
	for movement := range ledger.Movements {
		drafted += m.draft(g, movement, f)
	}
	g.advise(f, drafted)
}

// mended reports whether posted corrections have made up for what the row gets wrong. All
// that may be left is what has become known since: that a payout arrived, or what came back.
func (g *gap) mended() bool {
	if g.err != nil || len(g.delivered) == 0 || slices.ContainsFunc(g.delivered, func(c *ledger.Correction) bool { return c.Status != ledger.Posted && c.Finding != "" }) {
		return false
	}
	paid, credited, returned := ledger.MovementPaid, ledger.MovementCredited, ledger.MovementReturned
	refunded := g.p != nil && (g.p.State.Void() && g.p.Debited || g.counted[returned] != nil && !g.caughtUp(returned))
	return g.net[paid] == nil && (g.net[credited] == nil || g.arrived() && !g.caughtUp(credited)) && (g.net[returned] == nil || refunded)
}

// caughtUp reports whether the books have since done by themselves what a correction did.
func (g *gap) caughtUp(movement ledger.Movement) bool {
	counted := g.counted[movement]
	return len(counted) > 0 && (len(g.gross[movement]) == 0 || counted[len(counted)-1].Basis.Books != g.basis.Books)
}

// routine drafts what is left of a mended gap.
func (m *matcher) routine(g *gap) {
	for movement := range ledger.Movements {
		m.draft(g, movement, nil)
	}
}

// news reports whether a row that agrees lacks only what has become known since it was written.
func (c pair) news() (arrived, refunded bool) {
	if c.p == nil || c.row == nil {
		return false, false
	}
	return c.row.State == ledger.Sent && c.arrived(), c.p.Undone() && c.p.Returned.Stated() && !c.row.Returned.Stated()
}

// mend drafts the entries for a gap whose row is right as far as it goes, or that has no row
// and needs none. It returns the finding, if there is more to them than routine.
func (m *matcher) mend(g *gap) []*ledger.Finding {
	arrived, refunded := g.news()
	if g.filing != nil { // whatever the row says, the credit is news if the ledger has nothing of it
		credited := ledger.MovementCredited
		arrived = g.arrived() && len(g.filing.Postings[credited]) == 0 && len(g.counted[credited]) == 0
	}
	var f *ledger.Finding
	var wrong []ledger.Movement
	for movement := range ledger.Movements {
		switch {
		case g.net[movement] == nil:
		case g.caughtUp(movement):
			f, wrong = m.reversalDue(g, movement), append(wrong, movement)
		case arrived && movement == ledger.MovementCredited, refunded && (g.filing == nil || movement == ledger.MovementReturned):
			m.draft(g, movement, nil)
		case g.counted[movement] != nil, g.filing != nil && (g.p == nil || g.p.State != ledger.Pending):
			f, wrong = cmp.Or(f, m.postingDiffers(g, movement)), append(wrong, movement)
		}
	}
	if f == nil && g.err != nil && (len(slices.Concat(g.counted[:]...)) > 0 || g.filing != nil && len(g.delivered) > 0) {
		f = m.cannotTell(g)
	}
	if f == nil {
		return nil
	}
	drafted := 0
	for _, movement := range wrong {
		drafted += m.draft(g, movement, f)
	}
	g.advise(f, drafted)
	return []*ledger.Finding{f}
}

// draft adds the correction for a movement, if there is one, and returns how many. While
// one may or may not be in the ledger, nothing else can be worked out for its movement.
func (m *matcher) draft(g *gap, movement ledger.Movement, f *ledger.Finding) int {
	c := &ledger.Correction{About: g.about, Movement: movement, Lines: g.net[movement], Basis: g.basis}
	for _, earlier := range g.delivered {
		switch {
		case earlier.Movement != movement:
		case earlier.Status != ledger.Posted:
			return 0
		case earlier.Subject == c.Subject:
			c.Sequence++
		}
	}
	if c.Lines == nil {
		return 0
	}
	c.Status, c.Memo = ledger.Proposed, fmt.Sprintf("%s: payout %s", c.Label(), movement)
	if claim := g.credit.Basis; claim != nil && claim.By != "" && movement != ledger.MovementPaid {
		c.Basis.Witnesses = append(slices.Clip(c.Basis.Witnesses), claim.By)
	}
	if at := g.dates[movement]; at != 0 {
		c.Date = at.Day(m.rules.Zone)
	}
	if f != nil {
		c.Finding, c.Memo = f.ID, fmt.Sprintf("%s: %s (%s)", c.Label(), f.Kind, movement)
	}
	if f != nil && g.caughtUp(movement) && (f.Kind == ledger.ReversalDue || len(g.gross[movement]) == 0) {
		c.Date, c.Basis.Reverses, c.Basis.Valued = 0, g.reversible(movement), g.counted[movement][len(g.counted[movement])-1].Date
	}
	m.Corrections = append(m.Corrections, c)
	return 1
}

// reversible returns the corrections of a movement that count, less those that cancel one another.
func (g *gap) reversible(movement ledger.Movement) (ids []ledger.CorrectionID) {
	var sum []ledger.Line
	for _, c := range g.counted[movement] {
		if sum, ids = journal.Sum(sum, c.Lines), append(ids, c.ID); len(sum) == 0 {
			ids = nil
		}
	}
	return ids
}

func (g *gap) advise(f *ledger.Finding, drafted int) {
	underWay := slices.IndexFunc(g.delivered, func(c *ledger.Correction) bool { return c.Status != ledger.Posted })
	switch {
	case underWay >= 0:
		c := g.delivered[underWay]
		f.Action += fmt.Sprintf(" Correction %s has left tieout (%s), and nothing yet says whether it arrived.", c.ID, c.Status)
	case g.err != nil:
		f.Action += " No entry is proposed: " + g.err.Error() + "."
	case drafted == 0 && len(g.delivered) > 0:
		f.Action += " Its correction is posted."
	case drafted == 0:
		f.Action += " No entry is needed."
	case drafted == 1:
		f.Action += " One correction is proposed."
	default:
		f.Action += fmt.Sprintf(" %d corrections are proposed.", drafted)
	}
}
