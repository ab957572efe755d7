package match

import (
	"cmp"
	"errors"
	"slices"

	"tieout/ledger"
	"tieout/ledger/journal"
)

// gap is the one subtraction, for a payment with its row or for a row by itself:
//
//	net = postings(provider) − postings(books) − delivered corrections that the books do not show
type gap struct {
	pair
	about ledger.About
	basis ledger.Basis
	dates [ledger.Movements]ledger.Instant // 0 for the day that it is found
	err   error                            // why there can be no entry

	want, gross, net journal.Postings // gross is before corrections
	delivered        []*ledger.Correction
	counted          [ledger.Movements][]*ledger.Correction // those that stand between gross and net

	filing    *journal.Filing // nil unless the ledger's lines are known
	inTransit bool
}

// fileDelivered sorts the delivered corrections by what they are about.
func (m *matcher) fileDelivered() {
	m.Showings = map[ledger.CorrectionID]ledger.Showing{}
	m.delivered.payments, m.delivered.rows = map[string][]*ledger.Correction{}, map[string][]*ledger.Correction{}
	m.delivered.ids = map[ledger.CorrectionID]bool{}
	for _, c := range m.Delivered {
		m.delivered.ids[c.ID] = true
		switch c.Subject {
		case ledger.PaymentSubject(m.Register.Provider, c.ProviderID):
			m.delivered.payments[c.ProviderID] = append(m.delivered.payments[c.ProviderID], c)
		case ledger.RowSubject(m.Register.Provider, c.BooksID):
			m.delivered.rows[c.BooksID] = append(m.delivered.rows[c.BooksID], c)
		}
	}
}

// plain reports whether a row that agrees with its payment, either of which may be nil, is
// all that there is to know: there are no lines to read, and nothing was ever posted for them.
func (m *matcher) plain(p *ledger.Payment, row *ledger.Row) bool {
	return (p == nil || m.delivered.payments[p.ID] == nil) && (row == nil || m.Books.Ledger == nil && m.delivered.rows[row.ID] == nil)
}

// paymentGap returns how far the books are from a payment.
func (m *matcher) paymentGap(c pair) *gap {
	p := c.p
	g := &gap{pair: c, about: m.about(p, c.row), delivered: m.delivered.payments[p.ID]}
	paid, ended := p.Updated, cmp.Or(c.credit.At, p.Updated)
	if p.State.Paid() || p.State == ledger.Returned && p.Type == ledger.OffRamp {
		paid = cmp.Or(p.PaidAt, p.Created)
	} else if p.Debited {
		paid = p.Created
	}
	g.dates = [...]ledger.Instant{paid, ended, ended}

	truth := m.providerFacts(c)
	if g.inTransit = truth.Type == ledger.OffRamp && truth.State == ledger.Sent; g.inTransit {
		truth.State = ledger.Settled // books may count it as credited already; that movement is left to the close
	}
	if g.want, g.err = implied(truth, "at the provider"); c.row == nil && m.nameless.rows {
		g.err = errors.New("an unreadable row may be its booking")
	}
	return m.subtract(g, truth, p)
}

// rowGap returns what it takes to get a row out of the books. Its payment, if it has or had
// one, says whose wallet it was.
func (m *matcher) rowGap(row *ledger.Row, p *ledger.Payment) *gap {
	at := cmp.Or(row.Created, row.Updated)
	g := &gap{pair: pair{row: row}, about: m.about(p, row), dates: [...]ledger.Instant{at, at, at}}
	g.about.Subject = ledger.RowSubject(m.Register.Provider, row.ID)
	switch {
	case p != nil || row.ProviderID != "" || row.State.Void():
	case m.nameless.payments:
		g.err = errors.New("an unreadable record at the provider may be its payment")
	case !m.complete:
		g.err = errors.New("its payment may be under a customer that could not be read")
	}
	whose, _ := m.booksFacts(row, p)
	whose.State = 0
	return m.subtract(g, whose, p)
}

func (m *matcher) subtract(g *gap, truth journal.Facts, p *ledger.Payment) *gap {
	var booked []ledger.BookedLine
	if row := g.row; row != nil {
		g.delivered = slices.Concat(g.delivered, m.delivered.rows[row.ID])
		g.basis.ByReference = row.ProviderID == ""
		if link, linked := m.Links[ledger.RowSubject(m.Register.Provider, row.ID)]; linked && link.Value == row.ProviderID {
			g.basis.Witnesses = []string{link.By}
		}
		if m.Books.Ledger != nil {
			booked = m.ownLines(row)
		}
		g.basis.Books = fingerprint(row, booked)
	}

	var err error
	if m.Books.Ledger != nil {
		g.gross, err = m.lessLines(g, truth, booked)
	} else {
		g.gross, err = m.lessRow(g, truth, p)
	}
	g.err = cmp.Or(g.err, err)
	m.lessCorrections(g)
	if g.filing != nil && len(booked) > 0 {
		g.regroup(m.rules.Zone)
	}
	if g.inTransit {
		g.net[ledger.MovementCredited] = nil
	}
	g.err = cmp.Or(g.err, m.unmarked(g))
	for movement, lines := range g.net {
		if g.err != nil || !m.rules.Chart.Code(lines) {
			g.net[movement] = nil
		}
	}
	return g
}

