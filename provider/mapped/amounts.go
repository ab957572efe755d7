package mapped

import (
	"tieout/ledger"
	"tieout/ledger/cells"
	"tieout/ledger/money"
)

func (r *rows) amounts(p *ledger.Payment) {
	p.Source, p.Target = r.amount(SourceAmount, SourceCurrency), r.amount(TargetAmount, TargetCurrency)
	p.ProviderFee, p.PartnerFee = r.amount(ProviderFee, FeeCurrency), r.amount(PartnerFee, FeeCurrency)
	p.Feeless = !r.Has(ProviderFee) && !r.Has(PartnerFee)
	if returned := r.amount(ReturnedAmount, ReturnedCurrency); !returned.IsZero() { // 0 is such a column's default
		p.Returned = returned
	}
	switch {
	case !p.State.Paid():
	case r.Has(SourceAmount) && !p.Source.Stated():
		r.failAt(SourceAmount, "is empty, though the payment succeeded")
	case r.Has(TargetAmount) && !p.Target.Stated():
		r.failAt(TargetAmount, "is empty, though the payment succeeded")
	}
}

func (r *rows) amount(f, currency Field) money.Amount {
	if !f.summed() {
		return r.amountAt(r.column(f), currency)
	}
	var sum money.Amount
	for _, col := range r.at[f] {
		if fee := r.amountAt(col, currency); fee.Stated() {
			sum = money.New(sum.Value().Add(fee.Value()), fee.Currency)
		}
	}
	return sum
}

func (r *rows) amountAt(col int, currency Field) money.Amount {
	amount, err := cells.Amount(r.row, col, r.column(currency))
	if r.fail(err); amount.Currency == 0 {
		amount.Currency, _ = money.ParseCurrency(r.Defaults[currency]) // the configuration has checked it
	}
	decimals, set := r.MinorUnits[amount.Currency]
	if !set {
		decimals, set = r.MinorUnits[0]
	}
	switch {
	case amount.IsZero():
	case amount.Currency == 0:
		r.fail(r.row.Errorf(col, "has no currency; give the provider's %s", currency))
	case amount.Value().IsNeg():
		r.fail(r.row.Errorf(col, "is negative; the type says which way money goes, so export amounts without a sign"))
	case len(r.MinorUnits) == 0:
	case !set:
		r.fail(r.row.Errorf(col, "is in %s; give that under the provider's minor_units", amount.Currency))
	case amount.Decimals() > 0 && decimals > 0:
		r.fail(r.row.Errorf(col, "is not a whole number; check the provider's minor_units"))
	default:
		return money.New(amount.Value().Mul(money.Unit(decimals)), amount.Currency)
	}
	return amount
}
