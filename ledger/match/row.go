package match

import (
	"cmp"

	"tieout/ledger"
)

// extraRow judges a further row for a payment that has one.
func (m *matcher) extraRow(c pair, row *ledger.Row, first Outcome) Outcome {
	switch {
	case first == OutOfScope && row.Changed() < m.rules.Since && m.delivered.rows[row.ID] == nil:
		return OutOfScope
	case row.Unreadable():
		return m.report(m.unreadableRow(c.p, row))
	case row.State.Void():
		return m.void(row, c.p)
	case !c.p.Present(), m.mayHaveAnother(row, cmp.Or(row.Customer, c.p.Customer)):
		return Unchecked
	case row.ProviderID == "" && row.Changed() != 0 && m.uncovered(row):
		return m.outside(row)
	}
	finding := m.conflict(c.p, row)
	if finding != nil {
		return m.report(m.onRow(finding, row))
	}
	return m.takeOut(m.bookedTwice(c.p, row, c.row), row, c.p)
}

// takeOut judges a row that should not be in the books.
func (m *matcher) takeOut(finding *ledger.Finding, row *ledger.Row, p *ledger.Payment) Outcome {
	g := m.rowGap(row, p)
	switch {
	case g.mended():
		return Corrected
	case m.freshRow(row):
		return m.timing(finding)
	}
	m.correct(finding, g)
	return m.report(finding)
}

// void judges a row that says that no money moved, and that no payment contradicts.
func (m *matcher) void(row *ledger.Row, p *ledger.Payment) Outcome {
	if m.plain(nil, row) {
		return NoMoney
	}
	return m.unless(NoMoney, m.mend(m.rowGap(row, p)))
}

// orphan judges a row that has no payment.
func (m *matcher) orphan(row *ledger.Row) Outcome {
	var once *ledger.Payment // as it was when the provider last listed it
	if place, found := m.Register.Find(row.ProviderID); found {
		once = m.Register.Payments[place]
	}
	switch {
	case !m.rowInScope(row):
		return OutOfScope
	case row.Unreadable():
		return m.report(m.unreadableRow(nil, row))
	case row.State.Void():
		return m.void(row, once)
	case !m.covered(row.Customer), row.ProviderID == "" && (m.blindSpot.inScope || m.blindSpot.before):
		return Unchecked
	case row.ProviderID == "" && !m.complete && m.delivered.rows[row.ID] != nil:
		return Unchecked // no entry can be worked out for it now, so it would look uncorrected
	case m.uncovered(row):
		return m.outside(row)
	}

	if row.ProviderID != "" && m.Answers[row.ProviderID] != NoSuchPayment {
		m.reread(row.ProviderID)
		return Unchecked
	}
	m.Resweep = m.Resweep || m.Coverage.Resumed && row.ProviderID == "" && row.Changed() == 0
	return m.takeOut(m.missingAtProvider(row, once), row, once)
}

// alone accounts for a row that is no payment's own.
func (m *matcher) alone(row *ledger.Row, beside *ledger.Payment, outcome Outcome) {
	if m.account(row, outcome); m.Closing {
		m.lone = append(m.lone, &Case{Row: row, Outcome: outcome, m: m, beside: beside})
	}
}

// account records what became of a row.
func (m *matcher) account(row *ledger.Row, outcome Outcome) {
	m.Tally.Books.add(outcome, row.Source)
	if outcome == Unchecked || outcome == InTiming || outcome == Uncovered {
		m.Undecided[ledger.RowSubject(m.Register.Provider, row.ID)] = true
	}
}

// mayHaveAnother reports whether a row that has only a reference to go by may belong to
// a payment that was not read, such as the retry of the one that it joined.
func (m *matcher) mayHaveAnother(row *ledger.Row, customer ledger.Name) bool {
	return row.ProviderID == "" && (m.blindSpot.inScope || !m.covered(customer))
}

// freshRow reports whether a row changed too recently to be judged. Without an id there
// is no asking the provider again, so the race runs from the start of the sweep.
func (m *matcher) freshRow(row *ledger.Row) bool {
	if row.ProviderID == "" {
		return m.fresh(row.Changed(), m.Coverage.Started)
	}
	return m.fresh(row.Changed(), m.Now)
}
