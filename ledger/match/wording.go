package match

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tieout/ledger"
	"tieout/ledger/money"
)

// The words of each finding. They hold nothing that changes with the day, such as an
// age, so that a finding whose facts stand is the same finding.

func (m *matcher) about(p *ledger.Payment, row *ledger.Row) ledger.About {
	var booked ledger.About
	if row != nil {
		booked = ledger.About{Subject: ledger.RowSubject(m.Register.Provider, row.ID), Provider: m.Register.Provider.String(),
			Reference: row.Reference, ProviderID: row.ProviderID, BooksID: row.ID, Customer: row.Customer.String()}
	}
	if p == nil {
		return booked
	}
	a := p.About(m.Register.Provider)
	a.Reference, a.BooksID, a.Customer = cmp.Or(a.Reference, booked.Reference), booked.BooksID, cmp.Or(a.Customer, booked.Customer)
	return a
}

func (m *matcher) finding(kind ledger.Kind, p *ledger.Payment, row *ledger.Row, message, action string) *ledger.Finding {
	f := &ledger.Finding{Kind: kind, Severity: ledger.Severities[kind], About: m.about(p, row), Message: message, Action: action}
	f.ID = ledger.NewFindingID(kind, f.Subject)
	if row != nil {
		f.InBooks, f.AtStake = row.Side(), row.Source.Or(row.Target)
	}
	if p != nil {
		f.AtProvider, f.AtStake = p.Side(), p.Source.Or(f.AtStake).Or(p.Target)
	}
	return f
}

// onRow makes the row the subject of a finding that also shows a payment.
func (m *matcher) onRow(f *ledger.Finding, row *ledger.Row) *ledger.Finding {
	f.Subject = ledger.RowSubject(m.Register.Provider, row.ID)
	f.ID = ledger.NewFindingID(f.Kind, f.Subject)
	return f
}

var nouns = map[ledger.Type]string{0: "payment", ledger.OnRamp: "on-ramp", ledger.OffRamp: "payout", ledger.Transfer: "transfer"}

// describe writes "payout of USDC 5,000.00".
func describe(kind ledger.Type, amount money.Amount) string {
	if !amount.Stated() {
		return nouns[kind]
	}
	return nouns[kind] + " of " + amount.String()
}

func (m *matcher) day(at ledger.Instant) string { return at.Day(m.rules.Zone).String() }

func (m *matcher) missingInBooks(p *ledger.Payment) *ledger.Finding {
	message := fmt.Sprintf("The provider has this %s as %s, and the books have no row for it.", describe(p.Type, p.Source), p.State)
	if id := m.lookalikes.rows.only(p.Source); id != "" {
		message += fmt.Sprintf(" Row %s has the same amount and no payment.", id)
	}
	if p.Created < m.rules.Since {
		message += " It began before the scope, so check that the books are not filtered by creation date."
	}
	return m.finding(ledger.MissingInBooks, p, nil, message, "Book it.")
}

func (m *matcher) missingAtProvider(row *ledger.Row, once *ledger.Payment) *ledger.Finding {
	message := fmt.Sprintf("The books have this %s as %s, and the provider has no such payment.", describe(row.Type, row.Source.Or(row.Target)), row.State)
	if once != nil {
		message += fmt.Sprintf(" It once listed it, as %s.", once.Step)
	}
	if id := m.lookalikes.payments.only(row.Source); id != "" {
		message += fmt.Sprintf(" Payment %s has the same amount and no row.", id)
	}
	return m.finding(ledger.MissingAtProvider, nil, row, message, "Check the row's id and reference. If the payment was never made, take it out of the books.")
}

func (m *matcher) statusDiffers(c pair) *ledger.Finding {
	p, row := c.p, c.row
	f := m.finding(ledger.StatusDiffers, p, row,
		fmt.Sprintf("The provider has this %s as %s, and the books as %s.", describe(p.Type, p.Source), p.State, row.State),
		"An event was missed or misapplied. Bring the row up to date.")
	if row.State.Paid() && !p.State.Paid() {
		f.Severity = ledger.Critical
		f.Action = "The books count money that did not move. Bring the row up to date."
		if p.State == ledger.Returned {
			f.Action = "The books count money that came back. Bring the row up to date."
		}
	}
	if basis := c.credit.Basis; c.credit.Returned && m.Register.Payments[c.place].State == ledger.Sent {
		f.Message = fmt.Sprintf("By %s, this %s was returned on %s%s. The provider still has it as sent, and the books as %s.",
			basis.Source(), describe(p.Type, p.Source), m.day(c.credit.At), strings.TrimSuffix(" ("+basis.Reason+")", " ()"), row.State)
	}
	if p.Note != 0 {
		f.Message += fmt.Sprintf(" The provider says: %s.", strings.TrimSuffix(p.Note.String(), "."))
	}
	return f
}

func (m *matcher) noAmounts(p *ledger.Payment, row *ledger.Row) *ledger.Finding {
	return m.finding(ledger.AmountDiffers, p, row,
		fmt.Sprintf("The books have this %s as %s, with no amount.", describe(p.Type, p.Source), row.State), "Fill in the row's amounts.")
}

