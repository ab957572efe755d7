package ledger

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"tieout/ledger/money"
)

// Payment is one version of a payment as its provider reports it. It is kept small,
// because a run holds millions.
type Payment struct {
	ID        string
	Reference string
	EndToEnd  string // the id that a payout carries between banks, where it is known

	Source      money.Amount // paid in
	Target      money.Amount // arrived, after fees
	ProviderFee money.Amount
	PartnerFee  money.Amount
	Returned    money.Amount // came back to the wallet, where the provider says
	Rate        money.Amount // the base exchange rate, in either direction; it has no currency

	Created Instant
	Updated Instant
	PaidAt  Instant // when a version first showed it paid
	// Noticed is for a record with no update time. As it is read, it is how recent its source
	// is. In a register it is that of the source that showed its last change, if there was one.
	Noticed Instant

	Customer Name
	From, To Name // the customers at the ends of a transfer; empty for an outside address
	Step     Name // the provider's own status word
	Note     Name // why it failed, or why it cannot be read
	Key      Name // the idempotency key that it was asked for under, where the provider says
	Quote    Name
	Rail     Rail
	Trace    uint32 // a checksum of the on-chain hash, to notice it changing

	Type  Type
	State State

	Unfunded bool // the provider is still waiting for the payer
	Debited  bool // a payout's stablecoin has left the wallet, or the provider holds a failed payment's money
	Bare     bool // from a list row without metadata, so the reference may be missing
	Feeless  bool // from a provider whose records say nothing of fees

	Presence Presence // in this run; not part of the version
	Version  int32    // the store's key; not part of the version
}

// Presence is what the current run knows about whether the provider has a payment.
type Presence uint8

// What a run can know about a payment.
const (
	Remembered Presence = iota // stored by an earlier run, and not met in this one
	Listed                     // met in a list
	Fetched                    // read by id
	Gone                       // the provider says that it has no such payment
)

// Present reports whether this run met the payment at the provider.
func (p *Payment) Present() bool { return p.Presence == Listed || p.Presence == Fetched }

// Unreadable reports whether the record could not be understood; Note says why.
func (p *Payment) Unreadable() bool { return p.State == 0 }

// MovesMoney reports whether the payment has moved money or is moving it, so that the
// books should have a row for it.
func (p *Payment) MovesMoney() bool {
	switch p.State {
	case Pending:
		return !p.Unfunded
	case Failed, Expired:
		return p.Debited
	case Returned:
		return p.Type == OffRamp // anything else was refunded before it was converted
	default:
		return true
	}
}

// Undone reports whether the payment took money and did not deliver it, so that a refund is owed.
func (p *Payment) Undone() bool { return (p.State == Returned || p.State.Void()) && p.MovesMoney() }

// Payout returns a sent or returned off-ramp as a payout.
func (p *Payment) Payout(about About, credit Credit) *Payout {
	return &Payout{About: about, Amount: p.Target, Rail: p.Rail, Sent: cmp.Or(p.PaidAt, p.Created), Credit: credit}
}

// About says which payment it is.
func (p *Payment) About(provider Name) About {
	return About{Subject: PaymentSubject(provider, p.ID), Provider: provider.String(), Reference: p.Reference, ProviderID: p.ID, Customer: p.Customer.String()}
}

// Fees returns the provider's and the partner's fees. They are one amount unless they
// were charged in two currencies, and then other is the partner's.
func (p *Payment) Fees() (fees, other money.Amount) {
	a, b := p.ProviderFee, p.PartnerFee
	switch {
	case b.IsZero():
		return a.Or(b), money.Amount{}
	case a.IsZero():
		return b, money.Amount{}
	case a.Currency == b.Currency:
		return money.New(a.Value().Add(b.Value()), a.Currency), money.Amount{}
	default:
		return a, b
	}
}

// inherit fills in what an earlier version knew and this one does not say.
func (p *Payment) inherit(earlier *Payment) {
	p.Customer = cmp.Or(p.Customer, earlier.Customer)
	p.EndToEnd = cmp.Or(p.EndToEnd, earlier.EndToEnd)
	p.Rail = cmp.Or(p.Rail, earlier.Rail)
	p.Trace = cmp.Or(p.Trace, earlier.Trace)
	p.PaidAt = cmp.Or(earlier.PaidAt, p.PaidAt)
	p.Debited = p.Debited || earlier.Debited
	if p.Bare || p.Unreadable() {
		p.Reference = cmp.Or(p.Reference, earlier.Reference)
	}
}

// fills reports whether p is the same version as earlier, at most with blanks filled.
// A list row and a single read of one payment differ in just that way.
func (p *Payment) fills(earlier *Payment) bool {
	filled := *earlier
	if filled.Bare {
		filled.Reference = p.Reference
	}
	filled.inherit(p)
	filled.Bare = p.Bare
	return p.same(&filled)
}

// same reports whether two versions say the same, however their numbers are written.
func (p *Payment) same(q *Payment) bool {
	a, b := *p, *q
	a.Presence, a.Version, a.Noticed = b.Presence, b.Version, b.Noticed
	ours, theirs := a.amounts(), b.amounts()
	for i := range ours {
		if ours[i].Equal(*theirs[i]) {
			*ours[i] = *theirs[i]
		}
	}
	return a == b
}

func (p *Payment) amounts() [6]*money.Amount {
	return [...]*money.Amount{&p.Source, &p.Target, &p.ProviderFee, &p.PartnerFee, &p.Returned, &p.Rate}
}

// Record is a payment as it was read, with the provider's own JSON.
type Record struct {
	Payment
	Hash   string // of the transaction on the blockchain
	JSON   []byte
	Digest RowDigest // of a list row; a record that has nothing else was not decoded
}

// RowDigest stands for a list row's bytes, with all else that decides what it is read as.
type RowDigest uint64

// NoID stands for the id of a record that has none.
func NoID(json []byte) string { return fmt.Sprintf("(no id: %.6x)", sha256.Sum256(json)) }

// Environment is which of a provider's worlds the records are from.
type Environment string

// The environments.
const (
	Live    Environment = "live"
	Sandbox Environment = "sandbox"
	Local   Environment = "local" // a server on this machine
)

// Customer is one of the company's customers at a provider.
type Customer struct {
	ID   Name
	Name string
	Held bool // under a compliance hold (RFI)
}
