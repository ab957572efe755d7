package match

import (
	"slices"

	"tieout/ledger"
)

// pair is a payment and its row, which may be nil.
type pair struct {
	place  int
	p      *ledger.Payment
	row    *ledger.Row
	credit ledger.Credit
	agrees bool // in all that the row states
}

// arrived reports whether a payout is known to have been credited in full.
func (c pair) arrived() bool {
	return c.credit.Grade != ledger.NoGrade && !c.credit.Short.Stated() && !c.credit.Disputed
}

// payment judges one payment with all its rows, and accounts for them.
func (m *matcher) payment(place int, p *ledger.Payment) {
	if p.Presence == ledger.Gone {
		m.vanished(p)
		return
	}
	c := pair{place: place, p: p, row: m.joins.rows[place]}
	m.track(&c)
	outcome := m.judge(c)
	m.Bookings[place] = Booking{c.row, outcome}
	if outcome == Unchecked || outcome == InTiming {
		m.Undecided[m.about(p, nil).Subject] = true
	}
	if p.Present() {
		m.Tally.Provider.Read.add(p.Source)
		m.Tally.Provider.add(outcome, p.Source)
	}
	if c.row == nil {
		return
	}
	m.Tally.Joined++
	m.account(c.row, outcome)
	for _, row := range m.joins.extras[place] {
		m.alone(row, p, m.extraRow(c, row, outcome))
	}
}

func (m *matcher) judge(c pair) Outcome {
	p, row := c.p, c.row
	switch {
	case !m.inScope(c):
		return OutOfScope
	case p.Presence == ledger.Remembered:
		// Rows shift between pages, so a payment that no list showed may still exist.
		if m.covered(p.Customer) {
			m.reread(p.ID)
		}
		return Unchecked
	case m.needsMetadata(c.place, p), m.BooksShort && (row == nil && p.MovesMoney() || !m.plain(p, row) && (row == nil || m.Books.Ledger != nil)):
		return Unchecked
	case p.Unreadable():
		if row != nil && row.Unreadable() {
			m.report(m.unreadableRow(p, row))
		}
		return m.report(m.unreadablePayment(p, row))
	case row != nil && row.Unreadable():
		m.report(m.own(c)...)
		return m.report(m.unreadableRow(p, row))
	case p.State == ledger.Unknown:
		return m.report(m.outcomeUnknown(p, row))
	}

	own := m.own(c)
	m.report(own...)
	var outcome Outcome
	if row == nil {
		outcome = m.unbooked(c, own)
	} else {
		outcome = m.booked(c)
	}
	if len(own) > 0 && (outcome == Agreed || outcome == Corrected || outcome == NoMoney) {
		return InFinding
	}
	return outcome
}

// own returns what is wrong with a payment whatever the books say. No race explains these.
func (m *matcher) own(c pair) []*ledger.Finding {
	var findings []*ledger.Finding
	if first, extra := m.joins.paidTwice[c.place]; extra {
		findings = append(findings, m.paidTwice(c.p, c.row, m.Register.Payments[first]))
	}
	if c.p.State == ledger.Sent && (c.credit.Overdue(m.Now) || c.credit.Short.Stated() || c.credit.Disputed) {
		findings = append(findings, m.notCredited(c))
	}
	if expected, wrong := inconsistent(c.p); wrong {
		findings = append(findings, m.receiptInconsistent(c.p, c.row, expected))
	}
	return findings
}

func (m *matcher) unbooked(c pair, own []*ledger.Finding) Outcome {
	p := c.p
	switch {
	case !p.MovesMoney() && m.plain(p, nil):
		return NoMoney
	case !p.MovesMoney():
		return m.unless(NoMoney, m.mend(m.paymentGap(c)))
	case m.named[p.ID] || m.nameless.rows && (m.named[p.Reference] || m.named[p.Source.String()]):
		return InFinding // a link_conflict, or an unreadable row that is probably its own
	}
	g, fresh := m.paymentGap(c), m.fresh(p.Updated, m.Now)
	if twice := slices.IndexFunc(own, func(f *ledger.Finding) bool { return f.Kind == ledger.PaidTwice }); twice >= 0 {
		if !fresh {
			m.correct(own[twice], g)
		}
		return InFinding
	}
	if g.mended() {
		m.routine(g)
		return m.unless(Corrected, m.lingering(c))
	}
	finding := m.missingInBooks(p)
	if fresh {
		return m.timing(finding)
	}
	m.correct(finding, g)
	return m.report(finding)
}