func (d difference) String() string {
	return fmt.Sprintf("The %s is %s at the provider and %s in the books.", d.name, d.provider, d.books)
}

// stake is the gap, or the whole amount where the two are not in one currency.
func (d difference) stake() money.Amount {
	if d.books.Currency != 0 && d.books.Currency != d.provider.Currency {
		return d.provider
	}
	return money.New(d.provider.Value().Sub(d.books.Value()).Abs(), d.provider.Currency)
}

func (m *matcher) amountDiffers(p *ledger.Payment, row *ledger.Row, differences []difference) *ledger.Finding {
	var sentences []string
	for _, d := range differences {
		sentences = append(sentences, d.String())
	}
	f := m.finding(ledger.AmountDiffers, p, row, strings.Join(sentences, " "), "Book the amounts on the provider's receipt.")
	f.AtStake = differences[0].stake()
	return f
}

func (m *matcher) feeDiffers(p *ledger.Payment, row *ledger.Row, d difference) *ledger.Finding {
	f := m.finding(ledger.FeeDiffers, p, row, d.String(), "Book the fees on the provider's receipt.")
	f.AtStake = d.stake()
	return f
}

func (m *matcher) bookedTwice(p *ledger.Payment, row, first *ledger.Row) *ledger.Finding {
	f := m.finding(ledger.BookedTwice, p, row,
		fmt.Sprintf("Row %s books this %s a second time, after row %s.", row.ID, describe(p.Type, p.Source), first.ID),
		"Take the later row out of the books.")
	f.AtStake = row.Source.Or(p.Source)
	return m.onRow(f, row)
}

const mendLink = "Find out which payment the row is for, and mend its id, reference or type."

func (m *matcher) twoPayments(p *ledger.Payment, row *ledger.Row, rival *ledger.Payment) *ledger.Finding {
	return m.finding(ledger.LinkConflict, p, row,
		fmt.Sprintf("The row's id points to payment %s, and its reference %q to payment %s.", p.ID, row.Reference, rival.ID), mendLink)
}

func (m *matcher) strayID(p *ledger.Payment, row *ledger.Row) *ledger.Finding {
	return m.finding(ledger.LinkConflict, p, row,
		fmt.Sprintf("The row's reference points to payment %s, and the provider has no payment with its id %s.", p.ID, row.ProviderID), mendLink)
}

func (m *matcher) typesDiffer(p *ledger.Payment, row *ledger.Row) *ledger.Finding {
	return m.finding(ledger.LinkConflict, p, row, fmt.Sprintf("The type is %s at the provider and %s in the books.", p.Type, row.Type), mendLink)
}

func (m *matcher) customerDiffers(p *ledger.Payment, row *ledger.Row) *ledger.Finding {
	return m.finding(ledger.CustomerDiffers, p, row,
		fmt.Sprintf("The provider has this %s under customer %s, and the books under %s.", describe(p.Type, p.Source), p.Customer, row.Customer),
		"Move the row to the provider's customer.")
}

func (m *matcher) outcomeUnknown(p *ledger.Payment, row *ledger.Row) *ledger.Finding {
	return m.finding(ledger.OutcomeUnknown, p, row,
		fmt.Sprintf("The provider cannot say whether this %s went through.", describe(p.Type, p.Source)),
		"Do not retry it. Ask the provider what happened.")
}

func (m *matcher) refundDue(p *ledger.Payment, row *ledger.Row) *ledger.Finding {
	what := "was returned"
	if p.Type != ledger.OffRamp {
		what = "failed after the provider had taken the money"
	} else if p.State != ledger.Returned {
		what = "failed after its stablecoin had left the wallet"
	}
	return m.finding(ledger.RefundDue, p, row,
		fmt.Sprintf("This %s %s, and nothing shows what came back.", describe(p.Type, p.Source), what),
		"Ask the provider for the refund, and record it in the row's returned_amount or with tieout evidence attest.")
}

func (m *matcher) stuck(p *ledger.Payment, row *ledger.Row) *ledger.Finding {
	message := fmt.Sprintf("This %s has been pending since %s, and is at the step %s.", describe(p.Type, p.Source), m.day(p.Created), p.Step)
	action := "Ask the provider what is holding it."
	if p.Unfunded {
		action = "The payer has not sent the money. Chase it, or cancel the payment."
	}
	if hold := m.Coverage.Holds[p.Customer]; hold != "" {
		message += fmt.Sprintf(" There is a compliance hold (RFI) on %s.", hold)
		action = "Answer the provider's request for information."
	}
	return m.finding(ledger.Stuck, p, row, message, action)
}

