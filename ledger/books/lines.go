package books

import (
	"context"
	"maps"
	"slices"
	"strings"

	"tieout/ledger"
)

// LineHeadings are the columns of the ledger's lines.
var LineHeadings = []Heading{{Name: "account"}, {Name: "books_id"}, {Name: "currency"}, {Name: "amount"}, {Name: "date"},
	{"correction_id", true}, {"customer_id", true}}

// ledger reads the ledger's lines. One that cannot be understood is kept, with its problem.
func (s *session) ledger(ctx context.Context) (*ledger.Ledger, error) {
	l := &ledger.Ledger{ByRow: map[string][]ledger.BookedLine{}, ByCorrection: map[ledger.CorrectionID][]ledger.BookedLine{}}
	return l, s.list(ctx, s.Lines, LineHeadings, func(r *listed) error {
		if r.problem != nil { // nothing says whose line it is
			return r.problem
		}
		l.Marked = r.at["correction_id"] >= 0
		row, correction := r.key("books_id"), ledger.CorrectionID(strings.ToUpper(r.key("correction_id")))
		if r.problem != nil {
			return r.problem
		}
		line := ledger.BookedLine{Account: ledger.NameOf(r.key("account")), Customer: ledger.NameOf(r.key("customer_id")), Correction: ledger.NameOf(string(correction)),
			Amount: r.amount("amount"), Date: r.day("date", s.Lines.Format.Zone, false)}
		if r.Undecided() {
			return nil
		}
		if r.problem != nil {
			line.Problem = ledger.NameOf(r.problem.Error())
		}
		if row != "" || correction != "" {
			l.Count++
		}
		if row == "" {
			l.Loose = append(l.Loose, line)
		} else {
			row = strings.Clone(row)
			l.ByRow[row] = append(l.ByRow[row], line)
		}
		if correction != "" {
			correction = ledger.CorrectionID(line.Correction.String()) // not the cell's text, which would keep its line
			l.ByCorrection[correction] = append(l.ByCorrection[correction], line)
		}
		return nil
	})
}

// rowless returns the books ids that lines have, and no row has.
func rowless(b *ledger.Books) []string {
	have := make(map[string]bool, len(b.Rows))
	for _, row := range b.Rows {
		have[row.ID] = true
	}
	return slices.DeleteFunc(slices.Collect(maps.Keys(b.Ledger.ByRow)), func(id string) bool { return have[id] })
}
