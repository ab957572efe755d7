package match

import (
	"cmp"
	"slices"

	"tieout/ledger"
	"tieout/ledger/money"
)

// byReference joins the rows that no id joined. A reference is not unique: it may
// cover a failed attempt and its retry, or an order's on-ramp and its off-ramp.
func (j *joins) byReference(rows []*ledger.Row) {
	shared := map[string][]*ledger.Row{}
	var taken []bool // by id, before any row is attached here
	for _, row := range j.rows {
		taken = append(taken, row != nil)
	}
	for _, row := range rows {
		at := j.first[row.Reference]
		switch {
		case at == 0, row.ProviderID != "" && row.State.Void(): // an attempt that the provider never kept
			j.orphans = append(j.orphans, row)
		case j.next[at-1] == 0 && !taken[at-1] && row.ProviderID == "" && sameType(j.payments[at-1], row):
			j.attach(int(at-1), row)
		default:
			shared[row.Reference] = append(shared[row.Reference], row)
		}
	}
	for reference, rows := range shared {
		slices.SortFunc(rows, bookedFirst)
		j.share(j.under(reference), rows)
	}
}

func sameType(p *ledger.Payment, row *ledger.Row) bool {
	return row.Type == 0 || p.Type == 0 || row.Type == p.Type
}

// likeness is what a row and a payment must have in common in one round of share.
type likeness struct {
	kind           ledger.Type
	state          ledger.State
	currency       money.Currency
	source, target string
}

// A round offers the rows to some of the payments, comparing some of their traits.
type round struct {
	among                    attempts
	state, currency, amounts bool
}

// attempts is a sort of payment under a reference.
type attempts uint8

const (
	live      attempts = iota // not failed or expired
	owed                      // failed after its stablecoin left
	firstPaid                 // paid, while no other of its type that was paid has a row
	void
)

// The attempt that was paid picks before those that moved nothing, even a row that says
// "failed": that row missed the retry. Amounts only break ties among payments that the
// reference has already chosen.
var rounds = []round{
	{among: live, state: true, currency: true, amounts: true},
	{among: live, state: true, currency: true},
	{among: live, state: true},
	{among: owed, state: true},
	{among: firstPaid, currency: true},
	{among: firstPaid},
	{among: void, state: true, currency: true, amounts: true},
	{among: void, state: true},
	{among: live, currency: true},
	{among: live},
}

func (r round) likeness(kind ledger.Type, state ledger.State, source, target money.Amount) likeness {
	l := likeness{kind: kind}
	if r.state {
		l.state = stage(state)
	}
	if r.currency {
		l.currency = source.Currency
	}
	if r.amounts {
		l.source, l.target = source.Value().String(), target.Value().String()
	}
	return l
}

// stage folds together the states that the two sides may name differently.
func stage(state ledger.State) ledger.State {
	switch state {
	case ledger.Sent:
		return ledger.Settled
	case ledger.Expired:
		return ledger.Failed
	default:
		return state
	}
}

// share deals the rows under one reference to its payments, in time linear in both.
func (j *joins) share(places []int, rows []*ledger.Row) {
	slices.SortStableFunc(places, func(a, b int) int {
		p, q := j.payments[a], j.payments[b]
		return cmp.Or(last(!p.State.Paid(), !q.State.Paid()), last(!p.MovesMoney(), !q.MovesMoney()))
	})
	for _, r := range rounds {
		rows = j.deal(r, places, rows)
	}

	// What is left books a payment a second time, or is a stale row for a failed attempt.
	free, booked := map[ledger.Type][]int{}, map[ledger.Type][]int{}
	for _, place := range places {
		into := booked
		if j.rows[place] == nil {
			into = free
		} else if j.payments[place].State.Void() {
			continue
		}
		for _, kind := range kinds(j.payments[place]) {
			into[kind] = append(into[kind], place)
		}
	}
	for _, row := range rows {
		twice := booked[row.Type]
		place, vacant := j.take(free[row.Type])
		switch free[row.Type] = vacant; {
		case row.ProviderID == "" && len(twice) > 0 && (row.State.Paid() || len(vacant) == 0):
			j.extras[twice[0]] = append(j.extras[twice[0]], row)
		case len(vacant) > 0 && row.ProviderID == "":
			j.rows[place] = row
		default:
			j.orphans = append(j.orphans, row)
		}
	}
}

// deal plays one round, and returns the rows that are left.
func (j *joins) deal(r round, places []int, rows []*ledger.Row) (left []*ledger.Row) {
	waiting := map[likeness][]int{}
	paid := map[ledger.Type]bool{}
	for _, place := range places {
		if p := j.payments[place]; p.State.Paid() && j.rows[place] != nil {
			paid[p.Type] = true
		}
	}
	for _, place := range places {
		p := j.terms.payment(j.payments[place])
		among := [...]bool{live: !p.State.Void(), owed: p.State.Void() && p.Debited, firstPaid: p.State.Paid() && !paid[p.Type], void: p.State.Void()}
		if j.rows[place] != nil || !among[r.among] {
			continue
		}
		paid[p.Type] = true
		for _, kind := range kinds(&p) {
			l := r.likeness(kind, p.State, p.Source, p.Target)
			waiting[l] = append(waiting[l], place)
		}
	}
	for _, row := range rows {
		booked := j.terms.row(row)
		l := r.likeness(row.Type, row.State, booked.Source, booked.Target)
		place, queue := j.take(waiting[l])
		if waiting[l] = queue; len(queue) > 0 {
			j.rows[place] = row
		} else {
			left = append(left, row)
		}
	}
	return left
}

// take drops from the front of a queue the payments that have a row by now, and returns
// the first that has none, still at the head of the rest.
func (j *joins) take(queue []int) (place int, rest []int) {
	for i, place := range queue {
		if j.rows[place] == nil {
			return place, queue[i:]
		}
	}
	return 0, nil
}

// kinds returns the types that a row may state and still be this payment's.
func kinds(p *ledger.Payment) []ledger.Type {
	if p.Type == 0 {
		return []ledger.Type{0, ledger.OnRamp, ledger.OffRamp, ledger.Transfer}
	}
	return []ledger.Type{0, p.Type}
}