func (m *matcher) booked(c pair) Outcome {
	p, row := c.p, c.row
	if finding := m.conflict(p, row); finding != nil {
		if row.ProviderID != "" && row.ProviderID != p.ID && m.Answers[row.ProviderID] != NoSuchPayment {
			if m.complete {
				m.reread(row.ProviderID)
			}
			return Unchecked
		}
		return m.report(finding)
	}

	findings, outcome, drafted := m.compare(c), Agreed, len(m.Corrections)
	arrived, refunded := c.news()
	if len(findings) == 0 || !m.mends(findings[0]) {
		if c.agrees = true; arrived || refunded || !m.plain(p, row) {
			findings = append(findings, m.mend(m.paymentGap(c))...)
		}
		if findings = append(findings, m.lingering(c)...); len(findings) == 0 && row.Updated != 0 && p.Updated.Sub(row.Updated) >= max(m.Books.Precision, 1) && len(m.delivered.payments[p.ID]) == 0 {
			findings = append(findings, m.updateMissed(p, row))
		}
	} else if g := m.paymentGap(c); g.mended() {
		m.routine(g)
		findings, outcome = append(slices.DeleteFunc(findings, m.mends), m.lingering(c)...), Corrected
	} else {
		m.correct(findings[0], g)
	}

	switch {
	case len(findings) == 0:
		return outcome
	case m.mayHaveAnother(row, p.Customer):
		outcome = Unchecked
	case (m.fresh(p.Updated, m.Now) || m.freshRow(row)) && !slices.ContainsFunc(findings, isReversal):
		outcome = m.timing(findings...)
	case m.aheadOfExport(p, row, findings[0].Kind):
		outcome = m.awaitExport(c, findings)
	case booksAhead(p, row, findings[0].Kind) && p.Presence != ledger.Fetched:
		m.reread(p.ID)
		outcome = Unchecked
	default:
		return m.report(findings...)
	}
	m.Corrections = m.Corrections[:drafted] // none stands without its finding
	return outcome
}

// isReversal reports whether the books count a correction twice. No webhook on its way explains that.
func isReversal(f *ledger.Finding) bool { return f.Kind == ledger.ReversalDue }

// unless reports the findings, or returns an outcome if there are none.
func (m *matcher) unless(outcome Outcome, findings []*ledger.Finding) Outcome {
	if len(findings) == 0 {
		return outcome
	}
	return m.report(findings...)
}

// booksAhead reports whether the row may know of a change that came after the sweep.
func booksAhead(p *ledger.Payment, row *ledger.Row, kind ledger.Kind) bool {
	return row.Updated > p.Updated || kind == ledger.StatusDiffers && row.State != ledger.Pending
}

// conflict returns the finding for a row whose links contradict each other.
func (m *matcher) conflict(p *ledger.Payment, row *ledger.Row) *ledger.Finding {
	if rival, named := m.joins.rivals[row]; named {
		m.named[m.payments[rival].ID] = true
		return m.twoPayments(p, row, m.Register.Payments[rival])
	}
	if row.ProviderID != "" && row.ProviderID != p.ID {
		return m.strayID(p, row)
	}
	if !sameType(p, row) {
		return m.typesDiffer(p, row)
	}
	return nil
}

func (m *matcher) report(findings ...*ledger.Finding) Outcome {
	m.Findings = append(m.Findings, findings...)
	return InFinding
}

func (m *matcher) timing(findings ...*ledger.Finding) Outcome {
	m.Timing = append(m.Timing, findings...)
	return InTiming
}
