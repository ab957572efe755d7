package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"tieout/ledger"
	"tieout/ledger/store"
	"tieout/reports"
)

// Ruling is what came of a decision that a person asked for.
type Ruling struct {
	ledger.Decision
	Label   string // the payment's
	Already bool   // it was so before
	Refusal error
}

// desk is the findings and corrections, held still while people decide on them.
type desk struct {
	now         ledger.Instant
	today       ledger.Day
	work        ledger.Work
	findings    map[string]*ledger.Finding
	corrections map[string]*ledger.Correction
	decided     store.Decided
	rulings     []Ruling
}

// atDesk saves what decide decides about the open findings and the corrections with some ids.
func (r *Results) atDesk(ctx context.Context, ids []string, options Options, decide func(*desk)) ([]Ruling, error) {
	release, err := r.store.LockTrail(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	d := &desk{now: options.now(), findings: map[string]*ledger.Finding{}, corrections: map[string]*ledger.Correction{}}
	d.today = d.now.Day(r.config.Timezone.Location)
	named := make([]ledger.CorrectionID, len(ids))
	for i, id := range ids {
		named[i] = ledger.CorrectionID(id)
	}
	findings, findingsErr := r.store.Findings(ctx)
	corrections, correctionsErr := r.store.CorrectionsByID(ctx, named)
	if d.work, err = r.store.Work(ctx); cmp.Or(findingsErr, correctionsErr, err) != nil {
		return nil, cmp.Or(findingsErr, correctionsErr, err)
	}
	for _, f := range findings {
		d.findings[string(f.ID)] = f
	}
	for _, c := range corrections {
		d.corrections[string(c.ID)] = c
	}
	decide(d)
	// Several decisions may have been carried on one correction.
	slices.SortFunc(d.decided.Corrections, ledger.JournalOrder)
	d.decided.Corrections = slices.Compact(d.decided.Corrections)
	return d.rulings, r.store.Record(ctx, d.decided)
}

// Decide makes one decision on each of some findings or corrections. One that is refused
// does not stop the others.
func (r *Results) Decide(ctx context.Context, decision ledger.Decision, ids []string, options Options) ([]Ruling, error) {
	if decision.Act == ledger.Post || decision.Act == ledger.Recall { // a run must see these before it starts, or not at all
		release, err := r.store.LockRun(ctx, true)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	return r.atDesk(ctx, ids, options, func(d *desk) {
		for _, id := range ids {
			decision.On = id
			d.rule(decision, nil)
		}
	})
}

var errAlready = errors.New("already so")

// rule makes a decision, unless there is an objection to it or the rules have one.
func (d *desk) rule(decision ledger.Decision, objection error) {
	decision.At = d.now
	f, c := d.findings[decision.On], d.corrections[decision.On]
	ruling := Ruling{}
	var err error
	switch {
	case f != nil:
		d.work.Attach(f, d.today)
		ruling.Label, err = f.Label(), d.onFinding(&decision, f)
	case c != nil:
		ruling.Label, err = c.Label(), d.onCorrection(decision, c)
	default:
		err, objection = errors.New("it is not an open finding or a correction. See: tieout explain "+decision.On), nil
	}
	if decision.Act == ledger.Assign && err == nil && d.work.FollowUps[decision.On].Owner == decision.Value {
		err = errAlready
	}
	ruling.Decision, ruling.Already = decision, errors.Is(err, errAlready)
	if !ruling.Already {
		ruling.Refusal = cmp.Or(err, objection)
	}
	if d.rulings = append(d.rulings, ruling); err != nil || objection != nil {
		return
	}
	if ledger.Leads[decision.Act] == "" {
		d.work.Apply(decision)
		d.decided.Decisions = append(d.decided.Decisions, decision)
		return
	}
	d.decided.Carry(decision, c)
}

func (d *desk) onFinding(decision *ledger.Decision, f *ledger.Finding) error {
	switch a := f.Acceptance; decision.Act {
	case ledger.Assign:
	case ledger.Note:
		decision.Value = f.Substance()
	case ledger.Accept:
		decision.Value = f.Substance()
		switch {
		case decision.Reason == "":
			return errors.New("accepting it needs a reason")
		case a != nil && a.Reason == decision.Reason && a.Until == decision.Until:
			return errAlready
		case decision.Until != 0 && decision.Until < d.today:
			return fmt.Errorf("%s has passed", decision.Until)
		}
	case ledger.Reopen:
		if a == nil {
			return errAlready
		}
	default:
		return errors.New("it is a finding, and not a correction. For its corrections, see: tieout explain " + decision.On)
	}
	return nil
}

// follows lists the statuses from which a person may make each decision on a correction.
var follows = map[ledger.Act][]ledger.CorrectionStatus{
	ledger.Assign:  ledger.Outstanding,
	ledger.Note:    append([]ledger.CorrectionStatus{ledger.Posted, ledger.Rejected}, ledger.Outstanding...),
	ledger.Approve: {ledger.Proposed, ledger.Rejected},
	ledger.Reject:  ledger.Waiting,
	ledger.Post:    append([]ledger.CorrectionStatus{ledger.Approved}, ledger.UnderWay...),
	ledger.Recall:  ledger.UnderWay,
}

func (d *desk) onCorrection(decision ledger.Decision, c *ledger.Correction) error {
	switch {
	case follows[decision.Act] == nil:
		return errors.New("it is a correction, and not a finding")
	case c.Status == ledger.Leads[decision.Act], decision.Act == ledger.Approve && c.Approver != "":
		return errAlready
	case c.Status == ledger.Withdrawn:
		return errors.New("it was withdrawn, because the facts changed. See: tieout corrections")
	case !slices.Contains(follows[decision.Act], c.Status):
		return fmt.Errorf("it is %s", c.Status)
	case decision.Act == ledger.Approve && c.WitnessedBy(decision.By):
		return fmt.Errorf("it rests on an attestation or a link by %s, so someone else must approve it", decision.By)
	}
	return nil
}

// Review applies the decisions that were typed into a workbook. It refuses one that was made
// on something that has changed since the workbook was written.
func (r *Results) Review(ctx context.Context, path, by string, options Options) ([]Ruling, error) {
	answers, err := reports.ReadAnswers(path, r.config.Timezone.Location)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, a := range answers {
		ids = append(ids, a.On)
	}
	return r.atDesk(ctx, ids, options, func(d *desk) {
		// Each is held against how things stood before any of them.
		objections := make([]error, len(answers))
		for i, a := range answers {
			var now string
			if f := d.findings[a.On]; f != nil {
				d.work.Attach(f, d.today)
				now = reports.FindingState(f)
			} else if c := d.corrections[a.On]; c != nil {
				now = string(c.Status)
			}
			objections[i] = a.Objection(now, d.work.FollowUps[a.On].Owner)
		}
		for i, a := range answers {
			noted := a.Act == ledger.Note && slices.ContainsFunc(d.work.FollowUps[a.On].Notes, func(n ledger.Decision) bool { return n.Reason == a.Reason })
			switch a.By = by; {
			case a.Problem != nil, noted:
				d.rulings = append(d.rulings, Ruling{Decision: a.Decision, Already: noted, Refusal: a.Problem})
			default:
				d.rule(a.Decision, objections[i])
			}
			if last := &d.rulings[len(d.rulings)-1]; last.Refusal != nil && a.Problem == nil {
				last.Refusal = fmt.Errorf("%s: %w", a.Place, last.Refusal)
			}
		}
	})
}
