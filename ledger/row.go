package ledger

import (
	"time"

	"tieout/ledger/money"
)

// Row is one payment as the company has booked it. What the books do not state is zero.
type Row struct {
	ID         string
	Reference  string
	ProviderID string

	Source     money.Amount
	Target     money.Amount
	Fee        money.Amount
	PartnerFee money.Amount // the part of Fee that is the company's own
	Returned   money.Amount

	Created Instant
	Updated Instant // the provider's update time on the last event that was applied

	Provider Name
	Customer Name
	Step     Name  // the books' own status word
	Problem  Name  // why the row cannot be read
	Clues    Name  // where its cells have slid out of their columns, all of them, one to a line
	Line     int32 // where it stood in the file or the query's result

	Type    Type
	State   State
	Keyless bool // its only problem is that it has nothing to be joined by
}

// Unreadable reports whether the row could not be understood; Problem says why.
func (r *Row) Unreadable() bool { return r.Problem != 0 }

// Changed returns the latest time that the row carries.
func (r *Row) Changed() Instant { return max(r.Created, r.Updated) }

// Books is one snapshot of the company's records.
type Books struct {
	Rows []*Row
	// Ledger holds the lines that were really posted. It is nil where only the rows are known.
	Ledger  *Ledger
	Rowless []string // the books ids that lines have, and no row has
	// Balances are the wallets as the books have them at a month's end, where those are read.
	Balances []Balance
	// HasAmounts is false where there is no source or target amount column, so that
	// only statuses can be compared.
	HasAmounts bool
	// Precision is the finest unit of time that the column of update times keeps.
	Precision time.Duration
}

// Ledger is the lines that the company's ledger holds for its payments.
type Ledger struct {
	ByRow        map[string][]BookedLine // by books id
	ByCorrection map[CorrectionID][]BookedLine
	Marked       bool // it has a column for corrections' ids
	Count        int  // of the lines that have an id
	// Loose are the lines with no books id. Once match.SetAside has been through them, they
	// are the lines on the wallets that nothing accounts for.
	Loose   []BookedLine
	Outside map[string]BookedLine // the line that books an outside movement, by its id
}

// BookedLine is one line of the company's ledger: a debit where Amount is positive.
type BookedLine struct {
	Amount     money.Amount
	Account    Name
	Customer   Name
	Correction Name // the id of the correction that it belongs to
	Problem    Name // why it cannot be read
	Date       Day
}
