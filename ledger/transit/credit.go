package transit

import (
	"cmp"
	"slices"

	"tieout/ledger"
	"tieout/ledger/money"
)

// Credit says what is known, at a time, about the arrival of a payout. The order of the
// claims does not matter.
func (r *Rails) Credit(p *ledger.Payment, claims []ledger.Claim, now ledger.Instant) ledger.Credit {
	var credit ledger.Credit
	if p.State == ledger.Sent {
		credit.Due = r.Due(p)
	}
	standing, attested := standingClaims(claims)
	// A charge or its reversal may name the payout too. So slight an amount is no return, and undoes none.
	slight := func(c *ledger.Claim) bool {
		return c.By == "" && !c.Amount.IsZero() && cmp.Or(c.Amount.Currency, p.Target.Currency) == p.Target.Currency && c.Amount.Value().Mul64(10).LessThan(p.Target.Value())
	}
	standing = slices.DeleteFunc(standing, func(c *ledger.Claim) bool { return c.Fate == ledger.FateReturned && slight(c) })
	returned := latest(standing, ledger.FateReturned)
	// A return outranks a credit of the same or an earlier day. A later credit is the bank trying again.
	var credits []*ledger.Claim
	for _, c := range standing {
		if c.Fate == ledger.FateCredited && (returned == nil || c.Day > returned.Day && !slight(c)) {
			credits = append(credits, c)
		}
	}
	for i := range claims {
		credit.Disputed = credit.Disputed || claims[i].Shared && claims[i].Fate == ledger.FateReturned && attested == nil
	}

	switch {
	case p.State != ledger.Sent:
		credit.Returned, credit.At, credit.Basis = true, p.Updated, returned
	case len(credits) > 0:
		credit.Basis, credit.Grade = best(credits)
		credit.At, credit.Short = r.moment(credit.Basis.Day, p), short(p.Target, credits)
	case returned != nil:
		credit.Returned, credit.At, credit.Basis = true, r.moment(returned.Day, p), returned
	case credit.Due <= now && !r.Window(p.Rail).RequireEvidence && !credit.Disputed:
		credit.Grade, credit.At = ledger.Presumed, credit.Due
	}
	if credit.Returned {
		credit.Disputed = false
		if attested != nil && attested.Fate == ledger.FateReturned {
			credit.Basis = attested // only a person can say what came back to the wallet
		}
	}
	// And when it did, unless the provider reports the refund itself.
	if Refund(credit).Stated() && !p.Returned.Stated() && credit.Basis.Day != credit.At.Day(r.Zone) {
		credit.At = max(r.moment(credit.Basis.Day, p), p.Created)
	}
	return credit
}

// Refund returns what a person says came back to the wallet, if anyone does.
func Refund(credit ledger.Credit) money.Amount {
	if credit.Returned && credit.Basis != nil && credit.Basis.By != "" {
		return credit.Basis.Amount
	}
	return money.Amount{}
}

// moment places a calendar day in time: at its start, but not before the payout was sent.
func (r *Rails) moment(day ledger.Day, p *ledger.Payment) ledger.Instant {
	return max(day.Start(r.Zone), p.PaidAt)
}

// standingClaims leaves out what proves nothing, and attestations that a later one replaced.
func standingClaims(claims []ledger.Claim) (standing []*ledger.Claim, attested *ledger.Claim) {
	for i := range claims {
		switch c := &claims[i]; {
		case c.By == "" && !c.Shared:
			standing = append(standing, c)
		case c.By != "" && (attested == nil || c.Recorded > attested.Recorded):
			attested = c
		}
	}
	if attested != nil {
		standing = append(standing, attested)
	}
	return standing, attested
}

func latest(claims []*ledger.Claim, fate ledger.Fate) (last *ledger.Claim) {
	for _, c := range claims {
		if c.Fate == fate && (last == nil || cmp.Or(cmp.Compare(c.Day, last.Day), cmp.Compare(c.Reason, last.Reason)) > 0) {
			last = c
		}
	}
	return last
}

// best returns the bank's first credit, or else the person's.
func best(credits []*ledger.Claim) (*ledger.Claim, ledger.Grade) {
	first := slices.MinFunc(credits, func(a, b *ledger.Claim) int {
		return cmp.Or(cmp.Compare(a.By, b.By), cmp.Compare(a.Day, b.Day), cmp.Compare(a.Account, b.Account))
	})
	if first.By != "" {
		return first, ledger.Attested
	}
	return first, ledger.Confirmed
}

// short returns what arrived if that falls short of what was sent. Parts of a credit in
// one account add up. The same credit in two kinds of file does not, and nor does an amount
// that comes again and would make more than was sent: that is one credit, worded twice.
func short(sent money.Amount, credits []*ledger.Claim) (arrived money.Amount) {
	sums := map[string]money.Decimal{}
	var foreign money.Amount
	slices.SortFunc(credits, func(a, b *ledger.Claim) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), b.Amount.Value().Cmp(a.Amount.Value()))
	})
	for i, c := range credits {
		switch sum := sums[c.Account].Add(c.Amount.Value()); {
		case !c.Amount.Stated():
		case c.Amount.Currency == 0 || c.Amount.Currency == sent.Currency:
			again := i > 0 && credits[i-1].Account == c.Account && credits[i-1].Amount.Equal(c.Amount)
			if !again || sum.LessThanOrEqual(sent.Value().RoundAwayFromZero(2)) {
				sums[c.Account] = sum
			}
		case c.Amount.Text() > foreign.Text():
			foreign = c.Amount
		}
	}
	for _, sum := range sums {
		if !arrived.Stated() || sum.GreaterThan(arrived.Value()) {
			arrived = money.New(sum, sent.Currency)
		}
	}
	// A bank pays whole cents, whatever the receipt's decimals.
	if arrived.Stated() && arrived.Value().GreaterThanOrEqual(sent.Value().Trunc(2)) {
		return money.Amount{}
	}
	return arrived.Or(foreign)
}
