package jobs

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"tieout/ledger"
	"tieout/ledger/match"
	"tieout/provider/lumx"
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
			result.Reread, askedHolds = slices.DeleteFunc(result.Reread, func(id string) bool {
				_, wanted := s.only[id]
				return !wanted
			}), true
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
// any. They only explain a stuck payment, so a run does without them if it must. An event
// counts only where the API says nothing against it.
func (s *sweep) readHolds(ctx context.Context) (found bool) {
	if s.lumx == nil {
		return false
	}
	hold := func(customer ledger.Name, what string) {
		if customer != 0 && s.coverage.Holds[customer] == "" {
			s.coverage.Holds[customer], found = "the customer's account "+what, true
		}
	}
	accounts, _ := s.lumx.Accounts(ctx)
	for _, id := range slices.Sorted(maps.Keys(accounts)) {
		if accounts[id].Held {
			hold(accounts[id].Customer, id)
		}
	}
	events, _ := s.store.CustomerEvents(ctx, s.name, lumx.AccountHeld)
	slices.SortFunc(events, func(a, b *ledger.Event) int { return cmp.Compare(a.Account, b.Account) })
	for _, e := range events {
		if account, listed := accounts[e.Account]; !listed {
			hold(ledger.NameOf(e.Customer), e.Account+", by an event that the API did not confirm")
		} else if account.Held && account.Customer == 0 {
			hold(ledger.NameOf(e.Customer), e.Account)
		}
	}
	return found
}
