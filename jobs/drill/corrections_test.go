package drill

import (
	"fmt"
	"maps"
	"slices"

	"tieout/ledger"
)

// checkCorrections checks that the books, with what is posted and what is proposed, come to the truth.
func (a *auditor) checkCorrections(outstanding []*ledger.Correction, truth map[string]*due) {
	var entries []ledger.CorrectionJSON
	posted := a.company.byRecord(a.ledger.posted())
	for _, c := range outstanding {
		entry, record := c.JSON(), a.company.record(c.About)
		entries = append(entries, entry)
		a.checkEntry(entry)
		d := truth[record]
		switch {
		case d == nil:
			a.failf("a false correction: %v", entry)
		case c.Finding == ledger.NewFindingID(ledger.ReversalDue, c.Subject) && entry.Reverses == nil:
			a.failf("promise 5: a reversal does not say what it reverses: %v", entry)
		case entry.Reverses == nil && c.Movement != ledger.MovementCredited && !slices.Contains(d.days, c.Date.String()):
			a.failf("a correction is dated on none of %v: %v", d.days, entry)
		}
		for _, id := range entry.Reverses {
			if !slices.ContainsFunc(posted[record], func(e ledger.CorrectionJSON) bool { return e.ID == id }) {
				a.failf("promise 5: %s reverses %s, which was not posted for %s", c.ID, id, record)
			}
		}
	}

	proposed := a.company.byRecord(entries)
	for _, record := range slices.Sorted(maps.Keys(truth)) {
		left := truth[record].gap.less(sum(proposed[record]...))
		if truth[record].mayBeInTransit {
			left = left.arrived()
		}
		if len(left) > 0 {
			a.failf("%s would be off by %v\nposted: %v\nproposed: %v", record, left, posted[record], proposed[record])
		}
	}
}

// checkEntry checks that a correction balances, and says what it said when it was first seen.
func (a *auditor) checkEntry(entry ledger.CorrectionJSON) {
	byCurrency := balances{}
	for at, amount := range sum(entry) {
		byCurrency.add(account{currency: at.currency}, amount)
	}
	if len(byCurrency) > 0 || len(sum(entry)) == 0 {
		a.failf("promise 5: a correction is empty or out of balance: %v", entry)
	}
	content := fmt.Sprint(a.company.record(entry.About), entry.Date, sum(entry))
	if earlier, seen := a.contents[entry.ID]; seen && earlier != content {
		a.failf("promise 5: %s was %s, and is now %s", entry.ID, earlier, content)
	}
	a.contents[entry.ID] = content
}

// checkLedger checks that the ledger has each approved correction once, and no other.
func (a *auditor) checkLedger() {
	waiting := maps.Clone(a.approved)
	for _, entry := range a.ledger.posted() {
		if !waiting[entry.ID] {
			a.failf("promise 5: %s was posted twice, or without approval", entry.ID)
		}
		delete(waiting, entry.ID)
		a.checkEntry(entry)
	}
	if len(waiting) > 0 {
		a.failf("promise 4: approved and never posted: %v", slices.Sorted(maps.Keys(waiting)))
	}
}
