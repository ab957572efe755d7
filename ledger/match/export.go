package match

import (
	"cmp"

	"tieout/ledger"
)

// An export covers only some days, and shows its payments as they stood when it was made.

// uncovered reports whether a row's payment may lie outside the exports. A row is booked
// a little before or after its payment is created, so one near an edge may.
func (m *matcher) uncovered(row *ledger.Row) bool {
	if m.Coverage.Spans == nil {
		return false
	}
	began, margin := cmp.Or(row.Created, row.Updated), m.rules.Timing
	if place, once := m.Register.Find(row.ProviderID); once {
		began, margin = m.Register.Payments[place].Created, 0
	}
	_, inside := m.Coverage.Span(began, margin)
	return !inside
}

// joinable parts the rows that may join from those that name a payment outside the exports.
// Their reference must not join them to another attempt, inside.
func (m *matcher) joinable(rows []*ledger.Row) (joinable, apart []*ledger.Row) {
	if m.Coverage.Spans == nil {
		return rows, nil
	}
	for _, row := range rows {
		if _, known := m.Register.Find(row.ProviderID); !known && row.ProviderID != "" && m.uncovered(row) {
			apart = append(apart, row)
		} else {
			joinable = append(joinable, row)
		}
	}
	return joinable, apart
}

// outside judges a row that is uncovered. With no date, nobody can say whether it is missing.
func (m *matcher) outside(row *ledger.Row) Outcome {
	if _, once := m.Register.Find(row.ProviderID); row.Changed() == 0 && !once {
		m.Tally.Undated++
		return Unchecked
	}
	m.Tally.LatestUncovered = max(m.Tally.LatestUncovered, row.Changed())
	return Uncovered
}

// aheadOfExport reports whether a row's status may come from a change after the export was made.
func (m *matcher) aheadOfExport(p *ledger.Payment, row *ledger.Row, kind ledger.Kind) bool {
	if m.Coverage.Spans == nil || kind != ledger.StatusDiffers || row.State == ledger.Pending {
		return false
	}
	made := p.Updated // at the earliest
	for _, file := range m.Coverage.Files {
		if file.From <= p.Created && p.Created < file.To {
			made = max(made, file.To)
		}
	}
	if row.Changed() > made || row.Updated != 0 {
		return row.Changed() > made
	}
	// With no time to go by, it is ahead if it says what may have come next.
	retried := p.State.Void() && row.ProviderID == "" && made.Sub(p.Updated) < m.rules.StuckAfter
	return p.State == ledger.Pending || p.State.Paid() && row.State == ledger.Returned || retried
}

// awaitExport gives a newer export some days to come. No entry rests on a record that may be old.
func (m *matcher) awaitExport(c pair, findings []*ledger.Finding) Outcome {
	findings[0].Action = "The books may know of a change since the export was made, so no entry is proposed. Export it again, with the days up to now."
	if m.Now.Sub(max(c.row.Changed(), c.p.Updated)) < m.rules.StuckAfter {
		return m.timing(findings...)
	}
	return m.report(findings...)
}
