package jobs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tieout/ledger"
	"tieout/ledger/match"
	"tieout/ledger/store"
	"tieout/reports"
)

// Checked is what became of approved corrections when both sides were read again.
type Checked struct {
	Ready     []*ledger.Correction
	Withdrawn []*ledger.Correction // the facts changed
	Held      []*ledger.Correction // something that they rest on could not be read
	Problems  []string             // what that was
}

// Err says why some corrections are held, if they are.
func (c *Checked) Err() error {
	if len(c.Held) == 0 {
		return nil
	}
	return fmt.Errorf("%s could not be checked again, and stayed approved. %s",
		reports.Plural(len(c.Held), "correction", "corrections"), cmp.Or(strings.Join(c.Problems, " "), "Start a run to see why"))
}

// approved returns the approved corrections: those that are named, or all.
func approved(ctx context.Context, s *store.Store, ids []ledger.CorrectionID) ([]*ledger.Correction, error) {
	if len(ids) == 0 {
		return s.Corrections(ctx, ledger.Approved)
	}
	named, err := s.CorrectionsByID(ctx, ids)
	for _, id := range ids {
		i := slices.IndexFunc(named, func(c *ledger.Correction) bool { return c.ID == id })
		if err == nil && (i < 0 || named[i].Approver == "") {
			err = fmt.Errorf("%s is not an approved correction. See: tieout corrections", id)
		}
	}
	return slices.DeleteFunc(named, func(c *ledger.Correction) bool { return c.Status != ledger.Approved }), err
}

// recheck reads both sides again, and keeps the corrections that would be proposed today
// just as they were approved. It needs the trail lock.
func (j *job) recheck(ctx context.Context, corrections []*ledger.Correction, dryRun bool) (*Checked, error) {
	// Reading by id is quicker for a few. But only a sweep can find the retry that a row with
	// no id may by now belong to.
	var wanted []ledger.About
	for _, c := range corrections {
		wanted = append(wanted, c.About)
	}
	read := func(ctx context.Context, a *account) (*sweep, error) { return j.byID(ctx, a, wanted) }
	if len(corrections) > lastResult(j.earlier).Requests || slices.ContainsFunc(corrections, func(c *ledger.Correction) bool { return c.Basis.ByReference }) {
		read = func(ctx context.Context, a *account) (*sweep, error) { return j.sweep(ctx, a, 0) }
	}
	c, err := j.read(ctx, read)
	if err != nil {
		return nil, err
	}
	standing, err := j.store.Standing(ctx)
	if err != nil {
		return nil, err
	}
	changes, err := match.Follow(standing, c.results, j.rules, c.now)
	if err != nil {
		return nil, err
	}

	checked := j.sort(corrections, c, changes)
	if err := j.holdReplayed(ctx, checked); err != nil {
		return nil, err
	}
	if dryRun {
		return checked, nil
	}
	decided := store.Decided{Showings: c.showings}
	for _, correction := range checked.Withdrawn {
		withdraw(&decided, correction, c.now)
	}
	return checked, j.store.Record(ctx, decided)
}

func (j *job) sort(corrections []*ledger.Correction, c *comparison, changes match.Changes) *Checked {
	checked := &Checked{Problems: slices.Clone(j.evidenceProblems)}
	if c.short != "" {
		checked.Problems = append(checked.Problems, c.short)
	}
	drafts, stale, moving := map[ledger.CorrectionID]*ledger.Correction{}, map[ledger.CorrectionID]bool{}, map[ledger.Subject]bool{}
	for i, result := range c.results {
		checked.Problems = append(checked.Problems, j.sweeps[i].problems(&result.Tally)...)
		for _, draft := range result.Corrections {
			drafts[draft.ID] = draft
		}
		for _, f := range result.Timing { // it had settled when it was proposed, so it has changed since
			moving[f.Subject] = true
		}
	}
	for _, correction := range changes.Withdrawn {
		stale[correction.ID] = true
	}
	for _, correction := range corrections {
		switch draft := drafts[correction.ID]; {
		case draft != nil && len(j.evidenceProblems) == 0:
			if draft.Finding == "" { // the last of a finding's entries looks routine once the others are posted
				draft.Finding, draft.Memo = correction.Finding, correction.Memo
			}
			checked.Ready = append(checked.Ready, draft)
		case stale[correction.ID] || moving[correction.Subject]:
			checked.Withdrawn = append(checked.Withdrawn, correction)
		default:
			checked.Held = append(checked.Held, correction)
		}
	}
	return checked
}
