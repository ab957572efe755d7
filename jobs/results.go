package jobs

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tieout/internal/word"
	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/store"
	"tieout/ledger/transit"
)

// Results answers questions from what runs have stored, and takes people's decisions on it.
// It asks neither the provider nor the books, and needs no key.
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

// Filter picks findings. What is left empty picks all.
type Filter struct {
	Kinds      []ledger.Kind
	Severities []ledger.Severity
	Customer   string
	Owner      *string // empty for those that have none
	OlderThan  time.Duration
	Accepted   bool // those, in place of the open ones
}

// Findings returns findings, worst first.
func (r *Results) Findings(ctx context.Context, filter Filter, options Options) ([]*ledger.Finding, error) {
	findings, findingsErr := r.store.Findings(ctx)
	work, err := r.store.Work(ctx)
	now := options.now()
	return slices.DeleteFunc(findings, func(f *ledger.Finding) bool {
		work.Attach(f, now.Day(r.config.Timezone.Location))
		return filter.Accepted != (f.Acceptance != nil) ||
			len(filter.Kinds) > 0 && !slices.Contains(filter.Kinds, f.Kind) ||
			len(filter.Severities) > 0 && !slices.Contains(filter.Severities, f.Severity) ||
			filter.Customer != "" && ledger.Key(filter.Customer) != f.Customer ||
			filter.Owner != nil && word.Fold(*filter.Owner) != word.Fold(f.Owner) ||
			filter.OlderThan > 0 && now.Sub(f.FirstSeen) < filter.OlderThan
	}), cmp.Or(findingsErr, err)
}

// Corrections returns the corrections that have any of some statuses.
func (r *Results) Corrections(ctx context.Context, statuses ...ledger.CorrectionStatus) ([]*ledger.Correction, error) {
	return r.store.Corrections(ctx, statuses...)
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
