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
		share.Rows = rows[a.name]
		shares[a.name] = share
		elsewhere -= len(share.Rows)
	}
	return shares, elsewhere
}

// shortBooks says why the books look cut short, if they do: a broken query or export must
// not become a proposal to book everything again.
func shortBooks(rows int, earlier []ledger.Run, accepted bool) string {
	const advice = "Payments without a row were not judged. Check the query or the export"
	if rows == 0 {
		return "The books came back empty. " + advice + "."
	}
	for _, run := range slices.Backward(earlier) {
		if !run.HasResult() || run.BooksShort {
			continue
		}
		if lost := run.BooksRows - rows; !accepted && (lost >= 5 && lost >= rows || lost >= 100 && lost*10 > run.BooksRows) {
			return fmt.Sprintf("The books came back with %d rows, and had %d in run %d. %s; if they really are smaller, run once with --accept-smaller-books.",
				rows, run.BooksRows, run.Number, advice)
		}
		break
	}
	return ""
}
