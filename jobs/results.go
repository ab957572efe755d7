package jobs

import (
	"cmp"
	"context"
	"slices"

	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/store"
	"tieout/ledger/transit"
)

// Results answers questions from what runs have stored. It asks neither the provider nor
// the books, and needs no key.
type Results struct {
	Runs []ledger.Run
	Last ledger.Run // the latest that had a result; its Number is 0 if none has

	store  *store.Store
	config *config.Config
	rails  *transit.Rails
}

// OpenResults opens the store.
func OpenResults(ctx context.Context, c *config.Config) (*Results, error) {
	s, err := openStore(ctx, c)
	if err != nil {
		return nil, err
	}
	runs, err := s.Runs(ctx)
	if err != nil {
		return nil, cmp.Or(err, s.Close())
	}
	return &Results{Runs: runs, Last: lastResult(runs), store: s, config: c, rails: c.Rules().Rails}, nil
}

// Close closes the store.
func (r *Results) Close() error { return r.store.Close() }

// Findings returns the open findings, worst first.
func (r *Results) Findings(ctx context.Context) ([]*ledger.Finding, error) {
	return r.store.OpenFindings(ctx)
}

// Corrections returns the corrections that are not yet posted.
func (r *Results) Corrections(ctx context.Context) ([]*ledger.Correction, error) {
	return r.store.OutstandingCorrections(ctx)
}

// InTransit returns the payouts that are sent and not credited.
func (r *Results) InTransit(ctx context.Context) ([]*ledger.Payout, error) {
	return r.store.InTransit(ctx)
}

// Payouts returns every payout in scope that was sent, with where it stands.
func (r *Results) Payouts(ctx context.Context) ([]*ledger.Payout, error) {
	registers, registersErr := storedRegisters(ctx, r.config, r.store)
	entries, entriesErr := r.store.Entries(ctx)
	attestations, err := r.store.Attestations(ctx)
	if err := cmp.Or(registersErr, entriesErr, err); err != nil {
		return nil, err
	}
	evidence, since := transit.Join(entries, attestations, registers).Evidence, r.config.Rules().Since
	var payouts []*ledger.Payout
	for _, register := range registers {
		for _, p := range register.Payments {
			if p.Type == ledger.OffRamp && p.Updated >= since && (p.State == ledger.Sent || p.State == ledger.Returned && p.Target.Stated()) {
				about := p.About(register.Provider)
				payouts = append(payouts, p.Payout(about, r.rails.Credit(p, evidence[about.Subject], r.Last.Finished)))
			}
		}
	}
	slices.SortFunc(payouts, func(a, b *ledger.Payout) int {
		return cmp.Or(cmp.Compare(a.Sent, b.Sent), cmp.Compare(a.Subject, b.Subject))
	})
	return payouts, nil
}
