package jobs

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"tieout/internal/retry"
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

// walkAll reads every payment, customer by customer unless it is told to read them as one list.
func (s *sweep) walkAll(ctx context.Context) error {
	if !s.settings.OneList {
		if err := s.walk(ctx, s.customers); err != nil {
			return err
		}
		return s.walkStrays(ctx)
	}
	if err := s.walk(ctx, []ledger.Customer{{}}); err != nil {
		return err
	}
	all := &s.coverage.Lists[0]
	if all.Done && slices.ContainsFunc(s.saved.Register.Payments, func(p *ledger.Payment) bool { return p.Present() && p.Customer == 0 && !p.Unreadable() }) {
		all.Done, all.Problem = false, "some of its rows name no customer; turn one_list off"
	}
	for _, customer := range s.customers {
		s.coverage.Lists = append(s.coverage.Lists, ledger.List{Customer: customer, Total: -1, Done: s.coverage.Lists[0].Done})
	}
	return nil
}

// walk reads each customer's list from where it had got to.
func (s *sweep) walk(ctx context.Context, customers []ledger.Customer) error {
	var lists []ledger.List
	for _, customer := range customers {
		if list := s.saved.Lists[customer.ID]; !list.Done {
			list.Customer = customer
			lists = append(lists, list)
		}
	}
	err := gather(ctx, s, "Reading customers' payments", lists, func(ctx context.Context, list ledger.List, record recorder) error {
		read := func() error {
			return s.Payments(ctx, list, func(records []ledger.Record, reached ledger.List) error {
				list = reached
				return record(func() {
					for i := range records {
						s.saved.Enter(&records[i], ledger.Listed)
					}
					s.saved.Reached(reached)
				})
			})
		}
		resumedAt := list.Cursor
		err := read()
		if code := retry.Status(err); resumedAt != "" && list.Cursor == resumedAt && code >= http.StatusBadRequest && code < http.StatusTooManyRequests {
			list = ledger.List{Customer: list.Customer} // the saved cursor has expired
			err = read()
		}
		if fatal := s.fatal(ctx, err); fatal != nil || err == nil {
			return fatal
		}
		list.Problem = err.Error()
		return record(func() { s.saved.Reached(list) })
	})
	for _, customer := range customers {
		s.coverage.Lists = append(s.coverage.Lists, s.saved.Lists[customer.ID])
	}
	return err
}

// walkStrays reads the list of all payments if it holds more than the customers' lists
// did: the rest belong to no listed customer.
func (s *sweep) walkStrays(ctx context.Context) error {
	if s.lumx == nil || !s.coverage.Complete() {
		return nil
	}
	total, err := s.lumx.Total(ctx)
	if fatal := s.fatal(ctx, err); fatal != nil {
		return fatal
	}
	if err != nil {
		s.coverage.Gaps = append(s.coverage.Gaps, fmt.Sprintf("The provider's count of all payments could not be read (%v).", err))
		return nil
	}
	for _, p := range s.saved.Register.Payments {
		if p.Present() {
			total--
		}
	}
	if total <= 0 {
		return nil
	}
	return s.walk(ctx, []ledger.Customer{{}})
}

// again reads once more what a resumed sweep had taken over.
func (s *sweep) again(ctx context.Context) error {
	clear(s.saved.Lists)
	s.coverage.Lists, s.coverage.Resumed, s.coverage.Started = nil, false, s.now()
	return s.walkAll(ctx)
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
