package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"tieout/ledger/money"
)

// Role is an account's part in an entry. The configuration maps roles to account codes.
type Role string

// The roles; docs/corrections.md shows the entries that use them.
const (
	Wallet          Role = "wallet"
	Collections     Role = "collections"
	Payouts         Role = "payouts"
	InTransit       Role = "in_transit"
	Fees            Role = "fees"
	Conversion      Role = "conversion"
	Transfers       Role = "transfers"
	DueFromProvider Role = "due_from_provider"
	ReturnsDue      Role = "returns_due"
	ReturnLosses    Role = "return_losses"
	Overpayments    Role = "overpayments"
)

// Roles lists every role.
var Roles = []Role{Wallet, Collections, Payouts, InTransit, Fees, Conversion, Transfers,
	DueFromProvider, ReturnsDue, ReturnLosses, Overpayments}

// Line is one posting: a debit where Amount is positive, a credit where it is negative.
type Line struct {
	Role     Role           `json:"role"`
	Account  string         `json:"account"`
	Customer Name           `json:"customer_id"`
	Currency money.Currency `json:"currency"`
	Amount   money.Decimal  `json:"amount"`
}

// Sides returns the debit and the credit, of which one is 0.
func (l Line) Sides() (debit, credit money.Decimal) {
	if l.Amount.IsNeg() {
		return debit, l.Amount.Neg()
	}
	return l.Amount, credit
}

// Movement is one of the dated steps of a payment. Each is corrected by itself, so that
// a December payout and its January return never become one net amount.
type Movement uint8

// The movements, in the order in which they happen.
const (
	MovementPaid Movement = iota
	MovementCredited
	MovementReturned
	Movements // how many there are
)

var movementNames = []string{"paid", "credited", "returned"}

func (m Movement) String() string { return movementNames[m] }

// MarshalText writes the name.
func (m Movement) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads the name.
func (m *Movement) UnmarshalText(text []byte) error { return named(m, movementNames, text) }

// CorrectionID stands for a correction's payment, place and content: C-4QH8D2WZ6N0R.
type CorrectionID string

// CorrectionStatus is where a correction is on its way to the books.
type CorrectionStatus string

// The statuses of a correction.
const (
	Proposed  CorrectionStatus = "proposed"
	Withdrawn CorrectionStatus = "withdrawn" // the facts behind it changed
)

// Correction is a journal entry that brings the books into line with the provider.
// It is never edited: other content is another correction.
type Correction struct {
	ID     CorrectionID
	Status CorrectionStatus
	About
	Finding  FindingID // empty for a routine entry
	Movement Movement
	Sequence int // how many corrections were posted for the subject before it
	Date     Day
	Memo     string
	Lines    []Line
}

// Seal gives a correction its id, and refuses one that does not balance.
func (c *Correction) Seal() error {
	if err := Balanced(c.Lines); err != nil {
		return fmt.Errorf("the entry for %s: %w", c.Subject, err)
	}
	parts := []string{string(c.Subject), c.Movement.String(), strconv.Itoa(c.Sequence), c.Date.String()}
	for _, l := range c.Lines {
		parts = append(parts, string(l.Role), l.Account, l.Customer.String(), l.Currency.String(), l.Amount.String())
	}
	c.ID = CorrectionID("C-" + digest(parts...))
	return nil
}

// Balanced checks that there are lines, and that debits equal credits in each currency.
func Balanced(lines []Line) error {
	if len(lines) == 0 {
		return errors.New("it has no lines")
	}
	var totals money.Totals
	for _, l := range lines {
		totals.AddValue(l.Amount, l.Currency)
	}
	for currency, total := range totals {
		if !total.IsZero() {
			return fmt.Errorf("it is out of balance by %s", money.New(total, currency))
		}
	}
	return nil
}

// JournalOrder orders corrections by date, keeping one payment's in the order of its movements.
func JournalOrder(a, b *Correction) int {
	if a.Date != b.Date {
		return cmp.Compare(a.Date, b.Date)
	}
	return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Movement, b.Movement), cmp.Compare(a.ID, b.ID))
}
