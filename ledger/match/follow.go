package match

import (
	"slices"

	"tieout/ledger"
)

// Standing is what earlier runs left open.
type Standing struct {
	Findings    []*ledger.Finding
	Corrections []*ledger.Correction
}

// Changes is how a run moves findings and corrections on.
type Changes struct {
	Open    []*ledger.Finding // all that are open now, worst first
	Opened  []*ledger.Finding
	Changed []*ledger.Finding // still open, with other facts
	Closed  []*ledger.Finding

	Outstanding []*ledger.Correction // all that are not yet posted, in journal order
	Proposed    []*ledger.Correction
	Relabelled  []*ledger.Correction // the same entry, now for another finding or row
	Withdrawn   []*ledger.Correction
}

// Follow opens, keeps and closes findings, and proposes and withdraws corrections.
// Whatever concerns a subject that the run could not decide stays as it was.
func Follow(before Standing, results []Result, rules *Rules, now ledger.Instant) (Changes, error) {
	undecided := func(subject ledger.Subject) bool {
		return slices.ContainsFunc(results, func(r Result) bool { return r.Partial || r.Undecided[subject] })
	}
	var changes Changes
	firstSeen := changes.followFindings(before.Findings, results, undecided, now)

	standing := map[ledger.CorrectionID]*ledger.Correction{}
	for _, c := range before.Corrections {
		standing[c.ID] = c
	}
	drafted := map[ledger.Subject]bool{}
	for _, result := range results {
		for _, c := range result.Corrections {
			drafted[c.Subject] = true
			if c.Date == 0 {
				c.Date = firstSeen[c.Finding].Day(rules.Zone)
			}
			c.Date = max(c.Date, rules.ClosedThrough+1)
			if err := c.Seal(); err != nil {
				return changes, err
			}
			if earlier := standing[c.ID]; earlier != nil {
				c.Status = earlier.Status
				delete(standing, c.ID)
				if c.About != earlier.About || c.Finding != earlier.Finding {
					changes.Relabelled = append(changes.Relabelled, c)
				}
			} else {
				changes.Proposed = append(changes.Proposed, c)
			}
			changes.Outstanding = append(changes.Outstanding, c)
		}
	}
	for _, c := range before.Corrections {
		switch {
		case standing[c.ID] == nil:
		case undecided(c.Subject) && !drafted[c.Subject]:
			changes.Outstanding = append(changes.Outstanding, c)
		default:
			changes.Withdrawn = append(changes.Withdrawn, c)
		}
	}
	slices.SortFunc(changes.Outstanding, ledger.JournalOrder)
	return changes, nil
}

func (c *Changes) followFindings(before []*ledger.Finding, results []Result, undecided func(ledger.Subject) bool, now ledger.Instant) map[ledger.FindingID]ledger.Instant {
	standing := map[ledger.FindingID]*ledger.Finding{}
	for _, f := range before {
		standing[f.ID] = f
	}
	firstSeen := map[ledger.FindingID]ledger.Instant{}
	for _, result := range results {
		for _, f := range result.Findings {
			earlier := standing[f.ID]
			if earlier == nil {
				f.FirstSeen = now
				c.Opened = append(c.Opened, f)
			} else if f.FirstSeen = earlier.FirstSeen; f.Facts() != earlier.Facts() {
				c.Changed = append(c.Changed, f)
			}
			firstSeen[f.ID] = f.FirstSeen
			c.Open = append(c.Open, f)
		}
	}
	for _, f := range before {
		switch {
		case firstSeen[f.ID] != 0:
		case undecided(f.Subject):
			c.Open = append(c.Open, f)
		default:
			f.ClosedAt, f.ClosedAs = now, ledger.Cleared
			c.Closed = append(c.Closed, f)
		}
	}
	for _, findings := range [][]*ledger.Finding{c.Open, c.Opened, c.Closed} {
		slices.SortFunc(findings, ledger.WorstFirst)
	}
	return firstSeen
}
