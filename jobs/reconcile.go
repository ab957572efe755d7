package jobs

import (
	"context"
	"fmt"
	"slices"

	"tieout/ledger"
	"tieout/ledger/books"
	"tieout/ledger/match"
)

// maxRounds bounds matching and reading again. One round settles almost everything; a
// reference that it brings to light can call for a second or a third.
const maxRounds = 5

// reconcile matches a provider's payments to its rows, reading by id whatever the matcher asks for.
func (s *sweep) reconcile(ctx context.Context, in match.Input) (match.Result, error) {
	in.Register, in.Coverage, in.Answers = s.saved.Register, &s.coverage, s.answers
	askedHolds := false
	for round := 1; ; round++ {
		s.progress(Progress{Stage: "Matching"})
		in.Evidence = s.evidence
		result := match.Match(in, s.rules)
		if s.only != nil {
			result.Reread, askedHolds = slices.DeleteFunc(result.Reread, func(id string) bool { return !s.only[id] }), true
		}
		if result.Resweep {
			if err := s.again(ctx); err != nil {
				return result, err
			}
			continue
		}
		newHolds := false
		if !askedHolds && slices.ContainsFunc(result.Findings, func(f *ledger.Finding) bool { return f.Kind == ledger.Stuck }) {
			askedHolds, newHolds = true, s.readHolds(ctx)
		}
		if len(result.Reread) == 0 && !newHolds || round >= maxRounds {
			return result, nil
		}
		err := s.reread(ctx, result.Reread)
		if err == nil && s.hasEntries { // a payout that was read by id may be one that evidence awaits
			err = s.joinEvidence(ctx, nil)
		}
		if err != nil {
			return result, err
		}
	}
}

// readHolds looks for compliance holds on virtual accounts, and reports whether there are
// any. They only explain a stuck payment, so a run does without them if it must.
func (s *sweep) readHolds(ctx context.Context) bool {
	held, _ := s.HeldAccounts(ctx)
	for customer, id := range held {
		if s.coverage.Holds[customer] == "" {
			s.coverage.Holds[customer] = "the customer's account " + id
		}
	}
	return len(held) > 0
}

var noProvider = ledger.NameOf("it names no provider, and there are several; add a provider column to the books")

// divide gives each provider its rows, and counts those that name none of them.
func divide(snapshot *books.Snapshot, all accounts) (shares map[ledger.Name]ledger.Books, elsewhere int) {
	rows := map[ledger.Name][]*ledger.Row{}
	for _, row := range snapshot.Rows {
		provider := row.Provider
		if provider == 0 {
			if provider = all[0].name; len(all) > 1 && !row.Unreadable() {
				row.Problem = noProvider
			}
		}
		rows[provider] = append(rows[provider], row)
	}
	shares, elsewhere = map[ledger.Name]ledger.Books{}, len(snapshot.Rows)
	for _, a := range all {
		share := snapshot.Books
		if share.Rows = rows[a.name]; a != all[0] {
			share.Rowless = nil
		}
		shares[a.name] = share
		elsewhere -= len(share.Rows)
	}
	return shares, elsewhere
}

// shortBooks says why the books look cut short, if they do: a broken query or export must
// not become a proposal to book everything again.
func shortBooks(b *books.Snapshot, earlier []ledger.Run, accepted bool) string {
	var last ledger.Run
	for _, run := range earlier {
		if run.HasResult() && !run.BooksShort {
			last = run
		}
	}
	short := func(what, unit string, count, before int) string {
		const advice = "What they lack was not judged. Check the query or the export"
		switch lost := before - count; {
		case count == 0:
			return fmt.Sprintf("%s came back empty. %s.", what, advice)
		case !accepted && (lost >= 5 && lost >= count || lost >= 100 && lost*10 > before):
			return fmt.Sprintf("%s came back with %d %s, and had %d in run %d. %s; if they really are smaller, run once with --accept-smaller-books.",
				what, count, unit, before, last.Number, advice)
		}
		return ""
	}
	problem := short("The books", "rows", len(b.Rows), last.BooksRows)
	if problem == "" && b.Ledger != nil && (b.Ledger.Count > 0 || !accepted && slices.ContainsFunc(b.Rows, func(r *ledger.Row) bool { return r.State.Paid() })) {
		problem = short("The ledger's lines", "lines", b.Ledger.Count, last.BooksLines)
	}
	return problem
}
