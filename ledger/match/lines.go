package match

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"tieout/ledger"
	"tieout/ledger/journal"
)

// ownLines returns the ledger's lines for a row, but for those of corrections that tieout
// delivered, which are counted under their ids.
func (m *matcher) ownLines(row *ledger.Row) []ledger.BookedLine {
	return slices.DeleteFunc(slices.Clone(m.Books.Ledger.ByRow[row.ID]), func(l ledger.BookedLine) bool {
		return l.Correction != 0 && m.delivered.ids[ledger.CorrectionID(l.Correction.String())]
	})
}

// lessLines takes the lines that the company really posted off what it should have.
func (m *matcher) lessLines(g *gap, truth journal.Facts, booked []ledger.BookedLine) (journal.Postings, error) {
	g.filing = &journal.Filing{Chart: m.rules.Chart, Facts: truth}
	if paid, ended := g.days(m.rules.Zone); len(g.want[ledger.MovementReturned]) > 0 && ended > paid {
		g.filing.ReturnedOn = ended
	}
	for _, line := range booked {
		line.Amount = m.rules.Terms.Rename(line.Amount)
		g.filing.File(line)
	}
	// A transfer between two wallets that share an account need not be in the ledger at all.
	if g.row != nil && len(booked) == 0 && len(g.delivered) == 0 && !truth.ForCustomers && truth.From != 0 && truth.To != 0 {
		return journal.Postings{}, nil
	}
	for _, c := range g.delivered {
		for _, line := range m.Books.Ledger.ByCorrection[c.ID] {
			if line.Problem != 0 {
				return journal.Postings{}, errors.New(line.Problem.String())
			}
		}
	}
	return g.filing.From(g.want), nil
}

// days returns when the payment was paid, and when it was credited or returned.
func (g *gap) days(zone *time.Location) (paid, ended ledger.Day) {
	return g.dates[ledger.MovementPaid].Day(zone), g.dates[ledger.MovementReturned].Day(zone)
}

// linesOf returns a correction's lines: the ledger's own, if it has any under that id.
func (m *matcher) linesOf(c *ledger.Correction, g *gap) (lines []ledger.Line, inLedger bool) {
	return m.linesThrough(math.MaxInt32, c, g)
}

// linesThrough is linesOf, less the ledger's lines that are dated after a day.
func (m *matcher) linesThrough(day ledger.Day, c *ledger.Correction, g *gap) (lines []ledger.Line, inLedger bool) {
	if g.filing == nil {
		return c.Lines, false
	}
	ours := m.rules.Chart.Merged(journal.Postings{c.Lines})[0]
	booked := m.Books.Ledger.ByCorrection[c.ID]
	for _, line := range booked {
		line.Amount = m.rules.Terms.Rename(line.Amount)
		l, known := g.filing.Line(line)
		// The ledger need not say whose line it is, since the correction does.
		if i := slices.IndexFunc(ours, func(o ledger.Line) bool {
			return o.Role == l.Role && o.Currency == l.Currency && o.Amount.Sign() == l.Amount.Sign()
		}); i >= 0 && line.Customer == 0 {
			l.Customer = ours[i].Customer
		}
		if known && line.Date <= day {
			lines = append(lines, l)
		}
	}
	if len(booked) == 0 {
		return ours, false
	}
	return g.filing.Balanced(lines), true
}

// regroup joins movements whose differences only undo one another. Lines do not say which
// movement they belong to, so that is tieout's filing and not the ledger's fault.
func (g *gap) regroup(zone *time.Location) {
	paid, credited, returned := &g.net[ledger.MovementPaid], &g.net[ledger.MovementCredited], &g.net[ledger.MovementReturned]
	if both := journal.Sum(*paid, *credited); g.row.State == ledger.Settled && len(both) < len(*paid) {
		*paid, *credited = both, nil
	}
	first, last := g.days(zone)
	if all := journal.Sum(g.net[:]...); len(all) == 0 || first == last && len(*returned) > 0 && len(all) < len(*paid)+len(*returned) {
		g.net = journal.Postings{ledger.MovementReturned: all}
	}
}

// unmarked objects to a further entry where the ledger holds a correction without its id:
// nothing then tells its lines from the company's own.
func (m *matcher) unmarked(g *gap) error {
	for _, c := range g.delivered {
		if g.filing != nil && cmp.Or(m.Showings[c.ID], c.Showing) == ledger.Shown && m.Books.Ledger.ByCorrection[c.ID] == nil && len(slices.Concat(g.net[:]...)) > 0 {
			return fmt.Errorf("no line in books.lines has the correction_id %s", c.ID)
		}
	}
	return nil
}
