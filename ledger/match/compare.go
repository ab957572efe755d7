package match

import (
	"tieout/ledger"
	"tieout/ledger/money"
)

// difference is one amount on which the two sides disagree.
type difference struct {
	name            string
	provider, books money.Amount
}

// compare returns how a payment and its row differ. One cause gives one finding: a status
// hides the amounts, and an amount hides the fee.
func (m *matcher) compare(c pair) []*ledger.Finding {
	p, row := c.p, c.row
	var findings []*ledger.Finding
	if !statesAgree(p, row) {
		findings = append(findings, m.statusDiffers(c))
	} else if f := m.compareMoney(p, row); f != nil {
		findings = append(findings, f)
	}
	m.leftOut(CheckType, row.Type == 0)
	m.leftOut(CheckCustomer, row.Customer == 0 || p.Customer == 0)
	m.leftOut(CheckUpdated, row.Updated == 0)
	if elsewhere(p, row) {
		findings = append(findings, m.customerDiffers(p, row))
	}
	return findings
}

// elsewhere reports whether a row is booked to a customer who has no part in its payment.
func elsewhere(p *ledger.Payment, row *ledger.Row) bool {
	return row.Customer != 0 && p.Customer != 0 && row.Customer != p.Customer && row.Customer != p.From && row.Customer != p.To
}

// mends reports whether an entry makes up for a difference between a payment and its row.
func (m *matcher) mends(f *ledger.Finding) bool {
	return f.Kind != ledger.CustomerDiffers || m.rules.ForCustomers
}

// lingering returns what is still wrong with a payment that the books, with their
// corrections, have right.
func (m *matcher) lingering(c pair) []*ledger.Finding {
	switch p, row := c.p, c.row; {
	case p.Undone() && !p.Returned.Stated() && (row == nil || !row.Returned.Stated()):
		return []*ledger.Finding{m.refundDue(p, row)}
	case p.State == ledger.Pending && m.isStuck(p):
		return []*ledger.Finding{m.stuck(p, row)}
	}
	return nil
}

func statesAgree(p *ledger.Payment, row *ledger.Row) bool {
	undone := row.State.Void() || row.State == ledger.Returned
	switch {
	case p.State.Paid():
		return row.State == ledger.Settled || row.State == ledger.Sent && p.Type != ledger.OnRamp
	case p.State.Void():
		return row.State.Void() || undone && (p.Debited || p.Type != ledger.OffRamp)
	case p.State == ledger.Returned && (p.Type != ledger.OffRamp || !p.Target.Stated()):
		return undone // refunded before any conversion, which is a failure by another name
	default:
		return row.State == p.State
	}
}

func (m *matcher) isStuck(p *ledger.Payment) bool {
	limit := m.rules.StuckAfter
	if p.Rail == ledger.Swift {
		limit = m.rules.SwiftStuckAfter
	}
	return m.Now.Sub(p.Created) > limit
}

// compareMoney compares the amounts of a payment and a row whose states agree.
func (m *matcher) compareMoney(exact *ledger.Payment, booked *ledger.Row) *ledger.Finding {
	if exact.State != ledger.Pending && !exact.MovesMoney() {
		return nil
	}
	p, row := m.rules.Terms.payment(exact), m.rules.Terms.row(booked)
	if m.Books.HasAmounts && row.State.Paid() && !row.Source.Stated() && !row.Target.Stated() {
		return m.noAmounts(exact, booked)
	}

	var amounts, fees []difference
	amounts = m.differs(amounts, CheckSource, "source amount", p.Source, row.Source)
	if p.Target.Stated() && (p.State.Paid() || p.State == ledger.Returned) { // until then it is a quote
		amounts = m.differs(amounts, CheckTarget, "target amount", p.Target, row.Target)
		fees = m.feesDiffer(&p, row.Fee)
	}
	if p.Returned.Stated() && row.Returned.Stated() && !agree(p.Returned, row.Returned) {
		amounts = append(amounts, difference{"returned amount", p.Returned, row.Returned})
	}

	if row.Source.Stated() || row.Target.Stated() {
		m.Tally.habits.compared++
	}
	switch {
	case len(amounts) > 0:
		m.Tally.habits.notice(append(amounts[:len(amounts):len(amounts)], fees...))
		return m.amountDiffers(exact, booked, amounts)
	case len(fees) > 0:
		m.Tally.habits.notice(fees)
		return m.feeDiffers(exact, booked, fees[0])
	}
	m.sumRounding(exact, booked)
	return nil
}

func (m *matcher) differs(differences []difference, check Check, name string, provider, books money.Amount) []difference {
	m.leftOut(check, !books.Stated())
	m.leftOut(CheckCurrency, !books.IsZero() && books.Currency == 0)
	if !agree(provider, books) {
		return append(differences, difference{name, provider, books})
	}
	return differences
}

// agree compares as much of an amount as both sides state.
func agree(provider, books money.Amount) bool {
	if books.Currency != 0 && provider.Currency != 0 && books.Currency != provider.Currency {
		return false
	}
	return !books.Stated() || !provider.Stated() || provider.Value().Equal(books.Value())
}

func (m *matcher) feesDiffer(p *ledger.Payment, booked money.Amount) []difference {
	if m.leftOut(CheckFee, p.Feeless); p.Feeless {
		return nil
	}
	fees, other := p.Fees()
	if other.Stated() { // a row has room for one currency
		m.leftOut(CheckSecondFee, true)
		if other.Currency == booked.Currency {
			fees = other
		}
	}
	if booked.IsZero() {
		booked.Currency = fees.Currency // nothing is nothing in any currency
	}
	if fees.IsZero() {
		fees = money.New(money.Decimal{}, booked.Currency)
	}
	return m.differs(nil, CheckFee, "fee", fees, booked)
}

// sumRounding adds up what books.decimals let through on an agreeing row.
func (m *matcher) sumRounding(p *ledger.Payment, row *ledger.Row) {
	if len(m.rules.Terms.Decimals) == 0 || !p.State.Paid() {
		return
	}
	fees, _ := p.Fees()
	for _, d := range [...]difference{{"", p.Source, row.Source}, {"", p.Target, row.Target}, {"", fees, row.Fee}} {
		gap := d.provider.Value().Sub(d.books.Value())
		if restated := m.rules.Terms.restate(d.provider); d.books.Stated() && !gap.IsZero() && agree(restated, m.rules.Terms.restate(d.books)) {
			m.Tally.Rounding.AddValue(gap, restated.Currency)
		}
	}
}

func (m *matcher) leftOut(check Check, left bool) {
	if left {
		m.Tally.LeftOut[check]++
	}
}
