package jobs

import (
	"cmp"
	"context"

	"tieout/ledger"
	"tieout/ledger/audit"
)

// Verification is what was found whole.
type Verification struct {
	Records     int    `json:"records"`
	Corrections int    `json:"corrections"`
	Batches     int    `json:"batches"`
	Hash        string `json:"hash"` // of the last record
}

// Trail returns the whole audit trail, oldest first.
func (r *Results) Trail(ctx context.Context) ([]*ledger.Decision, error) { return r.store.Trail(ctx) }

// Verify checks the audit trail's chain, and the rest of the store against it. Its error
// names the first thing that is wrong.
func (r *Results) Verify(ctx context.Context) (Verification, error) {
	release, err := r.store.LockTrail(ctx)
	if err != nil {
		return Verification{}, err
	}
	defer release()
	trail, trailErr := r.store.Trail(ctx)
	head, headErr := r.store.Head(ctx)
	batches, batchesErr := r.store.Batches(ctx)
	attestations, attestationsErr := r.store.Attestations(ctx)
	corrections, err := r.store.Corrections(ctx, ledger.Statuses...)
	if err := cmp.Or(r.store.CheckPages(ctx), trailErr, headErr, batchesErr, attestationsErr, err); err != nil {
		return Verification{}, err
	}
	return Verification{len(trail), len(corrections), len(batches), head.Hash},
		cmp.Or(audit.Chain(trail, head), audit.Corrections(trail, corrections), audit.Batches(trail, batches), audit.Attestations(trail, attestations), r.verifyLocks(ctx, trail))
}

func (r *Results) verifyLocks(ctx context.Context, trail []*ledger.Decision) error {
	versions := map[ledger.Month]int{}
	for _, d := range trail {
		var month ledger.Month
		if d.Act != ledger.Lock || month.UnmarshalText([]byte(d.On)) != nil {
			continue
		}
		versions[month]++
		closed, err := r.store.ReadClose(ctx, month, versions[month])
		if err != nil {
			return err
		}
		if closed == nil || closed.Seal != d.Value {
			return audit.Wrong(d, "is about a close that was changed or is gone")
		}
	}
	return nil
}
