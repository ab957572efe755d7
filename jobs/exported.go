package jobs

import (
	"context"
	"fmt"
	"time"

	"tieout/ledger"
	"tieout/ledger/match"
	"tieout/ledger/store"
	"tieout/reports"
)

// takeExport concludes the sweep of an export. A payment that an earlier export had is gone
// if these cover its day and lack it. Otherwise it stands as it was last read, so that a
// finding does not clear because a file was put away.
func (s *sweep) takeExport(ctx context.Context) error {
	if s.export == nil || !s.coverage.Complete() {
		return nil
	}
	s.coverage.Spans, s.coverage.Files = s.export.Spans()
	note, gone := "gone from "+s.name.String(), map[string]bool{}
	if err := store.Recall(ctx, s.store, note, &gone); err != nil {
		return err
	}
	var lost, left int
	for _, p := range s.saved.Register.Payments {
		if _, covered := s.coverage.Span(p.Created, 0); p.Present() {
			left++
		} else if covered && !gone[p.ID] {
			lost++
		}
	}
	if farSmaller(left, left+lost) && !s.AcceptSmallerBooks {
		list := &s.coverage.Lists[0]
		list.Done, list.Problem = false, fmt.Sprintf("it lacks %d payments that an earlier one had for the same days; if they really are gone, run once with --accept-smaller-books", lost)
		s.coverage.Spans = nil
		return nil
	}
	for _, p := range s.saved.Register.Payments {
		_, covered := s.coverage.Span(p.Created, 0)
		if !p.Present() && (covered || gone[p.ID] || p.Unreadable() && p.Created == 0) {
			s.absent(p.ID)
			gone[p.ID] = true
		} else {
			p.Presence = ledger.Fetched
			delete(gone, p.ID)
		}
	}
	return store.Remember(ctx, s.store, note, gone)
}

// exportProblems says why the exports cannot vouch for the books, if they cannot.
func (s *sweep) exportProblems(t *match.Tally) (problems []string) {
	spans := s.coverage.Spans
	if spans == nil {
		return nil
	}
	if end := spans[len(spans)-1].To; t.LatestUncovered > end && s.began.Sub(end) > time.Duration(s.settings.StaleAfter) {
		problems = append(problems, fmt.Sprintf("The latest export ends on %s, and the books have rows since then. Export it again.", (end-1).Day(s.rules.Zone)))
	}
	if t.Undated > 0 {
		problems = append(problems, reports.Plural(t.Undated, "row has", "rows have")+" no payment in the export, and no date to say whether it covers them. Give the books a created_at column.")
	}
	return problems
}
