package ledger

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
)

// Act is what a person, or tieout, did.
type Act string

// The acts. The comment on each says what a decision's Value holds.
const (
	Assign Act = "assign" // the owner
	Note   Act = "note"   // on a finding, its substance
	Accept Act = "accept" // the finding's substance
	Reopen Act = "reopen"
	Link   Act = "link" // the payment's id; it is on a row's subject
	Unlink Act = "unlink"
	Attest Act = "attest" // the outcome and the amount

	Approve  Act = "approve"
	Reject   Act = "reject"
	Withdraw Act = "withdraw"
	Send     Act = "send"   // where to
	Export   Act = "export" // the batch
	Doubt    Act = "doubt"
	Post     Act = "post"   // where to
	Recall   Act = "recall" // it left tieout and did not arrive

	Replay     Act = "replay" // the event's type and id; it is on a finding
	WriteBatch Act = "batch"  // the SHA-256 of its files
	Lock       Act = "lock"   // the SHA-256 of a month's pack, and of its figures
	Unlock     Act = "unlock"
	AddOutside Act = "outside" // the movement
)

// Leads gives the status to which each act brings a correction.
var Leads = map[Act]CorrectionStatus{
	Approve: Approved, Reject: Rejected, Withdraw: Withdrawn, Send: Sending, Export: Exported, Doubt: InDoubt, Post: Posted, Recall: Approved,
}

// Tieout is who made the decisions that no person did.
const Tieout = "tieout"

// Decision is one record of the audit trail. Each record's hash covers the one before it,
// so none can be changed or taken out unnoticed.
type Decision struct {
	Number int     `json:"number"`
	At     Instant `json:"at"`
	By     string  `json:"by"` // a name that was given, not a login
	Act    Act     `json:"act"`
	On     string  `json:"on"` // an id
	Value  string  `json:"value,omitempty"`
	Reason string  `json:"reason,omitempty"`
	Until  Day     `json:"until,omitempty"`
	Hash   string  `json:"hash"`
}

// After returns the decision as the next record of a trail.
func (d Decision) After(previous Decision) Decision {
	d.Number = previous.Number + 1
	var content []byte
	for _, field := range []string{previous.Hash, strconv.Itoa(d.Number), strconv.FormatInt(int64(d.At), 10),
		d.By, string(d.Act), d.On, d.Value, d.Reason, strconv.Itoa(int(d.Until))} {
		content = fmt.Appendf(content, "%d:%s", len(field), field)
	}
	d.Hash = fmt.Sprintf("%x", sha256.Sum256(content))
	return d
}

// Carry brings a correction to where a decision on it leads.
func (d Decision) Carry(c *Correction) {
	switch c.Status = Leads[d.Act]; d.Act {
	case Approve:
		c.Approver = d.By
	case Send, Export:
		c.Via, c.Sent = d.Value, d.At
	case Post:
		c.Via, c.Sent = cmp.Or(c.Via, d.Value), cmp.Or(c.Sent, d.At)
	case Recall:
		c.Via, c.Sent = "", 0
	case Reject, Withdraw:
		c.Approver = ""
	}
}

// Covers reports whether a note or an acceptance was made on a finding as it now stands.
func (d Decision) Covers(f *Finding) bool { return d.At >= f.FirstSeen && d.Value == f.Substance() }

// FollowUp is what people have made of a finding or a correction.
type FollowUp struct {
	Owner      string
	Notes      []Decision
	Acceptance *Decision
	Turns      int // how often it was accepted or reopened
}

// Work is all the standing decisions on findings, and the links.
type Work struct {
	FollowUps map[string]FollowUp  // by id
	Links     map[Subject]Decision // by row
}

// WorkActs are the acts that make up Work.
var WorkActs = []Act{Assign, Note, Accept, Reopen, Link, Unlink}

// NewWork replays decisions, oldest first.
func NewWork(decisions []*Decision) Work {
	w := Work{map[string]FollowUp{}, map[Subject]Decision{}}
	for _, d := range decisions {
		w.Apply(*d)
	}
	return w
}

// Apply takes in one more decision.
func (w Work) Apply(d Decision) {
	f := w.FollowUps[d.On]
	switch d.Act {
	case Assign:
		f.Owner = d.Value
	case Note:
		f.Notes = append(f.Notes, d)
	case Accept:
		f.Acceptance, f.Turns = &d, f.Turns+1
	case Reopen:
		if f.Acceptance = nil; d.By != Tieout { // a lapse is in the workbook that is written before it is recorded
			f.Turns++
		}
	case Link:
		w.Links[Subject(d.On)] = d
	case Unlink:
		delete(w.Links, Subject(d.On))
	}
	w.FollowUps[d.On] = f
}

// Attach gives a finding its follow-up. An acceptance holds only for what was accepted,
// and until its day is over; if there is one that no longer holds, Attach says why.
func (w Work) Attach(f *Finding, today Day) (lapsed string) {
	f.FollowUp = w.FollowUps[string(f.ID)]
	switch a := f.Acceptance; {
	case a == nil:
	case a.At < f.FirstSeen:
		lapsed = "it had closed, and has come back"
	case a.Value != f.Substance():
		lapsed = "the facts changed"
	case a.Until != 0 && a.Until < today:
		lapsed = "it was accepted until " + a.Until.String()
	}
	if lapsed != "" {
		f.Acceptance = nil
	}
	return lapsed
}

// Owners lists the people to whom something is assigned.
func (w Work) Owners() []string {
	var owners []string
	for _, f := range w.FollowUps {
		if f.Owner != "" {
			owners = append(owners, f.Owner)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(owners)))
}

// Batch is the corrections of one export, with the files as they were written.
type Batch struct {
	Number      int
	At          Instant
	Format      string
	Corrections []CorrectionID
	Accruals    Month    `json:",omitempty"` // in place of corrections, this month's accruals
	Lines       []Line   // of those
	Files       [][]byte // several where the format limits a file's length
}

// Name returns what the trail and its corrections call the batch.
func (b *Batch) Name() string { return fmt.Sprint("batch ", b.Number) }

// Sum returns the SHA-256 of its files.
func (b *Batch) Sum() string { return fmt.Sprintf("%x", sha256.Sum256(slices.Concat(b.Files...))) }
