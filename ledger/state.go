package ledger

import (
	"fmt"
	"slices"
)

// Type is the direction of a payment. The zero Type is "not stated".
type Type uint8

// The types of payment.
const (
	OnRamp   Type = iota + 1 // fiat in, stablecoin to the wallet
	OffRamp                  // stablecoin out of the wallet, fiat to a bank account: a payout
	Transfer                 // stablecoin between wallets
)

var typeNames = []string{"", "on_ramp", "off_ramp", "transfer"}

func (t Type) String() string { return typeNames[t] }

// MarshalText writes the name.
func (t Type) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads the name.
func (t *Type) UnmarshalText(text []byte) error { return named(t, typeNames, text) }

// State is how far a payment has got. The zero State belongs to an unreadable record.
type State uint8

// The states of a payment.
const (
	Pending  State = iota + 1
	Sent           // left the provider's bank; nobody has seen it arrive
	Settled        // arrived
	Failed         // not delivered, though a payout's stablecoin may have left
	Expired        // never funded
	Returned       // moved and came back
	Unknown        // nobody can say
)

var stateNames = []string{"", "pending", "sent", "settled", "failed", "expired", "returned", "unknown"}

func (s State) String() string { return stateNames[s] }

// MarshalText writes the name.
func (s State) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads the name.
func (s *State) UnmarshalText(text []byte) error { return named(s, stateNames, text) }

// Paid reports whether the money went out or came in, and has not come back.
func (s State) Paid() bool { return s == Sent || s == Settled }

// Void reports whether the payment ended without being delivered.
func (s State) Void() bool { return s == Failed || s == Expired }

// named sets an enumeration to the value whose name is text.
func named[E ~uint8](e *E, names []string, text []byte) error {
	i := slices.Index(names, string(text))
	if i < 0 {
		return fmt.Errorf("%q is none of %v", text, names[1:])
	}
	*e = E(i)
	return nil
}
