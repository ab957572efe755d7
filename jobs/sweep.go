package jobs

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"tieout/ledger"
	"tieout/ledger/match"
	"tieout/ledger/store"
)

// sweep reads one provider into the store.
type sweep struct {
	*account
	*job
	saved     *store.Sweep
	coverage  ledger.Coverage
	answers   map[string]match.Answer
	only      map[string]*ledger.Record // if there was no sweep, the ids that may be read, with what was
	customers []ledger.Customer
	complete  bool // as it ended
	relisted  bool
	rowless   bool  // the books have nothing of this provider
	failure   error // the first reason why an id could not be read
}

// resume sweeps a provider, from where an interrupted sweep stopped if that was lately.
func (j *job) resume(ctx context.Context, a *account) (*sweep, error) {
	return j.sweep(ctx, a, time.Duration(a.settings.ResumeWithin))
}

func (j *job) sweep(ctx context.Context, a *account, resumeWithin time.Duration) (*sweep, error) {
	s := &sweep{account: a, job: j, answers: map[string]match.Answer{}}
	var customers []ledger.Customer
	var listErr error
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		now := j.now()
		s.saved, err = j.store.Sweep(groupCtx, a.name, now, now.Add(-resumeWithin))
		return err
	})
	group.Go(func() error {
		customers, listErr = a.Customers(groupCtx)
		return a.fatal(groupCtx, listErr)
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}

	if a.lumx != nil {
		var err error
		if a.lumx.Familiar, err = s.saved.Familiar(ctx); err != nil {
			return nil, err
		}
		defer func() { a.lumx.Familiar = nil }()
	}
	s.coverage = ledger.Coverage{Provider: a.name, Started: s.saved.Started, Resumed: s.saved.Resumed, Holds: map[ledger.Name]string{}}
	for _, customer := range customers {
		if customer.Held {
			s.coverage.Holds[customer.ID] = "the customer"
		}
	}
	if listErr != nil {
		s.coverage.Gaps = append(s.coverage.Gaps, fmt.Sprintf("The list of customers could not be read whole (%v).", listErr))
	}
	s.customers = customers
	if err := s.walkAll(ctx); err != nil {
		return nil, err
	}
	if err := s.takeExport(ctx); err != nil {
		return nil, err
	}
	return s, s.saved.Finish(ctx, j.now())
}

// problems says, for people, what could not be read.
func (s *sweep) problems(t *match.Tally) []string {
	problems := slices.Concat(s.coverage.Gaps, s.exportProblems(t))
	var unread []ledger.List
	for _, list := range s.coverage.Lists {
		if !list.Done && list.Problem != "" {
			unread = append(unread, list)
		}
	}
	const named = 5
	for _, list := range unread[:min(len(unread), named)] {
		whose := "The list of all payments"
		if s.export != nil {
			whose = "The export"
		}
		if list.Customer.ID != 0 {
			whose = fmt.Sprintf("The payments of customer %s", list.Customer.ID)
		}
		problems = append(problems, fmt.Sprintf("%s could not be read to the end (%s).", whose, list.Problem))
	}
	if len(unread) > named {
		problems = append(problems, fmt.Sprintf("Nor could those of %d more customers.", len(unread)-named))
	}
	if s.rowless {
		problems = append(problems, "The books have no row of this provider, so its payments were not judged. Check the query or the export; if none was ever booked, run with --accept-smaller-books.")
	}
	if s.failure != nil {
		problems = append(problems, fmt.Sprintf("Some payments could not be read by id (%v).", s.failure))
	}
	for i, problem := range problems {
		problems[i] = s.name.String() + ": " + problem
	}
	return problems
}
