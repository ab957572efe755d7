package match

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"tieout/ledger"
)

// keyLife is how long a provider remembers an idempotency key. Used after that, it pays again.
const keyLife = 24 * time.Hour

// findPaidTwice looks among the payments that share a reference, an idempotency key or a quote.
func (j *joins) findPaidTwice(rules *Rules) {
	for reference, at := range j.first {
		if j.next[at-1] != 0 && !rules.SharedReferences {
			j.markRepeats(j.under(reference), rules.Since)
		}
	}
	for _, token := range []func(*ledger.Payment) ledger.Name{
		func(p *ledger.Payment) ledger.Name { return p.Key },
		func(p *ledger.Payment) ledger.Name { return p.Quote },
	} {
		sharing := map[ledger.Name][]int{}
		for place, p := range j.payments {
			if token(p) != 0 && p.Presence != ledger.Gone {
				sharing[token(p)] = append(sharing[token(p)], place)
			}
		}
		for _, places := range sharing {
			if len(places) > 1 {
				j.markRepeats(places, rules.Since)
			}
		}
	}
}

// markRepeats marks, among the payments of each type, all that were paid but the first that
// is booked. One from before the scope counts as booked. A later payout whose stablecoin
// has left is marked too, while it may still be stopped.
func (j *joins) markRepeats(places []int, since ledger.Instant) {
	slices.SortFunc(places, func(a, b int) int {
		p, q := j.payments[a], j.payments[b]
		return cmp.Or(last(!p.State.Paid(), !q.State.Paid()), last(p.Updated >= since, q.Updated >= since), last(j.rows[a] == nil, j.rows[b] == nil), j.oldestFirst(a, b))
	})
	original := map[ledger.Type]int{}
	for _, place := range places {
		p := j.payments[place]
		switch first, seen := original[p.Type]; {
		case !seen && p.State.Paid():
			original[p.Type] = place
		case seen && (p.State.Paid() || p.State == ledger.Pending && p.Debited && p.Created > j.payments[first].Created):
			j.paidTwice[place] = first
		}
	}
}

func (m *matcher) paidTwice(p *ledger.Payment, row *ledger.Row, first *ledger.Payment) *ledger.Finding {
	message, action := fmt.Sprintf("This %s was paid ", describe(p.Type, p.Source.Or(p.Target))), "Ask the recipient for the money back."
	if p.Type == ledger.OnRamp {
		action = "Refund the payer, or apply the money to another order."
	}
	switch apart := p.Created.Sub(first.Created).Abs(); {
	case p.Key != 0 && p.Key == first.Key && apart >= keyLife:
		message += fmt.Sprintf("under the same idempotency key as payment %s, %d hours apart. A key lives 24 hours; used again after that, it pays again.", first.ID, apart/time.Hour)
	case p.Quote != 0 && p.Quote == first.Quote:
		message += fmt.Sprintf("on the same quote (%s) as payment %s. A quote may be used once.", p.Quote, first.ID)
	case p.Key != 0 && p.Key == first.Key:
		message += fmt.Sprintf("under the same idempotency key as payment %s, while the key should still have stopped it.", first.ID)
	default:
		message += fmt.Sprintf("under the same reference as payment %s.", first.ID)
		action += " If payments may share a reference, set matching.shared_references."
	}
	return m.finding(ledger.PaidTwice, p, row, message, action)
}
