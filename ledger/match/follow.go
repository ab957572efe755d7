package match

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"tieout/ledger"
)

// Standing is what earlier runs left open.
type Standing struct {
	Findings    []*ledger.Finding
	Corrections []*ledger.Correction // not yet posted, or rejected
	Work        ledger.Work
}

// Changes is how a run moves findings and corrections on.
type Changes struct {
	Open     []*ledger.Finding // all that are open now, worst first
	Accepted []*ledger.Finding // still there, and not open
	Lapsed   []ledger.Decision // acceptances that no longer hold
	Opened   []*ledger.Finding
	Changed  []*ledger.Finding // still open, with other facts
	Closed   []*ledger.Finding

	Outstanding []*ledger.Correction // all that are not yet posted, in journal order
	Proposed    []*ledger.Correction
	Relabelled  []*ledger.Correction // the same entry, now for another finding or row, or on another basis
	Withdrawn   []*ledger.Correction
}

// Follow opens, keeps and closes findings, and proposes and withdraws corrections.
// Whatever concerns a subject that the run could not decide stays as it was.
func Follow(before Standing, results []Result, rules *Rules, now ledger.Instant) (Changes, error) {
	f := following{before: before, results: results, rules: rules, raised: map[ledger.FindingID]*ledger.Finding{}}
	for _, result := range results {
		for _, finding := range result.Findings {
			finding.FirstSeen, finding.New, f.raised[finding.ID] = now, true, finding
			f.Open = append(f.Open, finding)
		}
	}
	for _, earlier := range before.Findings {
		if finding := f.raised[earlier.ID]; finding != nil {
			finding.FirstSeen, finding.New = earlier.FirstSeen, false
		}
	}
	if err := f.corrections(); err != nil {
		return f.Changes, err
	}
	f.findings(now)
	f.setAside(before.Work, now, rules.Zone)
	return f.Changes, nil
}

type following struct {
	Changes
	before  Standing
	results []Result
	rules   *Rules
	raised  map[ledger.FindingID]*ledger.Finding
}

func (f *following) undecided(subject ledger.Subject) bool {
	if month := subject.Month(); month != 0 { // only its close judges a wallet, or that of a later month once it is locked
		return !slices.ContainsFunc(f.results, func(r Result) bool {
			return r.Proves == month || r.Proves > month && month.Last() <= f.rules.ClosedThrough
		})
	}
	return slices.ContainsFunc(f.results, func(r Result) bool { return r.Partial || r.Undecided[subject] })
}

func (f *following) corrections() error {
	standing, rejected := map[ledger.CorrectionID]*ledger.Correction{}, map[ledger.CorrectionID]*ledger.Correction{}
	for _, c := range f.before.Corrections {
		if standing[c.ID] = c; c.Status == ledger.Rejected {
			rejected[undated(c)] = c
		}
	}
	drafted := map[ledger.Subject]bool{}
	for _, result := range f.results {
		for _, c := range result.Corrections {
			drafted[c.Subject] = true
			if c.Date == 0 {
				c.Date = f.raised[c.Finding].FirstSeen.Day(f.rules.Zone)
			}
			c.Date = max(c.Date, f.rules.ClosedThrough+1)
			if err := c.Seal(); err != nil {
				return err
			}
			earlier := standing[c.ID]
			if earlier == nil && len(rejected) > 0 {
				earlier = rejected[undated(c)]
			}
			f.keep(c, earlier)
			delete(standing, c.ID)
		}
	}
	for _, c := range f.before.Corrections {
		switch {
		case standing[c.ID] == nil, c.Status == ledger.Rejected:
		case f.undecided(c.Subject) && !drafted[c.Subject], slices.Contains(ledger.UnderWay, c.Status):
			f.Outstanding = append(f.Outstanding, c)
		default:
			f.Withdrawn = append(f.Withdrawn, c)
		}
	}
	slices.SortFunc(f.Outstanding, ledger.JournalOrder)
	return nil
}

// undated stands for a correction whatever its date, which moves when its month is closed.
func undated(c *ledger.Correction) ledger.CorrectionID {
	same := *c
	same.Date = 0
	_ = same.Seal() // it balanced before
	return same.ID
}

// keep proposes a draft, unless it has been proposed before.
func (f *following) keep(c, earlier *ledger.Correction) {
	if earlier == nil {
		f.Proposed, f.Outstanding = append(f.Proposed, c), append(f.Outstanding, c)
		return
	}
	if c.Progress = earlier.Progress; c.Status == ledger.Rejected {
		if finding := f.raised[c.Finding]; finding != nil {
			finding.Action += fmt.Sprintf(" %s was rejected, so mend the books or accept the finding.", earlier.ID)
		}
		return
	}
	if c.About != earlier.About || c.Finding != earlier.Finding || !reflect.DeepEqual(c.Basis, earlier.Basis) {
		f.Relabelled = append(f.Relabelled, c)
	}
	f.Outstanding = append(f.Outstanding, c)
}

func (f *following) findings(now ledger.Instant) {
	f.Opened = f.New()
	for _, earlier := range f.before.Findings {
		switch finding := f.raised[earlier.ID]; {
		case finding == nil && f.undecided(earlier.Subject):
			earlier.New, f.Open = false, append(f.Open, earlier)
		case finding == nil:
			earlier.ClosedAt, earlier.ClosedAs = now, ledger.Cleared
			f.Closed = append(f.Closed, earlier)
		case !finding.Same(earlier):
			f.Changed = append(f.Changed, finding)
		}
	}
	for _, findings := range [][]*ledger.Finding{f.Open, f.Opened, f.Closed} {
		slices.SortFunc(findings, ledger.WorstFirst)
	}
}

// setAside takes the accepted findings out of the open ones. One whose acceptance has
// stopped holding is new again.
func (c *Changes) setAside(work ledger.Work, now ledger.Instant, zone *time.Location) {
	c.Open = slices.DeleteFunc(c.Open, func(f *ledger.Finding) bool {
		if why := work.Attach(f, now.Day(zone)); why != "" {
			f.New, c.Lapsed = true, append(c.Lapsed, ledger.Decision{At: now, By: ledger.Tieout, Act: ledger.Reopen, On: string(f.ID), Reason: why})
		}
		if f.Acceptance != nil {
			c.Accepted = append(c.Accepted, f)
		}
		return f.Acceptance != nil
	})
}

// New returns the open findings that this run opened, or opened again.
func (c *Changes) New() []*ledger.Finding {
	return slices.DeleteFunc(slices.Clone(c.Open), func(f *ledger.Finding) bool { return !f.New })
}
