package drill

import (
	"strings"

	"github.com/quagmt/udecimal"

	"tieout/ledger"
	"tieout/provider/sim"
)

// account is where an amount stands.
type account struct{ name, customer, currency string }

// balances are debits less credits. They hold no zeros, so two that agree differ by nothing.
type balances map[account]udecimal.Decimal

func (b balances) add(to account, amount udecimal.Decimal) {
	if b[to] = b[to].Add(amount); b[to].IsZero() {
		delete(b, to)
	}
}

func (b balances) less(others ...balances) balances {
	left := balances{}
	for to, amount := range b {
		left.add(to, amount)
	}
	for _, other := range others {
		for to, amount := range other {
			left.add(to, amount.Neg())
		}
	}
	return left
}

// arrived counts what is in transit as paid out.
func (b balances) arrived() balances {
	all := balances{}
	for to, amount := range b {
		if to.name == "in_transit" {
			to.name = "payouts"
		}
		all.add(to, amount)
	}
	return all
}

// sum adds up corrections.
func sum(corrections ...ledger.CorrectionJSON) balances {
	b := balances{}
	for _, c := range corrections {
		for _, line := range c.Lines {
			b.add(account{line.Account, line.Customer.String(), line.Currency.String()}, udecimal.MustParse(line.Debit).Sub(udecimal.MustParse(line.Credit)))
		}
	}
	return b
}

// entries returns what a payment comes to in the accounts, by the table in docs/corrections.md.
func entries(p *sim.Payment, refund udecimal.Decimal, overpaid bool) balances {
	b := balances{}
	move := func(debit, credit, currency string, amount udecimal.Decimal) {
		b.add(account{debit, p.Customer, currency}, amount)
		b.add(account{credit, p.Customer, currency}, amount.Neg())
	}
	collections, payouts, fees := "collections", "payouts", p.LumxFee.Add(p.PartnerFee)
	if overpaid {
		collections, payouts = "overpayments", "overpayments"
	}
	switch {
	case !p.Converted() && p.Hash != "":
		move("due_from_provider", "wallet", "USDC", p.Source)
	case !p.Converted():
	case p.Type == sim.OnRamp:
		move("conversion", collections, p.SourceCurrency, p.Source)
		move("wallet", "conversion", "USDC", p.Target)
		move("fees", "conversion", "USDC", fees)
	case p.Type == sim.Transfer && strings.HasPrefix(p.To, "0x"):
		move("transfers", "wallet", "USDC", p.Source)
	case p.Type == sim.Transfer:
		b.add(account{"wallet", p.To, "USDC"}, p.Source)
		b.add(account{"wallet", p.Customer, "USDC"}, p.Source.Neg())
	case !refund.IsZero():
		move("fees", "wallet", "USDC", fees)
		move("return_losses", "wallet", "USDC", p.Source.Sub(fees).Sub(refund))
	default:
		if p.Status == "REFUNDED" {
			payouts = "returns_due"
		}
		move("fees", "wallet", "USDC", fees)
		move("conversion", "wallet", "USDC", p.Source.Sub(fees))
		move(payouts, "conversion", p.TargetCurrency, p.Target)
	}
	return b
}

// booked returns what a row, if there is one, has posted. These books post a payout when it is sent.
func (r *row) booked() balances {
	if r == nil || !r.says.Converted() {
		return nil
	}
	return entries(&r.says, r.refund, false)
}
