package match

import (
	"errors"
	"fmt"

	"tieout/ledger"
	"tieout/ledger/journal"
	"tieout/ledger/money"
)

func implied(facts journal.Facts, side string) (journal.Postings, error) {
	postings, err := journal.Implied(facts)
	if err != nil {
		return journal.Postings{}, fmt.Errorf("%w %s", err, side)
	}
	return postings, nil
}

// samePaid reports whether both sides say that a payout was paid, and agree on all
// that they state about it.
func samePaid(truth, booked journal.Facts) bool {
	paid := func(f journal.Facts) bool {
		return f.Type == ledger.OffRamp && (f.State.Paid() || f.State == ledger.Returned)
	}
	fee := booked.Fees[0]
	return paid(truth) && paid(booked) && agree(truth.Source, booked.Source) && agree(truth.Target, booked.Target) &&
		(agree(truth.Fees[0], fee) || truth.Fees[1].Stated() && agree(truth.Fees[1], fee))
}

var nothing = money.New(money.Decimal{}, 0)

func (m *matcher) providerFacts(c pair) journal.Facts {
	p := m.rules.Terms.payment(c.p)
	fees, other := p.Fees()
	_, extra := m.joins.paidTwice[c.place]
	facts := journal.Facts{
		Type: p.Type, State: p.State, Debited: p.Debited, Extra: extra && c.row == nil,
		Source: p.Source, Target: p.Target, Fees: [2]money.Amount{fees.Or(nothing), other},
		Returned: p.Returned, Customer: p.Customer, From: p.From, To: p.To,
		ForCustomers: m.rules.ForCustomers, PartnerFee: m.rules.Terms.restate(c.p.PartnerFee).Or(nothing),
	}
	if c.row != nil {
		facts.Returned = p.Returned.Or(m.rules.Terms.restate(c.row.Returned))
	}
	if c.row != nil && p.Feeless { // nothing contradicts the books' fee
		facts.Fees[0] = m.rules.Terms.restate(c.row.Fee).Or(nothing)
	}
	switch {
	case c.arrived():
		facts.State = ledger.Settled
	case p.State == ledger.Returned && p.Type == ledger.OffRamp && !p.Target.Stated():
		facts.State, facts.Debited = ledger.Failed, true // refunded before it was converted
	}
	return facts
}

var errPendingPayout = errors.New("the books may or may not take a pending payout out of the wallet; set books.payouts_booked to at_request or when_sent")

// booksFacts returns what a row says. Its payment, which may be nil, lends only what is
// no amount: the type, and whose wallets they are.
func (m *matcher) booksFacts(booked *ledger.Row, p *ledger.Payment) (journal.Facts, error) {
	row := m.rules.Terms.row(booked)
	facts := journal.Facts{
		Type: row.Type, State: row.State, Source: row.Source, Target: row.Target, Fees: [2]money.Amount{row.Fee},
		Returned: row.Returned, Customer: row.Customer, ForCustomers: m.rules.ForCustomers,
	}
	if p != nil {
		facts.Type, facts.Customer, facts.From, facts.To = p.Type, p.Customer, p.From, p.To
	}
	if facts.ForCustomers {
		facts.PartnerFee = m.partnerFee(&row, p)
		rebook(&facts, booked, p)
	}
	switch {
	case row.Source.Value().IsNeg() || row.Target.Value().IsNeg() || row.Fee.Value().IsNeg():
		return facts, errors.New("the row has a negative amount; give amounts without a sign")
	case p == nil && row.Type == ledger.Transfer && row.State.Paid():
		return facts, errors.New("the row does not say which way the transfer went")
	case row.State == ledger.Sent && facts.Type == ledger.OnRamp:
		return facts, errors.New(`"sent" does not say whether the books count an on-ramp as arrived`)
	case row.State == ledger.Pending && (facts.Type == ledger.OffRamp || facts.Type == 0):
		if m.rules.PayoutsBooked == "" {
			return facts, errPendingPayout
		}
		facts.Debited = m.rules.PayoutsBooked == AtRequest
	}
	return facts, nil
}

// partnerFee returns the company's own part of a row's fee: what the row states, or what
// follows from its total being nothing or being the provider's.
func (m *matcher) partnerFee(row *ledger.Row, p *ledger.Payment) money.Amount {
	switch {
	case row.PartnerFee.Stated():
		return m.rules.Terms.restate(row.PartnerFee)
	case row.Fee.Stated() && row.Fee.IsZero(), p != nil && p.PartnerFee.IsZero():
		return nothing
	case p != nil && row.Fee.Stated() && agree(new(m.rules.Terms.payment(p)).Side().Fee, row.Fee):
		return m.rules.Terms.restate(p.PartnerFee)
	}
	return money.Amount{}
}

// rebook puts a row's facts under the customer that the row names, if that is the wrong one.
func rebook(facts *journal.Facts, row *ledger.Row, p *ledger.Payment) {
	if p == nil || !elsewhere(p, row) {
		return
	}
	for _, whose := range []*ledger.Name{&facts.Customer, &facts.From, &facts.To} {
		if *whose == p.Customer {
			*whose = row.Customer
		}
	}
}
