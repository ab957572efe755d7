package jobs

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/journal"
	"tieout/ledger/period"
	"tieout/ledger/store"
	"tieout/reports/export"
)

// Export puts the approved corrections that still hold into a batch, in a format that a
// ledger imports. The batch is recorded before anyone sees it, and is nil if there are none.
func Export(ctx context.Context, c *config.Config, format export.Format, d Delivery, options Options) (batch *ledger.Batch, checked *Checked, err error) {
	checked = &Checked{}
	settings, err := c.ExportSettings(ctx)
	if err != nil {
		return nil, checked, err
	}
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
		if b.Files, err = write(format, settings, checked.Ready); err != nil {
			return err
		}
		decided := written(b, d.By)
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

// write fails only for what a setting would mend.
func write(format export.Format, settings export.Settings, entries []*ledger.Correction) ([][]byte, error) {
	files, err := export.Write(format, settings, entries)
	if err != nil {
		return nil, config.Errorf("%w", err)
	}
	return files, nil
}

func written(b *ledger.Batch, by string) store.Decided {
	return store.Decided{Batch: b, Decisions: []ledger.Decision{{At: b.At, By: by, Act: ledger.WriteBatch, On: b.Name(), Value: b.Sum()}}}
}

// ExportAccruals makes a batch of a month's accruals as its latest close has them, less any
// that were exported before. It returns nil if that leaves nothing.
func (r *Results) ExportAccruals(ctx context.Context, month ledger.Month, format export.Format, by string, options Options) (*ledger.Batch, error) {
	release, err := r.store.LockTrail(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	settings, settingsErr := r.config.ExportSettings(ctx)
	earlier, batchesErr := r.store.Batches(ctx)
	versions, locked, err := r.store.Locks(ctx)
	if !slices.Contains(locked, month) {
		clear(versions)
	}
	closed, closeErr := r.store.ReadClose(ctx, month, versions[month])
	if err := cmp.Or(settingsErr, batchesErr, err, closeErr); err != nil {
		return nil, err
	}
	if closed == nil || closed.Figures.Verdict == ledger.Incomplete {
		return nil, fmt.Errorf("there is no complete close of %s. First: tieout close %[1]s", month)
	}
	b := &ledger.Batch{Number: len(earlier) + 1, At: options.now(), Format: string(format), Accruals: month, Lines: closed.Figures.Accruals.Lines()}
	for _, e := range earlier {
		if e.Accruals == month {
			b.Lines = journal.Sum(b.Lines, journal.Reversed(e.Lines))
		}
	}
	if len(b.Lines) == 0 {
		return nil, nil
	}
	if b.Files, err = write(format, settings, period.Entries(month, "Accruals", b.Lines, b.Number)); err != nil {
		return nil, err
	}
	return b, r.store.Record(ctx, written(b, by))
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
		settings, err := r.config.ExportSettings(ctx)
		if err != nil {
			return b, err
		}
		b.Format = string(format)
		b.Files, err = write(format, settings, append(period.Entries(b.Accruals, "Accruals", b.Lines, b.Number), b.Members...))
		return b, err
	}
	return b, nil
}
