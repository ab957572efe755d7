package ledger

import (
	"errors"
	"fmt"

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

	CustomerFunds    Role = "customer_funds"
	OwedToRecipients Role = "owed_to_recipients"
	FeesReceivable   Role = "fees_receivable"
	FeeIncome        Role = "fee_income"

	Suspense Role = "suspense"
	Rounding Role = "rounding"
)

// Roles lists every role.
var Roles = []Role{Wallet, Collections, Payouts, InTransit, Fees, Conversion, Transfers,
	DueFromProvider, ReturnsDue, ReturnLosses, Overpayments, CustomerFunds, OwedToRecipients, FeesReceivable, FeeIncome, Suspense, Rounding}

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
