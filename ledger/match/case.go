package match

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"tieout/ledger"
	"tieout/ledger/journal"
	"tieout/ledger/money"
)

// Case is a payment with its row, or either of them alone, to be seen as it stood at some moment.
type Case struct {
	Payment *ledger.Payment // as it is now, with what the evidence adds; nil for a row alone
	Row     *ledger.Row
	Credit  ledger.Credit
	Outcome Outcome
	Place   int
	// Earlier holds the payment's other versions, oldest first. The caller supplies them.
	Earlier []*ledger.Payment

	m      *matcher
	beside *ledger.Payment // that a row alone books a second time
}

// Cases lists everything that was matched. It needs Input.Closing.
func (r *Result) Cases() iter.Seq[*Case] {
	m := r.matcher
	return func(yield func(*Case) bool) {
		for place, p := range m.payments {
			c := &Case{Payment: p, Row: m.Bookings[place].Row, Outcome: m.Bookings[place].Outcome, Place: place, m: m}
			if p.Presence == ledger.Gone {
				c.Outcome = InFinding
			}
			if c.Credit, _ = m.credit(place); !yield(c) {
				return
			}
		}
		for _, c := range m.lone {
			if !yield(c) {
				return
			}
		}
	}
}

// About says which records the case concerns.
func (c *Case) About() ledger.About { return c.m.about(c.Payment, c.Row) }

// Began returns when the payment was created or the row was booked, or 0.
func (c *Case) Began() ledger.Instant {
	switch {
	case c.Payment != nil:
		return cmp.Or(c.Payment.Created, c.Payment.Updated)
	case c.beside != nil:
		return cmp.Or(c.Row.Created, c.Row.Updated, c.beside.Created)
	}
	return cmp.Or(c.Row.Created, c.Row.Updated)
}

// Ended returns when money last moved, as far as is known.
func (c *Case) Ended() ledger.Instant {
	switch {
	case c.Payment == nil:
		return c.Began()
	case c.Credit.Returned:
		return max(c.Payment.Updated, c.Credit.At)
	}
	return c.Payment.Updated
}

// Plain reports whether the books have just what the provider has, so that neither needs working out twice.
func (c *Case) Plain() bool {
	m, p, row := c.m, c.Payment, c.Row
	return c.Outcome == Agreed && p.State.Paid() && m.plain(p, row) && len(m.rules.Terms.Decimals) == 0 && row.Source.Stated() && row.Target.Stated()
}

// Moment is a payment as it stood at some time.
type Moment struct {
	At       ledger.Instant
	Payment  *ledger.Payment // nil if there was none
	Inferred bool            // no version from before that time was ever read
	Opening  bool            // it is the time of the opening balances
}

// At returns the payment as its last version before a time has it.
func (c *Case) At(t ledger.Instant) Moment {
	now := c.Payment
	switch {
	case now == nil || now.Presence == ledger.Gone || c.Began() >= t:
		return Moment{At: t}
	case c.Ended() < t, c.Credit.Returned && c.Credit.At < t && now.Returned.Stated():
		return Moment{At: t, Payment: now}
	}
	then, inferred := *c.m.Register.Payments[c.Place], false
	if then.Updated >= t {
		switch later := sort.Search(len(c.Earlier), func(i int) bool { return c.Earlier[i].Updated >= t }); {
		case later > 0:
			then = *c.Earlier[later-1]
		case then.PaidAt == 0 && then.Type == ledger.OffRamp && then.State == ledger.Returned && then.Target.Stated():
			then.State, then.Returned, inferred = ledger.Sent, money.Amount{}, true // a return comes after a payout, which takes minutes
		default:
			then.State, then.Debited, then.Returned, inferred = ledger.Pending, false, money.Amount{}, true
		}
	}
	if c.Credit.Returned && c.Credit.At < t && (then.State == ledger.Sent || then.Undone()) {
		then.State, then.Returned = now.State, now.Returned
	}
	return Moment{At: t, Payment: &then, Inferred: inferred}
}

// Provider returns what a moment implies, at the provider's exact amounts.
func (c *Case) Provider(at Moment) journal.Postings {
	if at.Payment == nil {
		return journal.Postings{}
	}
	facts := c.m.providerFacts(pair{place: -1, p: at.Payment, row: c.Row})
	rename := c.m.rules.Terms.Rename
	if c.Credit.Returned && c.Credit.At >= at.At { // the refund that the row has was yet to come
		facts.Returned = money.Amount{}
	}
	facts.Source, facts.Target, facts.Returned = rename(at.Payment.Source), rename(at.Payment.Target), rename(at.Payment.Returned).Or(facts.Returned)
	if facts.State == ledger.Unknown {
		facts.State = ledger.Pending
	}
	postings, _ := wallets(facts) // what cannot be worked out stays unexplained
	return postings
}