// fingerprint stands for what the books say about a row.
func fingerprint(r *ledger.Row, lines []ledger.BookedLine) string {
	parts := []string{r.State.String(), r.Source.String(), r.Target.String(), r.Fee.String(), r.PartnerFee.String(), r.Returned.String(), r.Customer.String()}
	for _, l := range lines {
		parts = append(parts, l.Account.String()+" "+l.Amount.String())
	}
	slices.Sort(parts[len(parts)-len(lines):])
	return ledger.Digest(parts...)
}

// lessRow takes a row to have posted what its status and amounts imply.
func (m *matcher) lessRow(g *gap, truth journal.Facts, p *ledger.Payment) (journal.Postings, error) {
	if g.row == nil {
		return g.want, nil
	}
	booked, err := m.booksFacts(g.row, p)
	if err != nil {
		return journal.Postings{}, err
	}
	// A row that agrees has caught up with its corrections, however little it states.
	caughtUp := g.agrees && len(g.delivered) > 0
	if caughtUp {
		booked.Target = truth.Target
	}
	if caughtUp || samePaid(truth, booked) {
		// That movement cancels out, so what the row leaves unsaid about it is in no entry.
		booked.Source, booked.Fees, booked.PartnerFee = truth.Source, truth.Fees, booked.PartnerFee.Or(truth.PartnerFee)
	}
	have, err := implied(booked, "in the books")
	return g.want.Minus(have), err
}

// lessCorrections takes off the corrections that the row's own postings do not include.
func (m *matcher) lessCorrections(g *gap) {
	g.net = g.gross.Minus(journal.Postings{})
	for _, c := range g.delivered {
		lines, inLedger := m.linesOf(c, g)
		if inLedger || c.Showing != ledger.Shown {
			g.net[c.Movement] = journal.Sum(g.net[c.Movement], journal.Reversed(lines))
			g.counted[c.Movement] = append(g.counted[c.Movement], c)
		}
		if inLedger && c.Status == ledger.Posted && c.Showing != ledger.Shown {
			m.Showings[c.ID] = ledger.Shown
		}
	}
	m.firstLook(g)
}

// firstLook learns whether the books show the corrections that were just posted. They do if
// they have moved since, and would be wrong with a correction on top.
func (m *matcher) firstLook(g *gap) {
	for _, c := range g.delivered {
		if c.Status != ledger.Posted || m.Showings[c.ID] == ledger.Shown {
			continue
		}
		net, moved := &g.net[c.Movement], c.Basis.Books != g.basis.Books
		switch lines, _ := m.linesOf(c, g); {
		case c.Showing == ledger.Unseen && c.Basis.Reverses != nil && moved && (g.filing == nil || !m.Books.Ledger.Marked) && len(journal.Sum(*net, lines)) == 0 &&
			!slices.ContainsFunc(g.delivered, func(d *ledger.Correction) bool { return d.Showing == ledger.NotShown }):
			// The books followed a reversal too, so it was no catch-up that moved them before.
			for _, id := range append(slices.Clip(c.Basis.Reverses), c.ID) {
				m.Showings[id] = ledger.Shown
			}
			g.counted[c.Movement] = nil
		case c.Showing != "" || m.Showings[c.ID] != "":
		case moved && (g.filing == nil && (g.err != nil || m.rules.Chart.Code(*net)) || g.filing != nil && !m.Books.Ledger.Marked):
			m.Showings[c.ID], *net = ledger.Shown, journal.Sum(*net, lines)
			g.counted[c.Movement] = slices.DeleteFunc(g.counted[c.Movement], func(d *ledger.Correction) bool { return d == c })
		default:
			m.Showings[c.ID] = ledger.NotShown
		}
	}
}

// leftBehind judges the corrections, and the ledger's lines, whose row is no longer there.
func (m *matcher) leftBehind(rows []*ledger.Row) {
	if len(m.delivered.rows)+len(m.Books.Rowless) == 0 || m.BooksShort {
		return
	}
	gone := map[string]*ledger.Row{}
	for _, id := range m.Books.Rowless {
		for _, line := range m.Books.Ledger.ByRow[id] { // those that touch no wallet may be other business
			if role, _ := m.rules.Chart.Role(line.Account.String(), line.Amount.Currency); role == ledger.Wallet {
				gone[id] = cmp.Or(gone[id], &ledger.Row{ID: id, State: ledger.Failed})
				gone[id].Created, gone[id].Customer = max(gone[id].Created, line.Date.Start(m.rules.Zone)), max(gone[id].Customer, line.Customer)
			}
		}
	}
	for id, delivered := range m.delivered.rows {
		last := delivered[len(delivered)-1]
		gone[id] = &ledger.Row{ID: id, Reference: last.Reference, ProviderID: last.ProviderID, Customer: ledger.NameOf(last.Customer),
			State: ledger.Failed, Created: delivered[0].Date.Start(m.rules.Zone), Updated: last.Date.Start(m.rules.Zone)}
	}
	for _, row := range rows {
		delete(gone, row.ID)
	}
	for _, row := range gone {
		outcome := OutOfScope
		if row.Changed() >= m.rules.Since {
			outcome = m.void(row, nil)
		}
		m.lone = append(m.lone, &Case{Row: row, Outcome: outcome, m: m})
	}
}

// vanished judges what was posted for a payment that the provider no longer has.
func (m *matcher) vanished(p *ledger.Payment) {
	if !m.plain(p, nil) {
		g := &gap{pair: pair{p: p}, about: m.about(p, nil), delivered: m.delivered.payments[p.ID]}
		m.report(m.mend(m.subtract(g, journal.Facts{Customer: p.Customer}, p))...)
	}
}
