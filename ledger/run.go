package ledger

import "time"

// Verdict is a run's answer.
type Verdict string

// The verdicts. A run that has none is still going, or was killed.
const (
	Reconciled  Verdict = "reconciled"  // everything was read and no finding is open
	Differences Verdict = "differences" // everything was read and findings are open
	Incomplete  Verdict = "incomplete"  // something could not be read
	Aborted     Verdict = "failed"      // it stopped with an error and has no result
)

// Run is the record of one reconciliation.
type Run struct {
	Number           int     `json:"run" db:"number"`
	Started          Instant `json:"started_at" db:"started_at"`
	Finished         Instant `json:"finished_at,omitempty" db:"finished_at"`
	Verdict          Verdict `json:"verdict" db:"verdict"`
	ProviderRecords  int     `json:"provider_records" db:"provider_records"`
	NewVersions      int     `json:"new_versions" db:"new_versions"`
	BooksRows        int     `json:"books_rows" db:"books_rows"`
	BooksLines       int     `json:"books_lines,omitempty" db:"books_lines"`
	BooksShort       bool    `json:"books_short,omitempty" db:"books_short"`
	StatusesOnly     bool    `json:"statuses_only,omitempty" db:"statuses_only"`
	OpenFindings     int     `json:"open_findings" db:"open_findings"`
	AcceptedFindings int     `json:"accepted_findings" db:"accepted_findings"`
	NewFindings      int     `json:"new_findings" db:"new_findings"`
	ClearedFindings  int     `json:"cleared_findings" db:"cleared_findings"`
	Timing           int     `json:"timing" db:"timing"`
	Corrections      int     `json:"corrections" db:"corrections"`
	NewCorrections   int     `json:"new_corrections" db:"new_corrections"`
	InTransit        int     `json:"in_transit" db:"in_transit"`
	Requests         int     `json:"requests" db:"requests"`
	Workbook         string  `json:"workbook" db:"workbook"`
	Problem          string  `json:"problem,omitempty" db:"problem"` // why it is incomplete, or failed
}

// HasResult reports whether the run got as far as a workbook.
func (r Run) HasResult() bool { return r.Verdict != "" && r.Verdict != Aborted }

// Coverage is how much of a provider's records a sweep read.
type Coverage struct {
	Provider Name
	Started  Instant
	Resumed  bool
	Lists    []List
	// Gaps says what else could not be read, such as the list of customers. With a gap,
	// any payment may have been missed.
	Gaps []string
	// Holds names the compliance hold (RFI) on a customer, or on one of its accounts.
	Holds map[Name]string
	// Spans says when the payments in a provider's exports were created, in order. It is nil
	// for an API, which covers all time.
	Spans []Span
	Files []Span // each export's own, where Spans joins those that meet
}

// Span is the time from one moment up to, and not including, another.
type Span struct{ From, To Instant }

// Span returns the span that has a moment at least a margin inside it, if one does.
func (c *Coverage) Span(at Instant, margin time.Duration) (Span, bool) {
	for _, span := range c.Spans {
		if span.From.Add(margin) <= at && at.Add(margin) < span.To {
			return span, true
		}
	}
	return Span{}, false
}

// List is the progress through one customer's payments. The list of all payments,
// whoever they belong to, has no customer.
type List struct {
	Customer Customer
	Cursor   string // of the next page
	Pages    int
	Rows     int
	Total    int // the provider's own count, or -1 where it gives none
	Done     bool
	Problem  string // why it could not be read to its end
}

// Complete reports whether everything was read.
func (c *Coverage) Complete() bool {
	for _, list := range c.Lists {
		if !list.Done {
			return false
		}
	}
	return len(c.Gaps) == 0
}
