package match

import (
	"slices"
	"time"

	"tieout/ledger"
	"tieout/ledger/transit"
)

// recently is how long a credit or a return stays on the list of those that are news.
const recently = 7 * 24 * time.Hour

// withEvidence returns the payments with what the evidence adds: a payout that the bank
// sent back is returned whatever the provider says, and a person may know what came back.
func (m *matcher) withEvidence() []*ledger.Payment {
	payments := m.Register.Payments
	if len(m.Evidence) > 0 {
		payments = slices.Clone(payments)
	}
	for place, p := range payments {
		if len(m.Evidence) == 0 || p.Type != ledger.OffRamp || p.State != ledger.Sent && !p.Undone() {
			continue
		}
		claims := m.Evidence[ledger.PaymentSubject(m.Register.Provider, p.ID)]
		if len(claims) == 0 {
			continue
		}
		credit := m.rules.Rails.Credit(p, claims, m.Now)
		if m.credits[place] = credit; credit.Returned {
			known := *p
			if known.Returned = p.Returned.Or(transit.Refund(credit)); p.State == ledger.Sent {
				known.State = ledger.Returned
			}
			payments[place] = &known
		}
	}
	return payments
}

// credit returns where a payment stands, if it is a payout that was sent or has evidence.
func (m *matcher) credit(place int) (credit ledger.Credit, payout bool) {
	credit, evidenced := m.credits[place]
	if p := m.payments[place]; !evidenced && p.Type == ledger.OffRamp && (p.State == ledger.Sent || p.State == ledger.Returned) {
		return m.rules.Rails.Credit(p, nil, m.Now), true
	}
	return credit, evidenced
}

// track works out where a payout stands, and lists it if it is in transit or is news.
func (m *matcher) track(c *pair) {
	credit, payout := m.credit(c.place)
	if c.credit = credit; !payout || !c.p.Target.Stated() || c.p.State.Void() || !m.inScope(*c) {
		return
	}
	if credit.Grade != ledger.NoGrade {
		m.Tally.credit(credit.Grade, c.p.Target)
	}
	list := &m.Ended
	if credit.InTransit() {
		list = &m.InTransit
	} else if !credit.Short.Stated() && m.Now.Sub(credit.At) > recently {
		return
	}
	*list = append(*list, c.p.Payout(m.about(c.p, c.row), credit))
}