// wallets returns postings that are right as far as the wallets and money in transit go,
// which need no fee, and only one side of a conversion.
func wallets(f journal.Facts) (journal.Postings, error) {
	f.ForCustomers, f.Fees = false, [2]money.Amount{nothing}
	switch f.Type {
	case ledger.OnRamp:
		f.Source = money.New(money.Decimal{}, f.Target.Currency)
	case ledger.OffRamp:
		if f.Target.Currency == 0 || !f.Target.Stated() {
			f.Target = money.New(money.Decimal{}, f.Source.Currency)
		}
	}
	postings, err := journal.Implied(f)
	if err != nil {
		return journal.Postings{}, err
	}
	return postings, nil
}

// delivered returns the case's corrections that have left tieout.
func (c *Case) delivered() (corrections []*ledger.Correction) {
	if c.Row != nil {
		corrections = c.m.delivered.rows[c.Row.ID]
	}
	if c.Payment != nil {
		corrections = slices.Concat(c.m.delivered.payments[c.Payment.ID], corrections)
	}
	return corrections
}

// BookedBefore reports whether all that the books have of the case is dated before a time.
func (c *Case) BookedBefore(t ledger.Instant) bool {
	lines, day := c.m.Books.Ledger, (t - 1).Day(c.m.rules.Zone)
	switch {
	case c.delivered() != nil: // what was corrected has its own dates, and is worked out from them
		return false
	case c.Row == nil:
		return true
	case lines == nil:
		return c.Row.Created < t
	}
	return !slices.ContainsFunc(lines.ByRow[c.Row.ID], func(l ledger.BookedLine) bool { return l.Date > day })
}

// bookedLater reports whether a balance that the books give for a moment lacks the row. Such
// a balance goes by the books' own dates, and a row with none is not put before the opening.
func (c *Case) bookedLater(at Moment) bool {
	given := at.Opening || c.m.Books.Balances != nil
	return c.Row != nil && (given && c.Row.Created >= at.At || at.Opening && c.Began() == 0)
}

// Books returns what the books had posted by a moment, with the corrections dated before it.
// Lines go by their own dates. A row is taken as it is now, less what had not yet happened.
func (c *Case) Books(at Moment) ([]ledger.Line, error) {
	m, day := c.m, (at.At - 1).Day(c.m.rules.Zone)
	g := &gap{delivered: c.delivered()}
	var facts journal.Facts
	if c.Row != nil {
		facts, _ = m.booksFacts(c.Row, cmp.Or(c.Payment, c.beside))
		rebook(&facts, c.Row, cmp.Or(c.Payment, c.beside))
	} else {
		facts = m.providerFacts(pair{place: -1, p: c.Payment})
	}

	var postings journal.Postings
	var err error
	if m.Books.Ledger != nil {
		g.filing = &journal.Filing{Chart: m.rules.Chart, Facts: facts}
		if c.Row != nil {
			for _, line := range m.ownLines(c.Row) {
				if line.Amount = m.rules.Terms.Rename(line.Amount); line.Date <= day && line.Problem == 0 {
					g.filing.File(line)
				}
			}
		}
		if postings = g.filing.Postings; c.Row != nil && len(m.Books.Ledger.ByRow[c.Row.ID])+len(g.delivered) == 0 && facts.From != 0 && facts.To != 0 {
			postings, err = c.rowAt(at, facts) // between two wallets that share an account, only the row tells
		}
	} else if c.Row != nil {
		postings, err = c.rowAt(at, facts)
	}

	lines := slices.Concat(postings[:]...)
	for _, correction := range g.delivered {
		own, inLedger := m.linesThrough(day, correction, g)
		inRow := cmp.Or(m.Showings[correction.ID], correction.Showing) == ledger.Shown && (g.filing != nil || !c.bookedLater(at))
		switch {
		case inLedger, correction.Status == ledger.Posted && !inRow && correction.Date <= day:
			lines = append(lines, own...)
		case correction.Status == ledger.Posted && inRow && correction.Date > day && g.filing == nil && c.Ended() < at.At:
			lines = append(lines, journal.Reversed(own)...)
		}
	}
	return lines, err
}

func (c *Case) rowAt(at Moment, facts journal.Facts) (journal.Postings, error) {
	row, then := c.Row, at.Payment
	switch {
	case c.Began() >= at.At, c.bookedLater(at), row.Unreadable(), row.State == ledger.Unknown, then == nil && facts.Type == ledger.Transfer && c.beside == nil:
		return journal.Postings{}, nil
	case c.Ended() < at.At:
	case then.State == ledger.Pending:
		facts.State, facts.Debited, facts.Returned = ledger.Pending, c.m.rules.PayoutsBooked == AtRequest, money.Amount{}
	case then.State.Paid() && c.Payment.State == ledger.Returned && (row.State == ledger.Returned || row.State.Void()):
		facts.State, facts.Returned = ledger.Settled, money.Amount{}
	case !then.Returned.Stated():
		facts.Returned = money.Amount{}
	}
	if p := c.Payment; p != nil { // a currency is no amount, and the provider may lend it
		facts.Source.Currency = cmp.Or(facts.Source.Currency, c.m.rules.Terms.Rename(p.Source).Currency)
		facts.Target.Currency = cmp.Or(facts.Target.Currency, c.m.rules.Terms.Rename(p.Target).Currency)
	}
	return wallets(facts)
}
