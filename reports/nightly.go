// Package reports turns a run's results into the files that people read. It decides
// nothing, and reads nothing but what it is given.
package reports

import (
	"fmt"
	"time"

	"tieout/ledger"
	"tieout/ledger/match"
	"tieout/reports/sheet"
)

// Nightly is what one run has to tell. Its workbook lists what needs attention, and
// only counts what agrees.
type Nightly struct {
	Run       ledger.Run
	Previous  ledger.Run     // the last one that had a result; its Number is 0 if there was none
	Now       ledger.Instant // as of which it judged
	Zone      *time.Location
	Since     ledger.Instant
	Books     string // where they were read from
	Elsewhere int    // books rows that name a provider that is not configured
	Providers []Provider
	Problems  []string // why it is incomplete
	Advice    []string
	Changes   match.Changes
	Work      ledger.Work
	Owners    []string        // to choose from
	Trail     ledger.Decision // the audit trail's last record
	Timing    []*ledger.Finding
	InTransit []*ledger.Payout
	Ended     []*ledger.Payout // lately credited or returned, or credited short
}

// Provider is one provider's part in a run.
type Provider struct {
	Coverage ledger.Coverage
	Tally    match.Tally
	Requests int
	Refused  int // with a 429
}

// The names of the sheets.
const (
	summarySheet      = "Summary"
	findingsSheet     = "Findings"
	acceptedSheet     = "Accepted"
	transitSheet      = "In transit"
	correctionsSheet  = "Corrections"
	payoutsSheet      = "Payouts"
	creditsSheet      = "Credits"
	timingSheet       = "Timing"
	completenessSheet = "Completeness"
	customersSheet    = "Customers read"
)

// Save writes the workbook.
func (n *Nightly) Save(path string) error {
	book := sheet.New(fmt.Sprintf("tieout run %d, %s", n.Run.Number, n.Run.Started.Clock(n.Zone)))
	book.Page(n.summary())
	sheet.Table(book, findingsSheet, n.findingColumns(), n.Changes.Open)
	sheet.Table(book, transitSheet, n.transitColumns(), n.InTransit)
	sheet.Table(book, correctionsSheet, n.correctionColumns(), postings(n.Changes.Outstanding))
	if len(n.Changes.Accepted) > 0 {
		sheet.Table(book, acceptedSheet, n.acceptedColumns(), n.Changes.Accepted)
	}
	if len(n.Timing) > 0 {
		sheet.Table(book, timingSheet, n.timingColumns(), n.Timing)
	}
	book.Page(n.payoutsPage())
	sheet.Table(book, creditsSheet, n.creditColumns(), n.credits())
	book.Page(n.completeness())
	sheet.Table(book, customersSheet, listColumns(), n.lists())
	if err := book.Save(path); err != nil {
		return fmt.Errorf("writing the workbook %s: %w", path, err)
	}
	return nil
}

// Headline says the verdict in a sentence.
func (n *Nightly) Headline() string {
	run := n.Run
	var headline string
	switch run.Verdict {
	case ledger.Reconciled:
		headline = "Reconciled: the books agree with the provider."
		if run.AcceptedFindings > 0 {
			headline = fmt.Sprintf("Reconciled, apart from %s.", Plural(run.AcceptedFindings, "accepted finding", "accepted findings"))
		}
	case ledger.Incomplete:
		headline = fmt.Sprintf("Incomplete: not everything could be read. %s open so far.", Plural(run.OpenFindings, "finding is", "findings are"))
	default:
		headline = fmt.Sprintf("Differences: %s open, %s new.", Plural(run.OpenFindings, "finding is", "findings are"), Grouped(run.NewFindings))
	}
	if run.StatusesOnly {
		headline += " Only statuses were compared: the books give no amounts."
	}
	return headline
}
