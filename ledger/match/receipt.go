package match

import (
	"tieout/ledger"
	"tieout/ledger/money"
)

// inconsistent checks a receipt's own arithmetic:
//
//	final = (source − fees on that side) × base rate − fees on the target side
//
// It allows each number one unit in its last place. Rates are quoted in either
// direction, so either may fit; expected is the nearer result.
func inconsistent(p *ledger.Payment) (expected money.Amount, wrong bool) {
	if p.Rate.IsZero() || !p.Source.Stated() || !p.Target.Stated() || !p.State.Paid() {
		return expected, false
	}
	net, netSlack := p.Source.Value(), lastPlace(p.Source)
	gross, grossSlack := p.Target.Value(), lastPlace(p.Target)
	for _, fee := range [...]money.Amount{p.ProviderFee, p.PartnerFee} {
		switch {
		case fee.IsZero():
		case fee.Currency == p.Target.Currency:
			gross, grossSlack = gross.Add(fee.Value()), grossSlack.Add(lastPlace(fee))
		case fee.Currency == p.Source.Currency:
			net, netSlack = net.Sub(fee.Value()), netSlack.Add(lastPlace(fee))
		}
	}

	rate, rateSlack := p.Rate.Value(), lastPlace(p.Rate)
	fits := func(from, fromSlack, to, toSlack money.Decimal) bool {
		slack := from.Abs().Mul(rateSlack).Add(fromSlack.Mul(rate)).Add(toSlack)
		return from.Mul(rate).Sub(to).Abs().LessThanOrEqual(slack)
	}
	if fits(net, netSlack, gross, grossSlack) || fits(gross, grossSlack, net, netSlack) {
		return expected, false
	}

	converted := net.Mul(rate)
	if inverse, err := net.Div(rate); err == nil && inverse.Sub(gross).Abs().LessThan(converted.Sub(gross).Abs()) {
		converted = inverse
	}
	final := converted.Sub(gross).Add(p.Target.Value())
	return money.New(final, p.Target.Currency).Round(max(2, p.Target.Decimals())), true
}

// lastPlace returns one unit in a number's last place. "18" is taken as 18.00 with its
// zeros trimmed: nobody rounds a rate or an amount more coarsely than that.
func lastPlace(a money.Amount) money.Decimal { return money.Unit(max(2, a.Decimals())) }
