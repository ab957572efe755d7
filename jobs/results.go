package jobs

import (
	"cmp"
	"context"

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

	store *store.Store
	rails transit.Rails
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
	return &Results{Runs: runs, Last: lastResult(runs), store: s, rails: c.Rules().Rails}, nil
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
