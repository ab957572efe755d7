package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"tieout/jobs/alert"
	"tieout/jobs/config"
	"tieout/jobs/schedule"
	"tieout/ledger"
	"tieout/ledger/store"
	"tieout/reports"
)

// Scheduled is the jobs that the configuration schedules.
type Scheduled struct {
	schedule.Scheduler
	store *store.Store
}

// Schedule opens the store and checks that the secrets are there, so that a service that
// could never work fails as it starts.
func Schedule(ctx context.Context, c *config.Config, options Options) (*Scheduled, error) {
	all, err := connect(c)
	if err != nil {
		return nil, err
	}
	all.close()
	_, booksErr := c.BooksSource()
	if _, err := c.Channels(); cmp.Or(booksErr, err) != nil {
		return nil, cmp.Or(booksErr, err)
	}
	s := &Scheduled{}
	if s.store, err = openStore(ctx, c); err != nil {
		return nil, err
	}
	u := unattended{c, options}
	s.Scheduler = schedule.Scheduler{Zone: c.Timezone.Location, Tries: c.Schedule.Tries, RetryAfter: time.Duration(c.Schedule.RetryAfter), Keeper: s, Stalled: u.stalled, Log: options.log(),
		Jobs: []schedule.Job{{Name: "balances", Line: c.Schedule.Balances.Value, Do: u.balances}, {Name: "run", Line: c.Schedule.Run.Value, Do: u.run}}}
	if line := c.Schedule.Close.Value; line.String() != "" {
		s.Jobs = append(s.Jobs, schedule.Job{Name: "close", Line: line, Do: u.close})
	}
	return s, nil
}

// Close closes the store.
func (s *Scheduled) Close() error { return s.store.Close() }

// Hold keeps the turns in the store, under its lock.
func (s *Scheduled) Hold(ctx context.Context, do func(map[string]schedule.Turn, func() error) error) error {
	release, err := s.store.LockSchedule(ctx)
	if errors.Is(err, store.ErrBusy) {
		return nil
	} else if err != nil {
		return err
	}
	defer release()
	const name = "schedule"
	turns := map[string]schedule.Turn{}
	if err := store.Recall(ctx, s.store, name, &turns); err != nil {
		return err
	}
	return do(turns, func() error { return store.Remember(context.WithoutCancel(ctx), s.store, name, turns) })
}

type unattended struct {
	config *config.Config
	Options
}

// stalled tells people that the store cannot be used, so that no job can even start.
func (u unattended) stalled(ctx context.Context, cause error) error {
	_, err := announce(ctx, u.config, alert.Message{Subject: "tieout: the run failed", Body: fmt.Sprintf("No job can start, because the store cannot be used.\n\n%.2000s\n", cause)})
	return err
}

func notNow(err error) error {
	if errors.Is(err, store.ErrBusy) {
		return fmt.Errorf("%w: %w", schedule.ErrNotNow, err)
	}
	return err
}

func (u unattended) run(ctx context.Context) error {
	defer debug.FreeOSMemory() // it is idle until tomorrow
	night, err := RunNight(ctx, u.config, u.Options)
	switch {
	case err != nil:
		return notNow(err)
	case night.Run.Verdict == ledger.Incomplete:
		return errors.New("incomplete: " + night.Run.Problem)
	}
	return night.Untold
}

func (u unattended) balances(ctx context.Context) error {
	_, err := ReadBalances(ctx, u.config, u.Options)
	return err
}

// close drafts the month before this one, unless it is locked.
func (u unattended) close(ctx context.Context) error {
	defer debug.FreeOSMemory()
	month := u.now().Day(u.config.Timezone.Location).Month() - 1
	closed, err := Close(ctx, u.config, Closing{Month: month, By: "the schedule"}, u.Options)
	m := alert.Message{Subject: fmt.Sprintf("tieout: the draft close of %s", month)}
	switch {
	case ctx.Err() != nil, errors.Is(err, store.ErrBusy), err == nil && closed.LockedBy != "":
		return notNow(err)
	case err != nil:
		m.Subject, m.Body = m.Subject+" failed", err.Error()
	default:
		m.Body, m.Attachment = strings.Join(slices.Concat([]string{reports.CloseHeadline(closed.Figures)}, closed.Problems, closed.Obstacles, []string{"The pack is " + closed.Workbook}), "\n"), closed.Workbook
		if closed.Verdict == ledger.Incomplete {
			err = errors.New("incomplete: " + strings.Join(closed.Problems, " "))
		}
	}
	_, untold := announce(ctx, u.config, m)
	return errors.Join(err, untold)
}

// Backup copies the store to a file.
func (r *Results) Backup(ctx context.Context, path string) error { return r.store.Backup(ctx, path) }
