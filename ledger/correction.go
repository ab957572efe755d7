package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"tieout/internal/word"
	"tieout/ledger/money"
)

// CorrectionID stands for a correction's payment, place and content: C-4QH8D2WZ6N0R.
type CorrectionID string

// AccrualPrefix begins the id of an accrual, in place of a correction's "C-".
const AccrualPrefix = "A-"

// CorrectionStatus is where a correction is on its way to the books.
type CorrectionStatus string

// The statuses of a correction.
const (
	Proposed  CorrectionStatus = "proposed"
	Approved  CorrectionStatus = "approved"
	Sending   CorrectionStatus = "sending"  // handed to the ledger, which has not yet said that it has it
	Exported  CorrectionStatus = "exported" // in a batch that nobody has yet marked as posted
	InDoubt   CorrectionStatus = "unknown"  // sent, and only a person can find out whether it arrived
	Posted    CorrectionStatus = "posted"
	Rejected  CorrectionStatus = "rejected"
	Withdrawn CorrectionStatus = "withdrawn" // the facts behind it changed
)

// Waiting are the statuses of a correction that has not left tieout, and so can be withdrawn.
var Waiting = []CorrectionStatus{Proposed, Approved}

// UnderWay are the statuses of a correction that may or may not be in the ledger.
var UnderWay = []CorrectionStatus{Sending, Exported, InDoubt}

// Outstanding are the statuses of a correction that is not yet posted.
var Outstanding = slices.Concat(Waiting, UnderWay)

// Statuses lists them all.
var Statuses = append([]CorrectionStatus{Posted, Rejected, Withdrawn}, Outstanding...)

// UnmarshalText reads a status.
func (s *CorrectionStatus) UnmarshalText(text []byte) error {
	return word.OneOf(s, text, Statuses)
}

// Correction is a journal entry that brings the books into line with the provider.
// It is never edited: other content is another correction.
type Correction struct {
	ID CorrectionID
	About
	Finding  FindingID // empty for a routine entry
	Movement Movement
	Sequence int // how many corrections were posted before it for this movement of its subject
	Date     Day
	Memo     string
	Lines    []Line
	Basis    Basis
	Progress
}

// Basis is what a correction rests on, beside the provider's record.
type Basis struct {
	Books       string         `json:"books,omitempty"` // stands for what the books said, so that a change can be noticed
	ByReference bool           `json:"by_reference,omitempty"`
	Witnesses   []string       `json:"witnesses,omitempty"` // who supplied an attestation or a link behind it
	Reverses    []CorrectionID `json:"reverses,omitempty"`
	Valued      Day            `json:"valued,omitempty"` // a reversal is valued at the rates of the day that it undoes
}

// Progress is how far a correction has got.
type Progress struct {
	Status   CorrectionStatus
	Approver string
	Via      string  // where it was sent, or the batch that it is in
	Sent     Instant // when it first left tieout
	Showing  Showing
}

// Showing says whether the books that tieout reads include a posted correction. One that
// they show is already in their amounts, and must not be counted a second time.
type Showing string

// A correction that was just posted has no Showing until the books are read again.
const (
	Shown    Showing = "shown"
	NotShown Showing = "not shown"
	Unseen   Showing = "unseen" // nobody looked in time, so it counts as not shown
)

// WitnessedBy reports whether a person supplied evidence for the correction, and so may not approve it.
func (c *Correction) WitnessedBy(name string) bool {
	return slices.ContainsFunc(c.Basis.Witnesses, func(witness string) bool { return word.Fold(witness) == word.Fold(name) })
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
	c.ID = CorrectionID("C-" + Digest(parts...))
	return nil
}

// IDs returns the ids of corrections.
func IDs(corrections []*Correction) []CorrectionID {
	ids := make([]CorrectionID, len(corrections))
	for i, c := range corrections {
		ids[i] = c.ID
	}
	return ids
}

// JournalOrder orders corrections by date, keeping one payment's in the order of its movements.
func JournalOrder(a, b *Correction) int {
	if a.Date != b.Date {
		return cmp.Compare(a.Date, b.Date)
	}
	return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Movement, b.Movement), cmp.Compare(a.ID, b.ID))
}

// CorrectionJSON is a correction as scripts read it and, without its status, as it is posted.
type CorrectionJSON struct {
	ID     CorrectionID     `json:"id"`
	Status CorrectionStatus `json:"status,omitempty"`
	About
	Finding  FindingID      `json:"finding"`
	Movement Movement       `json:"movement"`
	Reverses []CorrectionID `json:"reverses,omitempty"`
	Date     Day            `json:"date"`
	Memo     string         `json:"memo"`
	Lines    []LineJSON     `json:"lines"`
}

// LineJSON is a line with a side for each sign.
type LineJSON struct {
	Account  string         `json:"account"`
	Role     Role           `json:"role"`
	Customer Name           `json:"customer_id"`
	Currency money.Currency `json:"currency"`
	Debit    string         `json:"debit"`
	Credit   string         `json:"credit"`
}

// JSON returns the correction in its published form.
func (c *Correction) JSON() CorrectionJSON {
	object := CorrectionJSON{c.ID, c.Status, c.About, c.Finding, c.Movement, c.Basis.Reverses, c.Date, c.Memo, nil}
	for _, l := range c.Lines {
		debit, credit := l.Sides()
		object.Lines = append(object.Lines, LineJSON{l.Account, l.Role, l.Customer, l.Currency, debit.String(), credit.String()})
	}
	return object
}
