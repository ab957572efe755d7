package jobs

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/store"
)

const (
	eventsAtOnce = 200
	lookEvery    = 250 * time.Millisecond
	// A payment that cannot be read is tried at doubling intervals, and then left to the
	// next run. One that the API does not have gets less long to appear.
	firstWait     = 2 * time.Second
	tryFor        = 24 * time.Hour
	tryMissingFor = 10 * time.Minute
)

// follower reads from the API the payments that events name. It never believes an event's body.
type follower struct {
	Options
	config   *config.Config
	store    *store.Store
	accounts accounts
}

func (f *follower) follow(ctx context.Context) {
	for wait := time.Duration(0); ; {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
		wait = lookEvery
		for i, a := range f.accounts {
			switch done, err := f.catchUp(ctx, a); {
			case ctx.Err() != nil, errors.Is(err, store.ErrBusy):
			case err != nil:
				f.log().Warn("payments that events name could not be read; they will be tried again", "provider", a.name.String(), "error", err)
				// A client that has given up on its provider stays so, and a key's file may have changed.
				if fresh, err := connectTo(f.config, a.settings); err == nil {
					f.accounts[i : i+1].close()
					f.accounts[i] = fresh
				}
				wait = firstWait
			case done == eventsAtOnce:
				wait = 0
			}
		}
	}
}

// catchUp deals with some of the events that are due, and returns how many. It waits for a
// run to end: a run holds every payment's current version, and needs the provider's rate.
func (f *follower) catchUp(ctx context.Context, a *account) (int, error) {
	events, err := f.store.DueEvents(ctx, a.name, f.now(), eventsAtOnce)
	if err != nil || len(events) == 0 || f.store.Running(ctx) {
		return 0, err
	}
	type answer struct {
		record *ledger.Record
		err    error
	}
	answers := map[string]*answer{}
	var group errgroup.Group
	group.SetLimit(a.settings.Concurrency)
	for _, e := range events {
		if answers[e.Payment] == nil {
			read := new(answer)
			answers[e.Payment] = read
			group.Go(func() error {
				read.record, read.err = a.finder.Payment(ctx, e.Payment)
				return read.err
			})
		}
	}
	failure := group.Wait()

	var records []*ledger.Record
	for _, id := range slices.Sorted(maps.Keys(answers)) {
		if answers[id].record != nil {
			records = append(records, answers[id].record)
		}
	}
	now, due := f.now(), map[*ledger.Event]ledger.Instant{}
	if err := f.store.EnterRead(ctx, a.name, records, now); err != nil {
		return 0, err
	}
	for _, e := range events {
		read, age := answers[e.Payment], now.Sub(e.Received)
		if due[e] = 0; read.record == nil && (age < tryMissingFor || read.err != nil && age < tryFor) {
			due[e] = now.Add(max(firstWait, age))
		}
	}
	return len(events), errors.Join(failure, f.store.Postpone(ctx, due))
}
