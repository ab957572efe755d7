package match

import (
	"cmp"
	"errors"
	"fmt"

	"tieout/ledger"
	"tieout/ledger/journal"
	"tieout/ledger/money"
)

// correct drafts the entries that take the books from a row, or from nothing, to what
// the provider says, and ends the finding's advice accordingly.
func (m *matcher) correct(f *ledger.Finding, c pair) {
	if c.row == nil && m.nameless.rows {
		advise(f, 0, errors.New("an unreadable row may be its booking"))
		return
	}
	difference, err := m.subtract(c)
	advise(f, m.draft(f.About, f, difference, dates(c)), err)
}

// routine drafts the entry for what has become known about a payout whose row is right as
// far as it goes: that it arrived, or what came back.
func (m *matcher) routine(c pair) {
	arrived := c.row.State == ledger.Sent && c.arrived()
	if refunded := c.p.Undone() && c.p.Returned.Stated() && !c.row.Returned.Stated(); !arrived && !refunded {
		return
	}
	if difference, err := m.subtract(c); err == nil {
		m.draft(m.about(c.p, c.row), nil, difference, dates(c))
	}
}

// reverse drafts the entries that take a row out of the books. Its payment, if it ever
// had one, says whose wallet it was.
func (m *matcher) reverse(f *ledger.Finding, row *ledger.Row, p *ledger.Payment) {
	if p == nil && row.ProviderID == "" && m.nameless.payments {
		advise(f, 0, errors.New("an unreadable record at the provider may be its payment"))
		return
	}
	if p == nil && row.ProviderID == "" && !m.complete {
		advise(f, 0, errors.New("its payment may be under a customer that could not be read"))
		return
	}
	var booked journal.Postings
	facts, err := m.booksFacts(row, p)
	if err == nil {
		booked, err = implied(facts, "in the books")
	}
	at := cmp.Or(row.Created, row.Updated) // else the day it was found
	advise(f, m.draft(f.About, f, journal.Postings{}.Minus(booked), [...]ledger.Instant{at, at, at}), err)
}

// subtract returns postings(provider) − postings(books).
func (m *matcher) subtract(c pair) (journal.Postings, error) {
	truth := m.providerFacts(c)
	want, err := implied(truth, "at the provider")
	if err != nil || c.row == nil {
		return want, err
	}
	booked, err := m.booksFacts(c.row, c.p)
	if err != nil {
		return journal.Postings{}, err
	}
	if samePaid(truth, booked) {
		// That movement cancels out, so what the row leaves unsaid about it is in no entry.
		booked.Source, booked.Fees = truth.Source, truth.Fees
	}
	have, err := implied(booked, "in the books")
	if err != nil {
		return have, err
	}
	if truth.State == ledger.Sent && booked.State == ledger.Settled {
		have[ledger.MovementCredited] = nil // still in transit: the close accrues it
	}
	return want.Minus(have), nil
}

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

func (m *matcher) providerFacts(c pair) journal.Facts {
	p := m.rules.Terms.payment(c.p)
	fees, other := p.Fees()
	_, extra := m.joins.paidTwice[c.place]
	facts := journal.Facts{
		Type: p.Type, State: p.State, Debited: p.Debited, Extra: extra && c.row == nil,
		Source: p.Source, Target: p.Target, Fees: [2]money.Amount{fees.Or(money.New(money.Decimal{}, 0)), other},
		Returned: p.Returned, Customer: p.Customer, From: p.From, To: p.To,
	}
	if c.row != nil {
		facts.Returned = p.Returned.Or(m.rules.Terms.restate(c.row.Returned))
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
		Returned: row.Returned, Customer: row.Customer,
	}
	if p != nil {
		facts.Type, facts.Customer, facts.From, facts.To = p.Type, p.Customer, p.From, p.To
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

// dates returns when each of a payment's movements happened, or was undone.
func dates(c pair) [ledger.Movements]ledger.Instant {
	p := c.p
	paid := p.Updated
	if p.State.Paid() || p.State == ledger.Returned && p.Type == ledger.OffRamp {
		paid = cmp.Or(p.PaidAt, p.Created)
	}
	ended := cmp.Or(c.credit.At, p.Updated)
	return [...]ledger.Instant{paid, ended, ended}
}

// draft adds a correction for each movement that differs, and returns how many.
func (m *matcher) draft(about ledger.About, f *ledger.Finding, difference journal.Postings, at [ledger.Movements]ledger.Instant) (drafted int) {
	for movement, lines := range difference {
		if !m.rules.Chart.Code(lines) {
			continue
		}
		c := &ledger.Correction{Status: ledger.Proposed, About: about, Movement: ledger.Movement(movement), Lines: lines}
		c.Memo = fmt.Sprintf("%s: payout %s", about.Label(), c.Movement)
		if f != nil {
			c.Finding, c.Memo = f.ID, fmt.Sprintf("%s: %s (%s)", about.Label(), f.Kind, c.Movement)
		}
		if at[movement] != 0 {
			c.Date = at[movement].Day(m.rules.Zone)
		}
		m.Corrections = append(m.Corrections, c)
		drafted++
	}
	return drafted
}

func advise(f *ledger.Finding, drafted int, err error) {
	switch {
	case err != nil:
		f.Action += " No entry is proposed: " + err.Error() + "."
	case drafted == 0:
		f.Action += " No entry is needed."
	case drafted == 1:
		f.Action += " One correction is proposed."
	default:
		f.Action += fmt.Sprintf(" %d corrections are proposed.", drafted)
	}
}
