package jobs

import (
	"cmp"
	"context"

	"tieout/ledger"
	"tieout/ledger/match"
)

// reread reads payments by id.
func (s *sweep) reread(ctx context.Context, ids []string) error {
	if s.finder == nil {
		return s.relist(ctx, ids)
	}
	return gather(ctx, s, "Reading payments by id", ids, func(ctx context.Context, id string, record recorder) error {
		read, err := s.finder.Payment(ctx, id)
		if fatal := s.fatal(ctx, err); fatal != nil {
			return fatal
		}
		return record(func() {
			switch {
			case err != nil:
				s.answers[id], s.failure = match.NoAnswer, cmp.Or(s.failure, err)
			case read == nil:
				s.absent(id)
			default:
				if s.saved.Enter(read, ledger.Fetched); s.only != nil {
					s.only[id] = read
				}
			}
		})
	})
}

func (s *sweep) absent(id string) {
	s.answers[id] = match.NoSuchPayment
	if place, known := s.saved.Register.Find(id); known && !s.saved.Register.Payments[place].Present() {
		s.saved.Register.Payments[place].Presence = ledger.Gone
	}
}

// relist stands in for reading by id. An API's lists are read once more, since they have
// moved on and rows shift between their pages. An export has nothing to add.
func (s *sweep) relist(ctx context.Context, ids []string) error {
	if s.export == nil && !s.relisted && s.coverage.Complete() {
		s.relisted = true
		if err := s.again(ctx); err != nil {
			return err
		}
	}
	complete := s.coverage.Complete()
	for _, id := range ids {
		switch place, known := s.saved.Register.Find(id); {
		case !complete:
			s.answers[id] = match.NoAnswer
		case known && s.saved.Register.Payments[place].Present():
			s.saved.Register.Payments[place].Presence = ledger.Fetched
		default:
			s.absent(id)
		}
	}
	return nil
}

// byID stands in for a sweep. It takes the stored payments as they are, but for some, which
// the matcher will then ask for.
func (j *job) byID(ctx context.Context, a *account, wanted []ledger.About) (*sweep, error) {
	only := map[string]*ledger.Record{}
	for _, about := range wanted {
		if about.Provider == a.name.String() {
			only[about.ProviderID] = nil
		}
	}
	if a.finder == nil && len(only) > 0 {
		return j.sweep(ctx, a, 0)
	}
	now := j.now()
	saved, err := j.store.Sweep(ctx, a.name, now, now)
	if err != nil {
		return nil, err
	}
	for _, p := range saved.Register.Payments {
		if _, is := only[p.ID]; !is {
			p.Presence = ledger.Listed
		}
	}
	s := &sweep{account: a, job: j, saved: saved, answers: map[string]match.Answer{}, only: only, coverage: ledger.Coverage{Provider: a.name, Started: now}}
	return s, saved.Finish(ctx, now)
}
