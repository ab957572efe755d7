package jobs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/money"
)

// Attest records a person's word that a payout was credited or returned, and returns the
// payout's story. A claim with no day is of the day that the provider undid the payout, or else
// of today. An amount with no currency is in the one that would have arrived or come back.
func (r *Results) Attest(ctx context.Context, key string, claim ledger.Claim, options Options) (*Story, error) {
	story, err := r.onePayout(ctx, key, claim.Fate)
	if err != nil {
		return nil, err
	}
	p, zone := story.Latest(), r.rails.Zone
	claim.Recorded = options.now()
	today := claim.Recorded.Day(zone)
	if p.Undone() && p.Updated != 0 {
		claim.Day = cmp.Or(claim.Day, min(p.Updated.Day(zone), today))
	}
	claim.Day = cmp.Or(claim.Day, today)
	if usual := map[ledger.Fate]money.Amount{ledger.FateCredited: p.Target, ledger.FateReturned: p.Source}; claim.Amount.Stated() {
		claim.Amount.Currency = cmp.Or(claim.Amount.Currency, usual[claim.Fate].Currency)
	}
	if a := claim.Amount; claim.Fate == ledger.FateReturned && a.Currency == p.Source.Currency && a.Value().GreaterThan(p.Source.Value().Mul64(2)) {
		return nil, config.Errorf("--amount %s is more than twice the %s that was sent. Give what came back to the wallet, or name its --currency", a, p.Source)
	}
	if began := p.Created.Day(zone); claim.Day > today || claim.Day < began {
		return nil, config.Errorf("--date %s is not between the day that the payout began, %s, and today", claim.Day, began)
	}

	registers, err := storedRegisters(ctx, r.config, r.store)
	if err != nil {
		return nil, err
	}
	release, err := r.store.LockTrail(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	attestation := &ledger.Attestation{Subject: ledger.PaymentSubject(p.Provider, p.ID), Claim: claim}
	if _, err := addEvidence(ctx, r.store, r.rails, registers, nil, []*ledger.Attestation{attestation}, claim.Recorded); err != nil {
		return nil, err
	}
	return story, r.conclude(ctx, story)
}

// onePayout returns the one payout that a key names and that could have met a fate.
func (r *Results) onePayout(ctx context.Context, key string, fate ledger.Fate) (*Story, error) {
	stories, err := r.Explain(ctx, key)
	if err != nil {
		return nil, err
	}
	stories = slices.DeleteFunc(stories, func(s *Story) bool {
		p := s.Latest()
		return p == nil || p.Type != ledger.OffRamp || p.State != ledger.Sent && (fate != ledger.FateReturned || !p.Undone())
	})
	switch len(stories) {
	case 0:
		return nil, fmt.Errorf("%q is not a payout that could have been %s. See: tieout explain", key, fate)
	case 1:
		return stories[0], nil
	}
	var ids []string
	for _, s := range stories {
		ids = append(ids, s.ProviderID)
	}
	return nil, fmt.Errorf("%d payouts go by %q. Name one by its id: %s", len(ids), key, strings.Join(ids, ", "))
}
