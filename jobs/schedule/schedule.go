// Package schedule does jobs on their cron lines: one at a time, once for each time that
// they fall due, on whichever host gets there first. It knows nothing of what they do.
package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"
)

// Job is something to do on a line.
type Job struct {
	Name string
	Line Line
	Do   func(context.Context) error // with an error, it is tried again
	// Vocal says that it tells people of its own failures, so that the scheduler need not.
	Vocal bool
}

// ErrNotNow is from a job that could not start, and should be asked again soon. It uses up no try.
var ErrNotNow = errors.New("not now")

// Turn is how far a job has got. It is kept where every host sees it.
type Turn struct {
	Due   time.Time `json:"due"`            // the last time that it fell due, or was first scheduled
	Tries int       `json:"tries,omitzero"` // since then
	Again time.Time `json:"again,omitzero"` // when it is next tried, if it has not succeeded
	Begun bool      `json:"begun,omitzero"` // a try has begun and not ended
	Late  bool      `json:"late,omitzero"`  // people have been told that it cannot start
}

// Keeper keeps the turns.
type Keeper interface {
	// Hold calls do with the turns and a way to save them, unless another host holds them.
	Hold(ctx context.Context, do func(turns map[string]Turn, save func() error) error) error
}

// Scheduler does jobs.
type Scheduler struct {
	Jobs       []Job
	Zone       *time.Location
	Tries      int
	RetryAfter time.Duration
	Keeper     Keeper
	Log        *slog.Logger
	// Raise tells people of trouble that no job can tell of, or that it is over.
	Raise func(ctx context.Context, subject, body string) error
}

// overdue is how long a job may run, or wait to start, before people are told.
const overdue = 3 * time.Hour

// glance is the longest sleep. A timer does not notice the clock being set, or a suspended machine.
const glance = time.Minute

// Run does the jobs until the context ends.
func (s *Scheduler) Run(ctx context.Context) {
	raiseAt, raised := time.Now().Add(s.RetryAfter), false
	for ctx.Err() == nil {
		var failure error
		wake := time.Now().Add(glance)
		for _, job := range s.Jobs {
			next := job.Line.Next(time.Now(), s.Zone) // unless the turns say otherwise
			err := s.Keeper.Hold(ctx, func(turns map[string]Turn, save func() error) error {
				err := s.take(ctx, job, turns, save)
				if err == nil {
					next = s.next(job, turns[job.Name])
				}
				return err
			})
			if next.Before(wake) {
				wake = next
			}
			failure = cmp.Or(failure, err)
		}
		if failure == nil || ctx.Err() != nil {
			raiseAt = time.Now().Add(s.RetryAfter)
			raised = raised && ctx.Err() == nil && !s.raise(ctx, "the store can be used again", "Jobs that were missed are being made up.")
		} else if s.Log.Error("the schedule could not be kept", "error", failure); time.Now().After(raiseAt) &&
			s.raise(ctx, "no job can start", fmt.Sprintf("The store cannot be used.\n\n%.2000s", failure)) {
			raiseAt, raised = time.Now().Add(12*time.Hour), true
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Until(wake)):
		}
	}
}

// raise reports whether people were told.
func (s *Scheduler) raise(ctx context.Context, subject, body string) bool {
	err := s.Raise(ctx, subject, body)
	if err != nil {
		s.Log.Warn("an alert could not be sent", "subject", subject, "error", err)
	}
	return err == nil
}

func (s *Scheduler) next(job Job, turn Turn) time.Time {
	next := job.Line.Next(turn.Due, s.Zone)
	if !turn.Again.IsZero() && turn.Again.Before(next) {
		return turn.Again
	}
	return next
}

// take does a job if it is due. However many times were missed, they are made up once.
func (s *Scheduler) take(ctx context.Context, job Job, turns map[string]Turn, save func() error) error {
	now, turn := time.Now().Round(0), turns[job.Name]
	keep := func() error {
		turns[job.Name] = turn
		return save()
	}
	if turn.Begun && turn.Again.IsZero() { // no other host holds the turns, so none is at it
		s.Log.Error("job was killed, and has no tries left", "job", job.Name)
		turn.Begun = !s.raise(ctx, fmt.Sprintf("the %s job was killed", job.Name), "Its last try never ended. See whether the machine ran out of memory or was restarted.")
		if err := keep(); err != nil {
			return err
		}
	}
	switch {
	case turn.Due.IsZero(), turn.Due.After(now.Add(48 * time.Hour)): // new, or from a clock that was far ahead
		turn = Turn{Due: now}
		return keep()
	case !job.Line.Next(turn.Due, s.Zone).After(now):
		turn = Turn{Due: now}
	case turn.Again.IsZero() || turn.Again.After(now) || ctx.Err() != nil:
		return nil //nolint:nilerr // being stopped is no failure
	}

	// Saved first, so that a job that is killed is taken up again, and one that always kills is not.
	if turn.Tries, turn.Begun = turn.Tries+1, true; turn.Tries < s.Tries {
		turn.Again = now
	} else {
		turn.Again = time.Time{}
	}
	if err := keep(); err != nil {
		return err
	}
	s.Log.Info("job started", "job", job.Name, "try", turn.Tries)
	watch := time.AfterFunc(overdue, func() {
		s.raise(ctx, fmt.Sprintf("the %s job has not ended", job.Name), "It began three hours ago, and no other job can start until it ends. See what it is waiting for.")
	})
	err := Safely(ctx, job.Do)
	watch.Stop()
	switch turn.Begun = false; {
	case err == nil:
		turn.Again = time.Time{}
		s.Log.Info("job done", "job", job.Name, "next", job.Line.Next(turn.Due, s.Zone))
	case ctx.Err() != nil, errors.Is(err, ErrNotNow):
		turn.Tries, turn.Again = turn.Tries-1, time.Now().Add(min(s.RetryAfter, 10*time.Second))
		s.Log.Info("job put off", "job", job.Name, "reason", err)
		if !turn.Late && ctx.Err() == nil && time.Since(turn.Due) > overdue {
			turn.Late = s.raise(ctx, fmt.Sprintf("the %s job cannot start", job.Name), fmt.Sprintf("It has been due for three hours.\n\n%.2000s", err))
		}
	case turn.Tries < s.Tries:
		turn.Again = time.Now().Add(s.RetryAfter)
		s.Log.Error("job failed", "job", job.Name, "error", err, "again", turn.Again.In(s.Zone))
	default:
		s.Log.Error("job failed, and has no tries left", "job", job.Name, "error", err, "next", job.Line.Next(turn.Due, s.Zone))
		if !job.Vocal {
			s.raise(ctx, fmt.Sprintf("the %s job failed", job.Name), fmt.Sprintf("It has no tries left.\n\n%.2000s", err))
		}
	}
	return keep()
}

// Safely turns a panic into an error.
func Safely(ctx context.Context, do func(context.Context) error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return do(ctx)
}
