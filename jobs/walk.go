package jobs

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"tieout/internal/retry"
	"tieout/ledger"
)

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

// maxPasses is how often a list is read whose rows keep slipping between its pages.
const maxPasses = 3

// walk reads each customer's list from where it had got to. A row that comes twice can make
// up the count for one that slipped between two pages, so a list with too few different rows
// is read again, until all have been met or it gives the very same rows twice.
func (s *sweep) walk(ctx context.Context, customers []ledger.Customer) error {
	var lists []ledger.List
	for _, customer := range customers {
		if list := s.saved.Lists[customer.ID]; !list.Done {
			list.Customer = customer
			lists = append(lists, list)
		}
	}
	earlier := map[ledger.Name][][]int{}
	for pass := 1; len(lists) > 0; pass++ {
		met, err := s.pass(ctx, lists)
		if lists = nil; err != nil {
			return err
		}
		for customer, places := range met {
			list, before := s.saved.Lists[customer], earlier[customer]
			all := slices.Concat(append(before, places)...)
			slices.Sort(all)
			different := list.Rows - len(places) + len(slices.Compact(all)) // with those before a resumption
			switch {
			case !list.Done || different >= list.Total || slices.ContainsFunc(before, func(b []int) bool { return slices.Equal(b, places) }):
			case pass < maxPasses:
				earlier[customer], lists = append(before, places), append(lists, ledger.List{Customer: list.Customer})
			default:
				list.Done, list.Problem = false, fmt.Sprintf("rows kept slipping between its pages: %d were met, and the provider counts %d", different, list.Total)
				s.saved.Reached(list)
			}
		}
	}
	for _, customer := range customers {
		s.coverage.Lists = append(s.coverage.Lists, s.saved.Lists[customer.ID])
	}
	return nil
}

// pass reads lists to their ends, and returns the place of each row's payment, by customer.
func (s *sweep) pass(ctx context.Context, lists []ledger.List) (map[ledger.Name][]int, error) {
	met := map[ledger.Name][]int{}
	return met, gather(ctx, s, "Reading customers' payments", lists, func(ctx context.Context, list ledger.List, record recorder) error {
		read := func() error {
			return s.Payments(ctx, list, func(records []ledger.Record, reached ledger.List) error {
				list = reached
				return record(func() {
					places := met[reached.Customer.ID]
					for i := range records {
						places = append(places, s.saved.Enter(&records[i], ledger.Listed))
					}
					met[reached.Customer.ID] = places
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
