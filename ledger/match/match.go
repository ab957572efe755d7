// Package match compares a provider's payments with the books. It is a pure function
// of its input, with no database, network or clock: what it cannot decide without
// asking the provider again, it hands back as ids to read.
package match

import (
	"slices"
	"strings"
	"time"

	"tieout/ledger"
	"tieout/ledger/journal"
	"tieout/ledger/transit"
)

// Rules are the company's settings.
type Rules struct {
	Zone             *time.Location
	Since            ledger.Instant // records last changed before this are out of scope
	ClosedThrough    ledger.Day
	Timing           time.Duration // a difference this fresh may be a webhook on its way
	StuckAfter       time.Duration
	SwiftStuckAfter  time.Duration
	SharedReferences bool // several payments may be paid under one reference
	PayoutsBooked    PayoutsBooked
	ForCustomers     bool // the wallets hold the customers' money
	Terms            Terms
	Rails            *transit.Rails
	Chart            journal.Chart
}

// PayoutsBooked says when the books take a payout out of the wallet.
type PayoutsBooked string

// The ways of booking a payout.
const (
	AtRequest PayoutsBooked = "at_request"
	WhenSent  PayoutsBooked = "when_sent"
)

// Input is everything that is known about one provider's payments.
type Input struct {
	Register *ledger.Register
	Coverage *ledger.Coverage
	Evidence ledger.Evidence
	Books    ledger.Books                       // the rows that belong to this provider
	Links    map[ledger.Subject]ledger.Decision // the rows that a person joined to a payment
	// Delivered holds the corrections that are posted or on their way.
	Delivered []*ledger.Correction
	// BooksShort says that rows may be missing from Books, so a payment without one proves nothing.
	BooksShort bool
	// Answers holds the ids that were read again without getting a payment.
	Answers map[string]Answer
	Now     ledger.Instant
	Closing bool // keep what Cases needs
}

// Answer is what came of reading an id, where no payment did.
type Answer uint8

// The answers.
const (
	NoSuchPayment Answer = iota + 1
	NoAnswer
)

// Result is what the comparison found.
type Result struct {
	Findings    []*ledger.Finding
	Timing      []*ledger.Finding    // differences too fresh to be findings
	Corrections []*ledger.Correction // drafts: Follow dates and seals them
	InTransit   []*ledger.Payout
	Ended       []*ledger.Payout // lately credited or returned, or credited short
	Reread      []string         // ids to read before matching again
	// Showings holds what was learnt about whether the books show a posted correction.
	Showings map[ledger.CorrectionID]ledger.Showing
	// Undecided are the subjects on which this run has no opinion.
	Undecided map[ledger.Subject]bool
	// Partial says that the books were short, so that nothing can be said to have cleared.
	Partial bool
	// Resweep says that a row may be for a payment made while the sweep was interrupted.
	Resweep  bool
	Bookings []Booking // for each payment, at its place in the register
	Tally    Tally
	// Proves is the month whose wallets the findings cover, if they cover any.
	Proves ledger.Month

	matcher *matcher // only when closing
}

// Booking is what became of one payment.
type Booking struct {
	Row     *ledger.Row
	Outcome Outcome
}

type matcher struct {
	Input
	Result
	rules *Rules
	joins *joins

	payments []*ledger.Payment     // at their places, with what the evidence adds
	lone     []*Case               // the rows that are no payment's own; only when closing
	credits  map[int]ledger.Credit // of the payouts that have evidence

	delivered struct {
		payments, rows map[string][]*ledger.Correction // by id
		ids            map[ledger.CorrectionID]bool
	}

	unread     map[ledger.Name]bool // for each listed customer, whether its list is unfinished
	complete   bool
	lookalikes lookalikes
	named      map[string]bool                // the ids, references and amounts that another record's finding points to
	nameless   struct{ payments, rows bool }  // an unreadable record might be anyone's counterpart
	blindSpot  struct{ inScope, before bool } // a payment's reference is still to be read
}

