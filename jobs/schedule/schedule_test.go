package schedule

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	_ "time/tzdata"
)

type memory struct {
	sync.Mutex
	turns map[string]Turn
}

func (m *memory) Hold(_ context.Context, do func(map[string]Turn, func() error) error) error {
	if !m.TryLock() {
		return nil
	}
	defer m.Unlock()
	return do(m.turns, func() error { return nil })
}

// site is hosts that share a store, on a fake clock.
type site struct {
	Scheduler
	started []string
	raised  []string
	do      func(context.Context) error
}

func newSite(t *testing.T, zone, line, from string) *site {
	s := &site{do: func(context.Context) error { return nil }}
	job := Job{Name: "run", Do: func(ctx context.Context) error {
		s.started = append(s.started, time.Now().In(s.Zone).Format("02 15:04 -07"))
		return s.do(ctx)
	}}
	location, err := time.LoadLocation(zone)
	start, _ := time.ParseInLocation(time.DateOnly, from, location)
	if err := errors.Join(err, job.Line.UnmarshalText([]byte(line))); err != nil {
		t.Fatal(err)
	}
	s.Scheduler = Scheduler{[]Job{job}, location, 3, 30 * time.Minute, &memory{turns: map[string]Turn{}}, slog.New(slog.DiscardHandler),
		func(_ context.Context, subject, _ string) error {
			s.raised = append(s.raised, time.Now().In(s.Zone).Format("02 15:04 ")+subject)
			return nil
		}}
	time.Sleep(time.Until(start.Add(12 * time.Hour)))
	return s
}

func (s *site) runFor(d time.Duration, hosts int) {
	ctx, stop := context.WithTimeout(context.Background(), d)
	defer stop()
	var running sync.WaitGroup
	for range hosts {
		running.Go(func() { s.Run(ctx) })
	}
	running.Wait()
}

const day = 24 * time.Hour

func TestEachNightRunsOnceAcrossDaylightSaving(t *testing.T) {
	for _, c := range []struct{ zone, line, from, want string }{
		{"America/New_York", "30 2 * * *", "2027-03-12", "[13 02:30 -05 14 03:00 -04 15 02:30 -04]"},
		{"America/New_York", "30 1 * * *", "2027-11-05", "[06 01:30 -04 07 01:30 -04 08 01:30 -05]"},
		{"America/New_York", "0 2 * * *", "2027-11-05", "[06 02:00 -04 07 02:00 -05 08 02:00 -05]"},
		{"Europe/Berlin", "30 2 * * *", "2027-03-26", "[27 02:30 +01 28 03:00 +02 29 02:30 +02]"},
		{"Europe/Berlin", "30 2 * * *", "2027-10-29", "[30 02:30 +02 31 02:30 +02 01 02:30 +01]"},
		{"America/Santiago", "@daily", "2027-09-03", "[04 00:00 -04 05 01:00 -03 06 00:00 -03]"},
		{"UTC", "@every 30h", "2027-01-01", "[02 18:00 +00 04 00:00 +00]"},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newSite(t, c.zone, c.line, c.from)
			if s.runFor(3*day, 2); fmt.Sprint(s.started) != c.want {
				t.Errorf("%s, %s: %v", c.zone, c.line, s.started)
			}
		})
	}
}

func TestWhatGoesWrongIsTriedAgainAndStopsNothing(t *testing.T) {
	for name, c := range map[string]struct {
		first func(context.Context) error
		times int
		want  string
	}{
		"a failure":    {func(context.Context) error { return io.EOF }, 1, "[02 02:00 02 02:30 03 02:00]"},
		"many":         {func(context.Context) error { return io.EOF }, 3, "[02 02:00 02 02:30 02 03:00 03 02:00]"},
		"a panic":      {func(context.Context) error { panic("oh") }, 1, "[02 02:00 02 02:30 03 02:00]"},
		"a busy store": {func(context.Context) error { return ErrNotNow }, 4, "[02 02:00 02 02:00 02 02:00 02 02:00 02 02:00 03 02:00]"},
		"a long run":   {func(context.Context) error { time.Sleep(25 * time.Hour); return nil }, 1, "[02 02:00 03 03:00]"},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newSite(t, "UTC", "0 2 * * *", "2027-01-01")
			s.do = func(ctx context.Context) error {
				if len(s.started) > c.times {
					return nil
				}
				return c.first(ctx)
			}
			if s.runFor(2*day, 2); strings.ReplaceAll(fmt.Sprint(s.started), " +00", "") != c.want {
				t.Errorf("%s: %v", name, s.started)
			}
		})
	}
}

func TestMissedAndInterruptedNightsAreMadeUpOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, "UTC", "0 2 * * *", "2027-01-01")
		s.runFor(time.Hour, 1)
		time.Sleep(3 * day)
		s.do = func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
		s.runFor(time.Hour, 1)
		time.Sleep(time.Hour)
		s.do = func(context.Context) error { return nil }
		if s.runFor(day, 1); fmt.Sprint(s.started) != "[04 13:00 +00 04 15:00 +00 05 02:00 +00]" {
			t.Error(s.started)
		}
	})
}

func TestALineThatCannotWorkIsRefused(t *testing.T) {
	for line, want := range map[string]string{"0 0 30 2 *": "never fires", "CRON_TZ=UTC": "may not name a zone", "nightly": "is not a cron line", "": "is not a cron line", "@every -1h": "less than a second"} {
		if err := new(Line).UnmarshalText([]byte(line)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: %v", line, err)
		}
	}
}

type brokenUntil struct {
	Keeper
	mended time.Time
}

func (b brokenUntil) Hold(ctx context.Context, do func(map[string]Turn, func() error) error) error {
	if time.Now().Before(b.mended) {
		return io.EOF
	}
	return b.Keeper.Hold(ctx, do)
}

func TestAStoreThatStaysDownIsRaised(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, "UTC", "0 2 * * *", "2027-01-01")
		s.Keeper = brokenUntil{s.Keeper, time.Now().Add(20 * time.Hour)}
		if s.runFor(day, 1); fmt.Sprint(s.raised) != "[01 12:31 no job can start 02 00:32 no job can start 02 08:00 the store can be used again]" {
			t.Error(s.raised)
		}
	})
}

func TestTroubleThatNoJobCanTellOfIsRaisedOnce(t *testing.T) {
	for want, do := range map[string]func(context.Context) error{
		"[]":                                   func(context.Context) error { return nil },
		"[02 03:00 the run job failed]":        func(context.Context) error { return io.EOF },
		"[02 05:00 the run job cannot start]":  func(context.Context) error { return ErrNotNow },
		"[02 05:00 the run job has not ended]": func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() },
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newSite(t, "UTC", "0 2 * * *", "2027-01-01")
			s.do = do
			if s.runFor(day, 1); fmt.Sprint(s.raised) != want {
				t.Errorf("%v, want %s", s.raised, want)
			}
		})
	}
}

func TestALastTryThatWasKilledIsRaised(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, "UTC", "0 2 * * *", "2027-01-01")
		s.Keeper = &memory{turns: map[string]Turn{"run": {Due: time.Now().Add(-time.Hour), Tries: 3, Begun: true}}}
		if s.runFor(day, 1); fmt.Sprint(s.raised, s.started) != "[01 12:00 the run job was killed] [02 02:00 +00]" {
			t.Error(s.raised, s.started)
		}
	})
}
