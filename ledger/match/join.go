package match

import (
	"cmp"
	"slices"

	"tieout/ledger"
)

// joins says which rows belong to which payment. Payments go by their place in the register.
type joins struct {
	payments []*ledger.Payment
	terms    Terms

	rows    []*ledger.Row         // each payment's row
	extras  map[int][]*ledger.Row // its further rows
	orphans []*ledger.Row         // rows with no payment

	rivals    map[*ledger.Row]int // a row joined by id, and the other payment that its reference names
	disputed  map[int]bool        // the payments so named
	contested map[int]bool        // would have a rival if its own reference were known to differ
	paidTwice map[int]int         // an extra payment, and the one that it repeats

	// The payments under one reference form a chain: first holds the place of one, and
	// next that of the one after each. Both count from 1, so that 0 ends the chain.
	first map[string]int32
	next  []int32
}

// join joins by id, and then what is left by reference and type. Amounts never join:
// two equal payouts to one person on one day are normal.
func join(register *ledger.Register, payments []*ledger.Payment, rows []*ledger.Row, rules *Rules) *joins {
	n := len(payments)
	j := &joins{
		payments: payments, terms: rules.Terms, rows: make([]*ledger.Row, n), extras: map[int][]*ledger.Row{},
		rivals: map[*ledger.Row]int{}, disputed: map[int]bool{}, contested: map[int]bool{}, paidTwice: map[int]int{},
		first: make(map[string]int32, n), next: make([]int32, n),
	}
	for place, p := range j.payments {
		if p.Presence != ledger.Gone {
			j.file(place, p.Reference)
		}
	}

	var rest []*ledger.Row
	for _, row := range rows {
		if place, found := register.Find(row.ProviderID); found && j.payments[place].Presence != ledger.Gone {
			j.attach(place, row)
		} else {
			rest = append(rest, row)
		}
	}
	j.checkReferences()
	j.byReference(rest)
	j.findPaidTwice(rules)
	return j
}

func (j *joins) file(place int, reference string) {
	if reference != "" {
		j.next[place], j.first[reference] = j.first[reference], int32(place+1)
	}
}

// under returns the payments under a reference, oldest first.
func (j *joins) under(reference string) []int {
	var places []int
	for at := j.first[reference]; at != 0; at = j.next[at-1] {
		places = append(places, int(at-1))
	}
	slices.SortFunc(places, j.oldestFirst)
	return places
}

func (j *joins) oldestFirst(a, b int) int {
	p, q := j.payments[a], j.payments[b]
	return cmp.Or(cmp.Compare(p.Created, q.Created), cmp.Compare(p.ID, q.ID))
}

// attach gives a payment a row. Of several, the one that counts is the first booked
// that is not void: marking a duplicate as failed is how many books delete it.
func (j *joins) attach(place int, row *ledger.Row) {
	held := j.rows[place]
	if held == nil {
		j.rows[place] = row
		return
	}
	if bookedFirst(row, held) < 0 {
		j.rows[place], row = row, held
	}
	j.extras[place] = append(j.extras[place], row)
}

func bookedFirst(a, b *ledger.Row) int {
	return cmp.Or(
		last(a.State.Void(), b.State.Void()),
		cmp.Compare(a.Created, b.Created),
		cmp.Compare(len(a.ID), len(b.ID)), // 9 before 10
		cmp.Compare(a.ID, b.ID),
	)
}

// last compares so that the one for which the condition holds comes last.
func last(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// checkReferences looks at the rows that joined by id. One whose reference names another
// payment has a rival; one whose payment has no reference lends it its own.
func (j *joins) checkReferences() {
	type naming struct {
		reference string
		kind      ledger.Type
	}
	named := map[naming]int{}
	var lenders []int
	for place, primary := range j.rows {
		p := j.payments[place]
		if primary == nil || primary.Reference == p.Reference && j.extras[place] == nil {
			continue
		}
		for _, row := range append([]*ledger.Row{primary}, j.extras[place]...) {
			if row.Reference == p.Reference || j.first[row.Reference] == 0 {
				continue
			}
			key := naming{row.Reference, p.Type}
			if _, looked := named[key]; !looked {
				named[key] = j.likeliest(row.Reference, p.Type)
			}
			rival := j.payments[named[key]]
			switch {
			case p.Reference == "" && (rival.Type != p.Type || !rival.MovesMoney()): // a retry made by hand
			case p.Bare && p.Reference == "":
				j.contested[place] = true
			default:
				j.rivals[row], j.disputed[named[key]] = named[key], true
			}
		}
		if _, conflict := j.rivals[primary]; p.Reference == "" && !conflict {
			lenders = append(lenders, place)
		}
	}
	for _, place := range lenders {
		j.file(place, j.rows[place].Reference)
	}
}

// likeliest returns the payment that a reference most likely means.
func (j *joins) likeliest(reference string, kind ledger.Type) int {
	return slices.MinFunc(j.under(reference), func(a, b int) int {
		p, q := j.payments[a], j.payments[b]
		return cmp.Or(last(p.Type != kind, q.Type != kind), last(!p.MovesMoney(), !q.MovesMoney()))
	})
}
