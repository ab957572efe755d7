package drill

import (
	"maps"
	"slices"

	"github.com/quagmt/udecimal"

	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/provider/sim"
	"tieout/reports"
)

// auditor holds what tieout says against the truth.
type auditor struct {
	*site
	approved map[ledger.CorrectionID]bool
	contents map[ledger.CorrectionID]string // as first seen
	unpacked map[string]bool                // workbooks, by name
}

func newAuditor(s *site) *auditor {
	return &auditor{site: s, approved: map[ledger.CorrectionID]bool{}, contents: map[ledger.CorrectionID]string{}, unpacked: map[string]bool{}}
}

func (a *auditor) checkRun(report *reports.Nightly, exported []*sim.Row, w *weather) {
	truth := a.company.truth(a.now, a.ledger.posted())
	incomplete := report.Run.Verdict == ledger.Incomplete
	switch {
	case w.hasWithheld() && !incomplete:
		a.failf("promise 3: the provider withheld something, and the verdict is %s", report.Run.Verdict)
	case incomplete && w.outage.part == 0:
		a.failf("everything could be read, and the run is incomplete: %v", report.Problems)
	case incomplete:
		a.checkPartial(report, truth, w)
	default:
		a.checkFindings(report, truth)
		a.checkCorrections(report.Changes.Outstanding, truth)
	}
	a.checkTally(report, exported)
	a.checkWorkbook(report)
}

func (a *auditor) kinds(findings []*ledger.Finding) map[string][]ledger.Kind {
	kinds := map[string][]ledger.Kind{}
	for _, f := range findings {
		record := a.company.record(f.About)
		kinds[record] = append(kinds[record], f.Kind)
	}
	return kinds
}

func sameSet[T ~string](a, b []T) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// checkFindings checks that none is false and none is missed.
func (a *auditor) checkFindings(report *reports.Nightly, truth map[string]*due) {
	found, timing, verdict := a.kinds(report.Changes.Open), a.kinds(report.Timing), ledger.Reconciled
	for _, record := range slices.Sorted(maps.Keys(truth)) {
		d := truth[record]
		if !sameSet(found[record], d.findings) || !sameSet(timing[record], d.timing) {
			a.failf("%s has the findings %v and the timing %v, want %v and %v", record, found[record], timing[record], d.findings, d.timing)
		}
		if len(d.findings) > 0 {
			verdict = ledger.Differences
		}
		delete(found, record)
		delete(timing, record)
	}
	if len(found)+len(timing) > 0 {
		a.failf("false findings %v and timing %v", found, timing)
	}
	if report.Run.Verdict != verdict {
		a.failf("the verdict is %s, want %s", report.Run.Verdict, verdict)
	}
}

// checkPartial checks promise 3. An incomplete run may miss things, but what it opens must be
// true, and what it closes must be gone.
func (a *auditor) checkPartial(report *reports.Nightly, truth map[string]*due, w *weather) {
	unread := func(d *due) bool {
		return w.hasWithheld() && (w.outage.part == customerList || w.outage.part <= laterPages && d.customer == w.outage.customer)
	}
	for _, f := range report.Changes.New() {
		d := truth[a.company.record(f.About)]
		switch {
		case d == nil, !d.paidTwice && !slices.Contains(d.findings, f.Kind): // half of a double payment looks like a single one
			a.failf("promise 3: an incomplete run opened a false %s: %s", f.Kind, f.Message)
		case f.Kind == ledger.MissingAtProvider && unread(d):
			a.failf("promise 3: %s is called missing from a list that was not read", f.Label())
		}
	}
	for _, c := range report.Changes.Proposed {
		d := truth[a.company.record(c.About)]
		if d == nil || len(d.gap) == 0 && !d.paidTwice || slices.Contains(d.findings, ledger.MissingAtProvider) && unread(d) {
			a.failf("promise 3: an incomplete run proposed %v", c.JSON())
		}
	}
	for _, f := range report.Changes.Closed {
		if d := truth[a.company.record(f.About)]; d != nil && !d.paidTwice && slices.Contains(d.findings, f.Kind) {
			a.failf("promise 3: an incomplete run cleared a true %s: %s", f.Kind, f.Message)
		}
	}
}

// count has the shape of the report's counts, whose type the drill may not import.
type count = struct {
	Records int
	Totals  money.Totals
}

// checkTally checks promise 1.
func (a *auditor) checkTally(report *reports.Nightly, exported []*sim.Row) {
	var provider, books count
	for _, p := range a.company.payments {
		provider.Records++
		provider.Totals.AddValue(p.Source, money.MustCurrency(p.SourceCurrency))
	}
	for _, r := range exported {
		books.Records++
		books.Totals.AddValue(udecimal.MustParse(r.Source), money.MustCurrency(r.SourceCurrency))
	}
	tally := report.Providers[0].Tally
	if report.Run.Verdict == ledger.Incomplete {
		provider = count(tally.Provider.Read)
	}
	ties(a, "the provider's records read", provider, tally.Provider.Read)
	ties(a, "the provider's records accounted for", provider, tally.Provider.Outcomes[:]...)
	ties(a, "the rows read", books, tally.Books.Read)
	ties(a, "the rows accounted for", books, tally.Books.Outcomes[:]...)
}

func ties[C ~count](a *auditor, what string, want count, parts ...C) {
	var got count
	for _, part := range parts {
		got.Records += count(part).Records
		for currency, total := range count(part).Totals {
			got.Totals.AddValue(total, currency)
		}
	}
	if got.Records != want.Records || !maps.EqualFunc(got.Totals, want.Totals, udecimal.Decimal.Equal) {
		a.failf("promise 1: %s come to %v, want %v", what, got, want)
	}
}

// checkStore checks that the store holds what the run reported, and what the ledger received.
func (a *auditor) checkStore(report *reports.Nightly, findings []*ledger.Finding, corrections []*ledger.Correction) {
	if stored, reported := a.kinds(findings), a.kinds(report.Changes.Open); !maps.EqualFunc(stored, reported, sameSet) {
		a.failf("the store has the findings %v, and the report %v", stored, reported)
	}
	want := ledger.IDs(report.Changes.Outstanding)
	for _, entry := range a.ledger.posted() {
		want = append(want, entry.ID)
	}
	if !sameSet(ledger.IDs(corrections), want) {
		a.failf("promise 5: the store has the corrections %v, and the report and the ledger %v", ledger.IDs(corrections), want)
	}
	for _, c := range corrections {
		a.checkEntry(c.JSON())
	}
}
