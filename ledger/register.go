package ledger

import (
	"strings"
	"time"

	"tieout/internal/compact"
)

// Register holds the current version of each of one provider's payments. A payment
// keeps its place for good, so the place serves as its key in the store.
type Register struct {
	Provider Name
	Payments []*Payment
	Now      Instant // when payments are being entered; 0 if that is not known
	places   *compact.Index
	arena    compact.Arena[Payment]
}

// NewRegister returns a register of payments that are already in their places.
func NewRegister(provider Name, payments []*Payment) *Register {
	r := &Register{Provider: provider, Payments: payments}
	r.places = compact.NewIndex(len(payments), func(place int) string { return r.Payments[place].ID })
	for range payments {
		r.places.Add()
	}
	return r
}

// Find returns the place of the payment with an id.
func (r *Register) Find(id string) (place int, found bool) { return r.places.Find(id) }

// Change is what entering a payment did to the register.
type Change uint8

// What entering a payment can do.
const (
	Unchanged Change = iota
	Added            // a new payment, or a new version of one
	Filled           // the same version, with blanks filled in
	Outdated         // older than the current version, which stays
)

// Meet notes that the provider has shown the payment at a place.
func (r *Register) Meet(place int, presence Presence) {
	if p := r.Payments[place]; p.Presence != Fetched {
		p.Presence = presence
	}
}

// impossible reports whether a time is further ahead than a wrong clock or zone explains.
// It is a mistake, and must not hide every change that follows it.
func (r *Register) impossible(at Instant) bool { return r.Now != 0 && at > r.Now.Add(24*time.Hour) }

// Enter records a payment that was just read. An older version never replaces a newer
// one. A newer one always does, even after success, and so does one that differs in
// content alone: some providers change a record and leave its update time.
func (r *Register) Enter(read *Payment, presence Presence) (place int, change Change) {
	p := *read
	place, known := r.Find(p.ID)
	if p.Updated == 0 && !p.Unreadable() { // with no time to go by, it is taken as the newest
		if p.Updated = p.Created; known {
			p.Updated = max(p.Created, r.Payments[place].Updated)
		}
	}
	if p.State.Paid() {
		p.PaidAt = p.Updated
	}
	if !known {
		p.ID, p.Reference, p.Presence, p.Noticed = r.arena.Clone(p.ID), r.arena.Clone(p.Reference), presence, 0
		r.Payments = append(r.Payments, r.arena.New(p))
		r.places.Add()
		return len(r.Payments) - 1, Added
	}

	current := r.Payments[place]
	r.Meet(place, presence)
	if p.Updated != 0 && p.Updated < current.Updated {
		if !r.impossible(current.Updated) {
			return place, Outdated
		}
		if r.impossible(current.PaidAt) {
			current.PaidAt = p.PaidAt
		}
	}
	p.inherit(current)
	if p.Noticed != 0 && p.Noticed < current.Noticed && !r.impossible(current.Noticed) && !p.fills(current) {
		return place, Outdated
	}
	change = Added
	if p.fills(current) {
		if p.Bare = p.Bare && current.Bare; p.same(current) {
			return place, Unchanged
		}
		change, p.Noticed = Filled, current.Noticed
	}
	p.ID, p.Reference, p.Presence, p.Version = current.ID, strings.Clone(p.Reference), current.Presence, current.Version
	*current = p
	return place, change
}
