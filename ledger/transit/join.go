package transit

import (
	"slices"
	"strings"
	"time"

	"tieout/ledger"
	"tieout/ledger/money"
)

const (
	// A name that more payouts than this share says nothing about any of them.
	maxSharing = 100
	// Free text is searched for references of up to so many words.
	maxWords = 8
)

// Joined is the evidence about payouts, and which entries gave any.
type Joined struct {
	Entries  int
	Evidence ledger.Evidence
	Matched  map[ledger.EntryID]bool // entries that are about exactly one payout
	Shared   map[ledger.EntryID]bool // entries that fit several
}

// Join finds the payout that each entry is about: by its id, its reference or its
// end-to-end id, as a field or as a whole word in the bank's text, and never by amount
// alone. It takes time linear in the entries and the payments.
func Join(entries []*ledger.Entry, attestations []*ledger.Attestation, registers []*ledger.Register) Joined {
	j := Joined{len(entries), ledger.Evidence{}, map[ledger.EntryID]bool{}, map[ledger.EntryID]bool{}}
	for _, a := range attestations {
		j.Evidence[a.Subject] = append(j.Evidence[a.Subject], a.Claim)
	}
	if len(entries) == 0 {
		return j
	}
	x := newIndex(registers)
	for _, e := range entries {
		for _, d := range e.Details {
			fits := x.fits(e.Day, &d)
			for _, p := range fits {
				subject := ledger.PaymentSubject(p.provider, p.ID)
				j.Evidence[subject] = append(j.Evidence[subject], ledger.Claim{
					Fate: d.Fate, Day: e.Day, Amount: d.Amount, Reason: d.Reason, File: e.File, Account: e.Account, Shared: len(fits) > 1,
				})
			}
			if len(fits) == 1 {
				j.Matched[e.ID] = true
			} else if len(fits) > 1 {
				j.Shared[e.ID] = true
			}
		}
	}
	return j
}

type payout struct {
	*ledger.Payment
	provider ledger.Name
}

// index finds payouts by their names, as words.
type index struct {
	first   map[string]int32 // counting from 1
	named   []naming
	longest int // in words
}

// naming is one payout under one name. Those under a name form a chain.
type naming struct {
	payout
	next   int32
	unique bool // it is an id, not a reference
}

func newIndex(registers []*ledger.Register) *index {
	x := &index{first: map[string]int32{}}
	for _, register := range registers {
		for _, p := range register.Payments {
			if p.Type != ledger.OffRamp || p.State != ledger.Sent && p.State != ledger.Returned {
				continue
			}
			for i, text := range [...]string{p.Reference, p.ID, p.EndToEnd} {
				if parts := words(text); len(parts) > 0 {
					name := strings.Join(parts, " ")
					x.named = append(x.named, naming{payout{p, register.Provider}, x.first[name], i > 0})
					x.first[name], x.longest = int32(len(x.named)), min(maxWords, max(x.longest, len(parts)))
				}
			}
		}
	}
	return x
}

// fits returns the payouts that a detail may be about. Each name in it narrows them down;
// names that point apart leave them all.
func (x *index) fits(day ledger.Day, d *ledger.Detail) []payout {
	if d.Fate == 0 {
		return nil
	}
	var sets [][]payout
	look := func(name string, asField bool) bool {
		set := x.lookUp(name, day, d, asField)
		if len(set) == 0 {
			set = x.lookUp(uuidIn(name), day, d, asField)
		}
		if len(set) > 0 {
			sets = append(sets, set)
		}
		return len(set) > 0
	}
	for _, key := range d.Keys {
		if !look(strings.Join(words(key), " "), true) {
			x.scan(key, look)
		}
	}
	if x.scan(d.Text, look); len(sets) == 0 && strings.Contains(d.Text, "\n") {
		x.scan(strings.ReplaceAll(d.Text, "\n", ""), look) // a field's end may fall inside a word
	}
	if len(sets) == 0 {
		return nil
	}

	common, all := slices.Clone(sets[0]), sets[0]
	for _, set := range sets[1:min(len(sets), maxSharing)] {
		common = slices.DeleteFunc(common, func(p payout) bool { return !slices.Contains(set, p) })
		for _, p := range set {
			if len(all) < maxSharing && !slices.Contains(all, p) {
				all = append(all, p)
			}
		}
	}
	if len(common) == 0 {
		common = all
	}
	// A return that the provider has reported too is that payout's, and not its retry's.
	if i := slices.IndexFunc(common, func(p payout) bool { return p.State == ledger.Returned }); i >= 0 && d.Fate == ledger.FateReturned && len(sets) == 1 &&
		day <= common[i].Updated.Day(time.UTC)+1 {
		return common[i : i+1]
	}
	return common
}

// scan looks up the runs of words in a text, the longest first.
func (x *index) scan(text string, look func(name string, asField bool) bool) {
	for rest := words(text); len(rest) > 0; {
		n := min(len(rest), max(1, x.longest))
		for !look(strings.Join(rest[:n], " "), false) && n > 1 {
			n--
		}
		rest = rest[n:]
	}
}

// lookUp returns the payouts under a name that a detail could be about.
func (x *index) lookUp(name string, day ledger.Day, d *ledger.Detail, asField bool) (set []payout) {
	tried := 0
	for at := x.first[name]; at != 0; at = x.named[at-1].next {
		if tried++; tried > maxSharing {
			return nil
		}
		n := x.named[at-1]
		if (n.unique && !commonplace(name) || plausible(n.Payment, name, day, d, asField)) && !slices.Contains(set, n.payout) {
			set = append(set, n.payout)
		}
	}
	return set
}

// plausible reports whether a reference in a detail can mean this payout. References are
// used again, and turn up by chance in other people's text.
func plausible(p *ledger.Payment, name string, day ledger.Day, d *ledger.Detail, asField bool) bool {
	switch {
	case day < p.Created.Day(time.UTC)-1: // a day's grace for zones
		return false
	case d.Fate == ledger.FateCredited && p.State == ledger.Returned && day > p.Updated.Day(time.UTC)-1:
		return false // it had come back by then, so this is its retry's
	case asField:
		return true
	case commonplace(name):
		return d.Amount.Stated() && d.Amount.Value().Equal(p.Target.Value()) && sameCurrency(d.Amount, p.Target)
	}
	return sameCurrency(d.Amount, p.Target)
}

func sameCurrency(stated, sent money.Amount) bool {
	return stated.Currency == 0 || stated.Currency == sent.Currency
}
