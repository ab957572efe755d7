package ledger

import (
	"fmt"
	"strconv"
	"strings"

	"tieout/ledger/money"
)

// Fate is what a piece of evidence says became of a payout. The zero Fate says nothing,
// as an ordinary debit does.
type Fate uint8

// The fates.
const (
	FateCredited Fate = iota + 1
	FateReturned
)

var fateNames = []string{"", "credited", "returned"}

func (f Fate) String() string { return fateNames[f] }

// MarshalText writes the name.
func (f Fate) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalText reads the name.
func (f *Fate) UnmarshalText(text []byte) error { return named(f, fateNames, text) }

// Entry is one line of a bank statement or of a list of confirmations.
type Entry struct {
	ID      EntryID
	File    string // the first that brought it
	Account string // the kind of file, and the bank account where it names one
	Day     Day
	Amount  money.Amount // a credit is positive
	Details []Detail     // one for each payment in it; a batch has several
}

// Detail is what an entry says about one payment.
type Detail struct {
	Fate   Fate         `json:"fate,omitempty"`
	Amount money.Amount `json:"amount"`
	Keys   []string     `json:"keys,omitempty"`   // fields that hold a reference or an id and nothing else
	Text   string       `json:"text,omitempty"`   // free text, a line for each field
	Reason string       `json:"reason,omitempty"` // of a return, or for a charge
}

// EntryID is the same for an entry in whichever file it comes.
type EntryID string

// Identify gives ids to the entries of one statement. An id stands for what the entry
// says, and not for the bank's own number, which banks repeat and change. Two identical
// lines are two entries, so it also counts how many like it came before.
func Identify(statement []*Entry) {
	seen := map[string]int{}
	for _, e := range statement {
		parts := []string{e.Account, e.Day.String(), e.Amount.String()}
		for _, d := range e.Details {
			parts = append(append(parts, d.Fate.String(), d.Amount.String(), d.Text), d.Keys...)
		}
		content := Digest(parts...)
		seen[content]++
		e.ID = EntryID(content + "-" + strconv.Itoa(seen[content]))
	}
}

// Claim is what one piece of evidence says about one payout.
type Claim struct {
	Fate   Fate         `json:"outcome"`
	Day    Day          `json:"date"`
	Amount money.Amount `json:"amount"` // credited or, from a person, what came back to the wallet
	Reason string       `json:"reason,omitempty"`

	// From a bank.
	File    string `json:"file,omitempty"`
	Account string `json:"account,omitempty"`
	Shared  bool   `json:"shared,omitempty"` // it fits another payout as well, and so proves nothing

	// From a person.
	By       string  `json:"by,omitempty"`
	Recorded Instant `json:"recorded_at,omitempty"`
}

// Source says who made the claim.
func (c *Claim) Source() string {
	if c.By != "" {
		return fmt.Sprintf("%s's attestation", c.By)
	}
	return "the bank's statement"
}

// Attestation is a named person's word about a payout.
type Attestation struct {
	Subject Subject
	Claim
}

// Decision returns the attestation as the audit trail has it.
func (a *Attestation) Decision() Decision {
	value := strings.TrimSpace(fmt.Sprint(a.Fate, " ", a.Day, " ", a.Amount))
	return Decision{At: a.Recorded, By: a.By, Act: Attest, On: string(a.Subject), Value: value, Reason: a.Reason}
}

// Evidence holds the claims about each payout.
type Evidence map[Subject][]Claim
