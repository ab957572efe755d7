package jobs

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/store"
	"tieout/reports/export"
)

// Export puts the approved corrections that still hold into a batch, in a format that a
// ledger imports. The batch is recorded before anyone sees it, and is nil if there are none.
func Export(ctx context.Context, c *config.Config, format export.Format, d Delivery, options Options) (batch *ledger.Batch, checked *Checked, err error) {
	checked = &Checked{}
	if some, err := d.anything(ctx, c); err != nil || !some {
		return nil, checked, err
	}
	err = deliver(ctx, c, options, func(j *job) error {
		corrections, err := approved(ctx, j.store, d.IDs)
		if err != nil {
			return err
		}
		if checked, err = j.recheck(ctx, corrections, false); err != nil || len(checked.Ready) == 0 {
			return err
		}
		earlier, err := j.store.Batches(ctx)
		if err != nil {
			return err
		}
		b := &ledger.Batch{Number: len(earlier) + 1, At: j.now(), Format: string(format), Corrections: ledger.IDs(checked.Ready)}
		if b.Files, err = export.Write(format, checked.Ready); err != nil {
			return err
		}
		decided := store.Decided{Batch: b, Decisions: []ledger.Decision{{At: b.At, By: d.By, Act: ledger.WriteBatch, On: b.Name(), Value: b.Sum()}}}
		for _, correction := range checked.Ready {
			decided.Carry(ledger.Decision{At: b.At, By: d.By, Act: ledger.Export, Value: b.Name()}, correction)
		}
		if err = j.store.Record(ctx, decided); err == nil {
			batch = b
		}
		return err
	})
	return batch, checked, err
}

// Batch is an export, with those of its corrections that are still in it.
type Batch struct {
	*ledger.Batch
	Members []*ledger.Correction
}

// Batches returns every export, oldest first.
func (r *Results) Batches(ctx context.Context) ([]Batch, error) {
	stored, err := r.store.Batches(ctx)
	batches := make([]Batch, len(stored))
	for i, b := range stored {
		members, membersErr := r.store.CorrectionsByID(ctx, b.Corrections)
		err = cmp.Or(err, membersErr)
		batches[i] = Batch{b, slices.DeleteFunc(members, func(c *ledger.Correction) bool { return c.Via != b.Name() })}
	}
	return batches, err
}

// Batch returns one export as it was written or, if another format is named, in that.
func (r *Results) Batch(ctx context.Context, number int, format export.Format) (Batch, error) {
	batches, err := r.Batches(ctx)
	if err != nil {
		return Batch{}, err
	}
	if number < 1 || number > len(batches) {
		return Batch{}, fmt.Errorf("there is no batch %d. See: tieout corrections batches", number)
	}
	b := batches[number-1]
	if format != "" && string(format) != b.Format {
		b.Format = string(format)
		b.Files, err = export.Write(format, b.Members)
	}
	return b, err
}
