package journal

import (
	"tieout/ledger"
	"tieout/ledger/money"
)

// forCustomers returns the postings where wallets are held for customers. What moves in a
// wallet is then owed to its customer, who bears the provider's fee and the exchange.
// The partner fee is the company's income.
func (f Facts) forCustomers() (Postings, error) {
	f.ForCustomers, f.Fees = false, [2]money.Amount{money.New(money.Decimal{}, 0)}
	converted := f.Type == ledger.OnRamp && f.State.Paid() || f.Type == ledger.OffRamp && (f.State.Paid() || f.State == ledger.Returned)
	own, err := Implied(f)
	if err == nil && converted && (!f.PartnerFee.Stated() || !f.PartnerFee.IsZero()) {
		err = stated("partner_fee", f.PartnerFee)
	}
	if err != nil {
		return Postings{}, err
	}

	var postings Postings
	for m, lines := range own {
		e := entry{customer: f.Customer}
		for _, l := range lines {
			if l.Role == ledger.Wallet || l.Role == ledger.DueFromProvider {
				e.add(l)
				l.Role, l.Amount = ledger.CustomerFunds, l.Amount.Neg()
				e.add(l)
			}
		}
		if converted && len(lines) > 0 {
			f.beside(ledger.Movement(m), &e)
		}
		postings[m] = e.netted()
	}
	return postings, nil
}

// beside adds what a conversion's movement posts outside the wallet. A payout is owed to
// its recipient until it is credited, or until its refund is back in the wallet.
func (f *Facts) beside(m ledger.Movement, e *entry) {
	held := f.role(ledger.InTransit)
	if m == ledger.MovementPaid {
		e.move(ledger.FeesReceivable, ledger.FeeIncome, f.PartnerFee)
	}
	switch {
	case f.Type != ledger.OffRamp:
	case m == ledger.MovementPaid:
		e.move(held, ledger.OwedToRecipients, f.Target)
	case m == ledger.MovementReturned && !f.Returned.Stated():
		e.move(ledger.ReturnsDue, held, f.Target)
	default:
		e.move(ledger.OwedToRecipients, held, f.Target)
	}
}
