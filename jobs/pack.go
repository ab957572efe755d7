package jobs

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tieout/internal/whole"
	"tieout/ledger"
	"tieout/ledger/store"
)

// packPath names a month's pack: its draft, or a version that was locked.
func (k *closer) packPath(version int) (string, error) {
	suffix := map[int]string{0: "-draft", 1: ""}[version]
	if version > 1 {
		suffix = fmt.Sprint("-v", version)
	}
	return filepath.Abs(filepath.Join(k.config.Path(k.config.Reports), fmt.Sprintf("close-%s%s.xlsx", k.Month, suffix)))
}

// write writes the pack and, if that was asked for and nothing stands in the way, locks the month.
func (k *closer) write(ctx context.Context) (*Closed, error) {
	k.progress(Progress{Stage: "Writing the pack"})
	k.sweeps, k.registers = nil, nil // room for the pack
	p, night := &k.pack, k.pack.Night
	covered := func(findings []*ledger.Finding) []*ledger.Finding {
		return slices.DeleteFunc(slices.Clone(findings), func(f *ledger.Finding) bool { return !p.Covers(f.Subject) })
	}
	closed, closedErr := k.store.ClosedSince(ctx, p.Since)
	corrections, err := k.store.CorrectionsOf(ctx, k.Month)
	if err := cmp.Or(closedErr, err); err != nil {
		return nil, err
	}
	p.Open, p.Accepted, p.Closed, p.Corrections, p.PreparedBy = covered(night.Changes.Open), covered(night.Changes.Accepted), covered(closed), corrections, k.By
	p.Obstacles = p.Pack.Obstacles(night.Run, k.rules, p.Open, night.Changes.Outstanding)

	figures := p.Pack.Figures()
	p.Figures, figures.OpenFindings, figures.Verdict = figures, len(p.Open), verdict(night.Problems, len(p.Open))
	figures.Ties, figures.Inferences = figures.Ties && figures.Verdict != ledger.Incomplete, p.Inferences()
	version := 0
	if k.Lock && len(p.Obstacles) == 0 {
		version, figures.LockedBy, figures.LockedAt = k.versions[k.Month]+1, k.By, k.now()
	}
	content, err := p.Workbook()
	if err != nil {
		return nil, err
	}
	result := &Closed{Figures: figures, Problems: night.Problems, Obstacles: p.Obstacles}
	if result.Workbook, err = k.packPath(version); err != nil {
		return nil, err
	}

	// The store comes first: from it, a locked month's pack can always be written again.
	release, err := k.store.LockTrail(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	if version == 0 {
		err = k.store.SaveClose(ctx, 0, figures, nil, nil)
	} else {
		err = k.store.SaveClose(ctx, version, figures, p.Changes, content)
	}
	if err != nil {
		return nil, err
	}
	return result, whole.Write(result.Workbook, content)
}

func (k *closer) again(ctx context.Context) (*Closed, error) {
	sealed, err := k.sealed(ctx, k.Month)
	if err != nil {
		return nil, err
	}
	closed := &Closed{Figures: sealed.Figures}
	if closed.Workbook, err = k.packPath(k.versions[k.Month]); err != nil {
		return nil, err
	}
	if held, err := os.ReadFile(closed.Workbook); err == nil && !bytes.Equal(held, sealed.Pack) { // someone has worked in it
		closed.Workbook = strings.TrimSuffix(closed.Workbook, ".xlsx") + "-as-locked.xlsx"
	}
	return closed, whole.Write(closed.Workbook, sealed.Pack)
}

func (k *closer) sealed(ctx context.Context, month ledger.Month) (*store.Close, error) {
	sealed, err := k.store.ReadClose(ctx, month, k.versions[month])
	if err == nil && sealed == nil {
		err = fmt.Errorf("the close of %s is missing from the store. Restore it from a backup", month)
	}
	return sealed, err
}

// Reopen unlocks the last month that is locked. Its pack and figures stay in the store.
func (r *Results) Reopen(ctx context.Context, month ledger.Month, decision ledger.Decision, options Options) error {
	releaseRun, err := r.store.LockRun(ctx, true)
	if err != nil {
		return err
	}
	defer releaseRun()
	release, err := r.store.LockTrail(ctx)
	if err != nil {
		return err
	}
	defer release()
	switch _, locked, err := r.store.Locks(ctx); {
	case err != nil:
		return err
	case !slices.Contains(locked, month):
		return fmt.Errorf("%s is not locked", month)
	case slices.Max(locked) != month:
		return fmt.Errorf("%s is locked too, and rests on it. Reopen that first", slices.Max(locked))
	}
	decision.At, decision.Act, decision.On = options.now(), ledger.Unlock, month.String()
	return r.store.Record(ctx, store.Decided{Decisions: []ledger.Decision{decision}})
}