// Match compares the two sides. While Reread is not empty the result is provisional:
// it is safe to show, and leaves undecided whatever depends on those ids.
func Match(in Input, rules *Rules) Result {
	m := &matcher{Input: in, rules: rules, unread: map[ledger.Name]bool{}, complete: in.Coverage.Complete()}
	m.Partial, m.named = in.BooksShort, map[string]bool{}
	m.Undecided = map[ledger.Subject]bool{}
	m.Bookings = make([]Booking, len(in.Register.Payments))
	for _, list := range in.Coverage.Lists {
		m.unread[list.Customer.ID] = !list.Done
	}
	rows, repeats := distinct(in.Books.Rows)
	for _, row := range in.Books.Rows {
		m.Tally.Books.Read.add(row.Source)
	}
	for _, row := range repeats {
		m.Tally.Books.add(Repeated, row.Source)
	}
	m.fileDelivered()
	m.link(rows)
	m.markUnreadableLines(rows)
	m.credits = map[int]ledger.Credit{}
	m.payments = m.withEvidence()
	joinable, apart := m.joinable(rows)
	m.joins = join(in.Register, m.payments, joinable, rules)
	m.joins.orphans = append(m.joins.orphans, apart...)
	m.survey()
	var disputed []int // judged last, once it is known whether a link_conflict covers them
	for place, p := range m.payments {
		if m.joins.disputed[place] && m.joins.rows[place] == nil {
			disputed = append(disputed, place)
		} else {
			m.payment(place, p)
		}
	}
	for _, place := range disputed {
		m.payment(place, m.payments[place])
	}
	for _, row := range m.joins.orphans {
		m.alone(row, nil, m.orphan(row))
	}
	m.leftBehind(rows)
	slices.Sort(m.Reread)
	m.Reread = slices.Compact(m.Reread)
	if in.Closing {
		m.matcher = m
	}
	return m.Result
}

// survey learns what the verdict on one record needs to know about all the others.
func (m *matcher) survey() {
	var early []string
	for place, p := range m.payments {
		if !p.Present() {
			continue
		}
		if p.Unreadable() && p.Reference == "" && m.joins.rows[place] == nil {
			m.nameless.payments = true
		}
		if m.joins.rows[place] == nil && p.MovesMoney() {
			m.lookalikes.addPayment(p)
		}
		if !m.needsMetadata(place, p) {
			continue
		}
		if m.inScope(pair{p: p, row: m.joins.rows[place]}) {
			m.blindSpot.inScope = true
			m.reread(p.ID)
		} else {
			early = append(early, p.ID)
		}
	}
	for _, row := range m.joins.orphans {
		m.lookalikes.addRow(row)
		if row.Unreadable() && row.Reference == "" && row.ProviderID == "" && m.rowInScope(row) {
			m.nameless.rows = true
			for clue := range strings.SplitSeq(row.Clues.String()+"\n"+row.Source.String(), "\n") {
				m.named[clue] = clue != ""
			}
		}
		// Payments from before the scope are read one by one only when a row is left that needs them.
		if row.ProviderID == "" && !row.State.Void() && m.rowInScope(row) && len(early) > 0 {
			m.blindSpot.before = true
		}
	}
	if m.blindSpot.before && !m.blindSpot.inScope {
		for _, id := range early {
			m.reread(id)
		}
	}
}

// needsMetadata reports whether a payment's reference has to be read before it can be judged.
func (m *matcher) needsMetadata(place int, p *ledger.Payment) bool {
	row := m.joins.rows[place]
	joinedByID := row != nil && row.ProviderID == p.ID
	return p.Bare && p.Presence != ledger.Fetched && (!joinedByID || m.joins.contested[place])
}

// reread asks for an id, unless it has been tried.
func (m *matcher) reread(id string) {
	if m.Answers[id] == 0 {
		m.Reread = append(m.Reread, id)
	}
}

// inScope reports whether anything has happened to a payment since the scope began, on
// either side or at the bank.
func (m *matcher) inScope(c pair) bool {
	since := m.rules.Since
	return c.p.Updated == 0 || max(c.p.Updated, c.p.Noticed) >= since || c.row != nil && c.row.Changed() >= since || c.credit.Returned && c.credit.At >= since ||
		c.row != nil && (m.delivered.payments[c.p.ID] != nil || m.delivered.rows[c.row.ID] != nil) // it may catch up, and change no time
}

func (m *matcher) rowInScope(row *ledger.Row) bool {
	return row.Changed() == 0 || row.Changed() >= m.rules.Since || m.delivered.rows[row.ID] != nil
}

// covered reports whether the sweep read everything that a customer's payment could be in.
// The list of all payments is read only if it has some that theirs lack, which may be anyone's.
func (m *matcher) covered(customer ledger.Name) bool {
	unread, listed := m.unread[customer]
	return m.complete || customer != 0 && listed && !unread && !m.unread[0]
}

// fresh reports whether a record changed so near to a moment that the other side may
// not have caught up. A time far in the future is a wrong clock, and excuses nothing.
func (m *matcher) fresh(changed, moment ledger.Instant) bool {
	return changed > moment.Add(-m.rules.Timing) && changed < m.Now.Add(m.rules.Timing)
}
