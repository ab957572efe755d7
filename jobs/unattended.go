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
	config *config.Config
	store  *store.Store // nil until it could be opened
}

// Schedule checks that the secrets are there, so that a service that could never work fails
// as it starts. It outwaits a store that is down, if there is anyone to tell of that.
func Schedule(ctx context.Context, c *config.Config, options Options) (*Scheduled, error) {
	all, err := connect(c)
	if err != nil {
		return nil, err
	}
	all.close()
	_, booksErr := c.BooksSource()
	channels, err := c.Channels()
	if err := cmp.Or(booksErr, err, c.TryMonitoring()); err != nil {
		return nil, err
	}
	s := &Scheduled{config: c}
	s.store, err = openStore(ctx, c)
	if _, misconfigured := errors.AsType[config.Error](err); misconfigured || err != nil && len(channels) == 0 {
		return nil, err
	}
	u := unattended{c, options}
	s.Scheduler = schedule.Scheduler{Zone: c.Timezone.Location, Tries: c.Schedule.Tries, RetryAfter: time.Duration(c.Schedule.RetryAfter), Keeper: s, Raise: u.raise, Log: options.log(),
		Jobs: []schedule.Job{{Name: "balances", Line: c.Schedule.Balances.Value, Do: u.balances}, {Name: "run", Line: c.Schedule.Run.Value, Do: u.run, Vocal: true}}}
	if line := c.Schedule.Close.Value; line.String() != "" {
		s.Jobs = append(s.Jobs, schedule.Job{Name: "close", Line: line, Do: u.close})
	}
	return s, nil
}

// Close closes the store.
func (s *Scheduled) Close() error {
	if s.store == nil {
		return nil
	}
	return s.store.Close()
}

// Hold keeps the turns in the store, under its lock.
func (s *Scheduled) Hold(ctx context.Context, do func(map[string]schedule.Turn, func() error) error) (err error) {
	if s.store == nil {
		if s.store, err = openStore(ctx, s.config); err != nil {
			return err
		}
	}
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

func (u unattended) raise(ctx context.Context, subject, body string) error {
	return u.say(ctx, alert.Message{Subject: "tieout: " + subject, Body: body + "\n"})
}

// say fails only if nobody was told, since trying again would repeat it to those who were.
func (u unattended) say(ctx context.Context, m alert.Message) error {
	sent, err := announce(ctx, u.config, m)
	if err != nil && len(sent) > 0 {
		u.log().Warn("an alert did not reach everyone", "error", err)
		return nil
	}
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
	switch {
	case err != nil || closed.LockedBy != "":
		return notNow(err)
	case closed.Verdict == ledger.Incomplete:
		return errors.New("incomplete: " + strings.Join(closed.Problems, " "))
	}
	return u.say(ctx, alert.Message{Subject: fmt.Sprintf("tieout: the draft close of %s", month), Attachment: closed.Workbook,
		Body: strings.Join(slices.Concat([]string{reports.CloseHeadline(closed.Figures)}, closed.Obstacles, []string{"The pack is " + closed.Workbook}), "\n")})
}

// Backup copies the store to a file.
func (r *Results) Backup(ctx context.Context, path string) error {
	if len(r.Runs) == 0 {
		return errors.New("the store has no run, so there is nothing to back up. If it should have, check store in the configuration, or restore it")
	}
	return r.store.Backup(ctx, path)
}
