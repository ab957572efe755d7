package drill

import (
	"context"
	"errors"
	"fmt"

	"tieout/jobs"
	"tieout/ledger"
	"tieout/reports"
)

// play goes through the company's nights, and returns all that each left in the store.
func (s *site) play() (outcomes [][]string) {
	repeated := s.dice.IntN(len(s.company.nights))
	for i, night := range s.company.nights {
		s.now = night
		s.company.advance(night)
		s.ledger.forgetKeys()
		if s.rough {
			s.suffer()
		}
		report := s.run(outage{})
		if s.rough && i == repeated {
			s.runAgain(report)
		}
		last := i == len(s.company.nights)-1
		outcomes = append(outcomes, s.morning(report, !last))
		if !last {
			s.post()
		}
	}
	s.auditor.checkFolder()
	return outcomes
}

// suffer makes the runs that go wrong before the night's good one.
func (s *site) suffer() {
	for range s.dice.IntN(3) {
		s.exportBooks()
		s.forecast(outage{})
		s.cutOff(runCut(s.dice), func(ctx context.Context, options jobs.Options) error {
			_, err := jobs.Run(ctx, s.config, options)
			return err
		})
	}
	if s.dice.percent(35) {
		o := outage{part: pick(s.dice, wholeList, laterPages, customerList, singlePayments, slippedRows), customer: pick(s.dice, s.company.Customers...)}
		o.stalls = o.part != slippedRows && s.dice.percent(30)
		s.run(o)
	}
}

func (s *site) run(o outage) *reports.Nightly {
	s.note("run, outage %+v", o)
	rows, w := s.exportBooks(), s.forecast(o)
	report, err := jobs.Run(s.Context(), s.config, s.options())
	s.must(err)
	s.auditor.checkRun(report, rows, w)
	return report
}

func (s *site) runAgain(before *reports.Nightly) {
	unchanged := s.auditor.watchOverwriting(before.Run)
	after := s.run(outage{})
	unchanged()
	if c := after.Changes; after.Run.NewFindings+after.Run.NewCorrections+after.Run.NewVersions+len(c.Closed)+len(c.Changed)+len(c.Withdrawn) > 0 {
		s.failf("promise 6: a second run changed something: %+v", after.Run)
	}
}

// morning reads what the night left and, if there will be a posting, approves most of it.
// What waits may be overtaken by events, and must then be withdrawn.
func (s *site) morning(report *reports.Nightly, approve bool) []string {
	ctx := s.Context()
	results, err := jobs.OpenResults(ctx, s.config)
	s.must(err)
	defer results.Close()
	findings, findingsErr := results.Findings(ctx, jobs.Filter{}, s.options())
	corrections, correctionsErr := results.Corrections(ctx, append([]ledger.CorrectionStatus{ledger.Posted}, ledger.Outstanding...)...)
	payouts, payoutsErr := results.InTransit(ctx)
	s.must(errors.Join(findingsErr, correctionsErr, payoutsErr))
	s.auditor.checkStore(report, findings, corrections)

	outcome := []string{fmt.Sprint(results.Last.Verdict, report.Providers[0].Tally.Provider)}
	for _, f := range findings {
		outcome = append(outcome, fmt.Sprint(f.ID, " ", f.Message, " ", f.Substance(), f.Action, " ", dayOf(f.FirstSeen.In(zone))))
	}
	for _, p := range payouts {
		outcome = append(outcome, fmt.Sprint(*p))
	}
	var ids []string
	for _, c := range corrections {
		outcome = append(outcome, fmt.Sprint(c.JSON()))
		if approve && c.Status == ledger.Proposed && diceFor(s.seed, dayOf(s.now), c.Subject).percent(80) {
			ids, s.auditor.approved[c.ID] = append(ids, string(c.ID)), true
		}
	}
	rulings, err := results.Decide(ctx, ledger.Decision{Act: ledger.Approve, By: "Controller"}, ids, s.options())
	s.must(err)
	for _, r := range rulings {
		s.must(r.Refusal)
	}
	if !approve {
		_, err = results.Verify(ctx)
		s.must(err)
	}
	return outcome
}

func (s *site) post() {
	post := func(ctx context.Context, options jobs.Options) error {
		s.forecast(outage{})
		posting, err := jobs.Post(ctx, s.config, jobs.Delivery{By: "Engineer"}, options)
		return errors.Join(err, posting.Err())
	}
	if s.rough && s.dice.percent(50) {
		s.cutOff(postCut(s.dice), post)
	}
	s.note("post")
	s.must(post(s.Context(), s.options()))
	s.auditor.checkLedger()
}
