package journal

import (
	"errors"
	"fmt"

	"tieout/ledger"
	"tieout/ledger/money"
)

// Facts are what one side says about a payment, as far as postings depend on it.
type Facts struct {
	Type     ledger.Type
	State    ledger.State // a payout that was credited is Settled
	Debited  bool         // an unfinished or failed payout's stablecoin has left the wallet
	Extra    bool         // it paid a second time what another payment had paid
	Source   money.Amount
	Target   money.Amount
	Fees     [2]money.Amount
	Returned money.Amount
	Customer ledger.Name
	From, To ledger.Name

	ForCustomers bool         // the wallets hold the customers' money and not the company's
	PartnerFee   money.Amount // the part of the fees that the company then earns
}

// Implied returns the postings that a payment in some state implies. It never guesses:
// where they depend on something that is not stated, the error says what.
func Implied(f Facts) (Postings, error) {
	switch {
	case f.State == ledger.Unknown:
		return Postings{}, errors.New("the outcome is unknown")
	case f.ForCustomers:
		return f.forCustomers()
	case f.Type == ledger.OffRamp:
		return f.offRamp()
	case f.Type == 0 && (f.State.Paid() || f.State == ledger.Returned || f.Debited):
		return Postings{}, errors.New("type is not stated")
	case !f.State.Paid():
		return Postings{}, nil
	case f.Type == ledger.OnRamp:
		return f.onRamp()
	default:
		return f.transfer()
	}
}

func (f *Facts) onRamp() (Postings, error) {
	if err := f.receipt(); err != nil {
		return Postings{}, err
	}
	paid := entry{customer: f.Customer}
	paid.credit(f.role(ledger.Collections), f.Source)
	paid.debit(ledger.Wallet, f.Target)
	f.charge(&paid)
	paid.balance(ledger.Conversion)
	return Postings{ledger.MovementPaid: paid.netted()}, nil
}

func (f *Facts) offRamp() (Postings, error) {
	var postings Postings
	paid := entry{customer: f.Customer}
	if !f.State.Paid() && f.State != ledger.Returned {
		if !f.Debited {
			return postings, nil
		}
		paid.move(ledger.DueFromProvider, ledger.Wallet, f.Source)
		postings[ledger.MovementPaid] = paid.netted()
		if f.Returned.Stated() {
			postings[ledger.MovementReturned] = f.refund()
		}
		return postings, stated("source", f.Source)
	}

	if err := f.receipt(); err != nil {
		return postings, err
	}
	paid.credit(ledger.Wallet, f.Source)
	paid.debit(f.role(ledger.InTransit), f.Target)
	f.charge(&paid)
	paid.balance(ledger.Conversion)
	postings[ledger.MovementPaid] = paid.netted()

	after := entry{customer: f.Customer}
	after.credit(f.role(ledger.InTransit), f.Target)
	switch f.State {
	case ledger.Settled:
		after.debit(f.role(ledger.Payouts), f.Target)
		postings[ledger.MovementCredited] = after.netted()
	case ledger.Returned:
		if f.Returned.Stated() && f.Returned.Currency == 0 {
			return postings, stated("returned", f.Returned)
		}
		f.takeBack(&after)
		postings[ledger.MovementReturned] = after.netted()
	default:
	}
	return postings, nil
}

// takeBack posts a return. It is not the mirror of its payout: the fees stay spent and
// the rate has moved, for a loss or a gain.
func (f *Facts) takeBack(e *entry) {
	if !f.Returned.Stated() {
		e.debit(ledger.ReturnsDue, f.Target)
		return
	}
	e.debit(ledger.Wallet, f.Returned)
	switch f.Returned.Currency {
	case f.Source.Currency:
		lost := f.Source.Value().Sub(f.Returned.Value())
		for _, fee := range f.Fees {
			if fee.Currency == f.Source.Currency {
				lost = lost.Sub(fee.Value())
			}
		}
		e.debit(ledger.ReturnLosses, money.New(lost, f.Source.Currency))
	case f.Target.Currency:
		e.balance(ledger.ReturnLosses)
	}
	e.balance(ledger.Conversion)
}

// refund posts the stablecoin coming back from a payout that was never converted.
func (f *Facts) refund() []ledger.Line {
	back := entry{customer: f.Customer}
	back.debit(ledger.Wallet, f.Returned)
	back.credit(ledger.DueFromProvider, f.Source)
	if f.Returned.Currency == f.Source.Currency {
		back.balance(ledger.ReturnLosses)
	}
	back.balance(ledger.Conversion)
	return back.netted()
}

func (f *Facts) transfer() (Postings, error) {
	amount := f.Source.Or(f.Target)
	if err := stated("source", amount); err != nil {
		return Postings{}, err
	}
	paid := entry{customer: f.From}
	if f.From != 0 || f.To == 0 {
		paid.credit(ledger.Wallet, amount)
	}
	if f.To != 0 {
		paid.customer = f.To
		paid.debit(ledger.Wallet, f.Target.Or(amount))
	}
	if paid.customer = f.Customer; f.Fees[0].Currency != 0 {
		f.charge(&paid)
	}
	paid.balance(ledger.Transfers)
	return Postings{ledger.MovementPaid: paid.netted()}, nil
}

func (f *Facts) charge(e *entry) {
	for _, fee := range f.Fees {
		e.debit(ledger.Fees, fee)
	}
}

// role returns the account for what a payment paid or collected.
func (f *Facts) role(usual ledger.Role) ledger.Role {
	if f.Extra {
		return ledger.Overpayments
	}
	return usual
}

// receipt checks that everything is stated that a conversion's entry needs.
func (f *Facts) receipt() error {
	if err := stated("source", f.Source); err != nil {
		return err
	}
	if err := stated("target", f.Target); err != nil {
		return err
	}
	if !f.Fees[0].Stated() {
		return stated("fee", f.Fees[0])
	}
	for _, fee := range f.Fees {
		switch {
		case fee.IsZero():
		case fee.Currency == 0:
			return stated("fee", fee)
		case fee.Currency != f.Source.Currency && fee.Currency != f.Target.Currency:
			return fmt.Errorf("the fee is in %s, which is on neither side of the conversion", fee.Currency)
		}
	}
	return nil
}

func stated(column string, a money.Amount) error {
	switch {
	case !a.Stated():
		return fmt.Errorf("%s_amount is not stated", column)
	case a.Currency == 0:
		return fmt.Errorf("%s_currency is not stated", column)
	}
	return nil
}