func (m *matcher) notCredited(c pair) *ledger.Finding {
	sent := describe(c.p.Type, c.p.Target)
	f := m.finding(ledger.NotCredited, c.p, c.row,
		fmt.Sprintf("This %s was due on %s, and no evidence shows that it arrived.", sent, m.day(c.credit.Due)),
		"Import the statement that shows it, attest it, or ask the provider to trace it.")
	f.AtStake = c.p.Target
	switch short := c.credit.Short; {
	case c.credit.Disputed:
		f.Message = fmt.Sprintf("The bank's statement shows a return that fits this %s and another.", sent)
		f.Action = "Find out which came back, and say so for each with tieout evidence attest."
	case short.Stated() && short.Currency != c.p.Target.Currency:
		f.Message = fmt.Sprintf("This %s was credited as %s, so tieout cannot tell whether all of it arrived.", sent, short)
		f.Action = "Check the bank's rate, and attest the amount that arrived in the payout's own currency."
	case short.Stated():
		f.AtStake = difference{provider: c.p.Target, books: short}.stake()
		f.Message = fmt.Sprintf("This %s was credited as %s, short by %s.", sent, short, f.AtStake)
		f.Action = "A correspondent bank may have taken a charge. Claim it back, or pay the recipient the rest."
	}
	return f
}

func (m *matcher) receiptInconsistent(p *ledger.Payment, row *ledger.Row, expected money.Amount) *ledger.Finding {
	f := m.finding(ledger.ReceiptInconsistent, p, row,
		fmt.Sprintf("The receipt says %s arrived, but its own rate of %s and its fees give %s.", p.Target, p.Rate.Number(), expected),
		"Ask the provider to explain the receipt.")
	f.AtStake = difference{provider: p.Target, books: expected}.stake()
	return f
}

func (m *matcher) updateMissed(p *ledger.Payment, row *ledger.Row) *ledger.Finding {
	const layout = "2006-01-02 15:04:05.999"
	f := m.finding(ledger.UpdateMissed, p, row,
		fmt.Sprintf("The provider changed this %s at %s, and the last event that the books applied is from %s. All else agrees.",
			nouns[p.Type], p.Updated.In(m.rules.Zone).Format(layout), row.Updated.In(m.rules.Zone).Format(layout)),
		"No money is affected. Find out why the event was not applied.")
	f.AtStake = money.Amount{}
	return f
}

func (m *matcher) unreadablePayment(p *ledger.Payment, row *ledger.Row) *ledger.Finding {
	return m.finding(ledger.Unreadable, p, row, fmt.Sprintf("The provider's record cannot be read: %s.", p.Note),
		"See the record with tieout explain --raw, and ask the provider what it means.")
}

func (m *matcher) unreadableRow(p *ledger.Payment, row *ledger.Row) *ledger.Finding {
	return m.onRow(m.finding(ledger.Unreadable, p, row, fmt.Sprintf("Books row %s cannot be read: %s.", row.ID, row.Problem),
		"Mend the row, or the books' settings."), row)
}

// entryFinding is a finding about what is posted, and not about what a row says.
func (m *matcher) entryFinding(kind ledger.Kind, g *gap, lines []ledger.Line, message, action string) *ledger.Finding {
	f := m.finding(kind, g.p, g.row, message, action)
	f.About, f.ID = g.about, ledger.NewFindingID(kind, g.about.Subject)
	if len(lines) > 0 {
		l := lines[max(0, slices.IndexFunc(lines, func(l ledger.Line) bool { return l.Role == ledger.Wallet }))]
		f.AtStake = money.New(l.Amount.Abs(), l.Currency)
	}
	return f
}

func (m *matcher) reversalDue(g *gap, movement ledger.Movement) *ledger.Finding {
	last := g.counted[movement][len(g.counted[movement])-1]
	message := fmt.Sprintf("The books have caught up with correction %s, so it now counts twice.", last.ID)
	action := "Post the reversal. If it was the correction itself that changed the books, reject the reversal."
	if g.filing != nil && m.Books.Ledger.ByCorrection[last.ID] != nil {
		action = "Post the reversal."
	}
	if g.row == nil {
		message, action = fmt.Sprintf("Correction %s booked this payment, and the provider no longer shows that it moved money.", last.ID), "Post the reversal."
	}
	if last.Status != ledger.Posted {
		action = "Find out whether the ledger has it."
	}
	return m.entryFinding(ledger.ReversalDue, g, g.net[movement], message, action)
}

// cannotTell is for books that may have caught up, and say too little to show it.
func (m *matcher) cannotTell(g *gap) *ledger.Finding {
	return m.entryFinding(ledger.ReversalDue, g, nil, fmt.Sprintf("The books have changed since correction %s was posted, so it may now count twice.",
		g.delivered[0].ID), "Check the ledger.")
}

func (m *matcher) postingDiffers(g *gap, movement ledger.Movement) *ledger.Finding {
	which := "The row is right, and the ledger's lines for it lack "
	if g.p == nil {
		which = fmt.Sprintf("Row %s is failed or gone, and the ledger still has lines for it. Undoing them takes ", g.row.ID)
	}
	var needs []string
	for _, l := range g.net[movement] {
		if l.Role != ledger.Suspense {
			needs = append(needs, fmt.Sprintf("%s %s %s", map[bool]string{true: "a credit of", false: "a debit of"}[l.Amount.IsNeg()], money.New(l.Amount.Abs(), l.Currency), "on "+l.Account))
		}
	}
	return m.entryFinding(ledger.PostingDiffers, g, g.net[movement], which+strings.Join(needs, ", ")+".",
		"Find out why the ledger posted it so.")
}
