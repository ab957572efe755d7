package schedule

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// Line is a cron line, or @every and a length of time. The zero Line never fires.
type Line struct {
	text string
	cron cron.Schedule
}

// UnmarshalText reads a line, and refuses one that never fires.
func (l *Line) UnmarshalText(text []byte) (err error) {
	if l.text = strings.TrimSpace(string(text)); strings.Contains(l.text, "TZ=") {
		return errors.New("may not name a zone: it runs in timezone")
	}
	if l.cron, err = cron.ParseStandard(l.text); err != nil {
		return fmt.Errorf("is not a cron line such as \"0 2 * * *\", or @every 6h: %w", err)
	}
	if every, is := strings.CutPrefix(l.text, "@every "); is {
		if length, _ := time.ParseDuration(every); length < time.Second { // cron has read it, and would make it a second
			return errors.New("is less than a second")
		}
	}
	if l.cron.Next(time.Now().UTC()).IsZero() {
		return errors.New("never fires")
	}
	return nil
}

func (l Line) String() string { return l.text }

// Next returns when the line fires after a time. A time of day that daylight saving skips
// fires as the clocks jump, and one that comes twice fires the first time.
func (l Line) Next(after time.Time, zone *time.Location) time.Time {
	if _, every := l.cron.(cron.ConstantDelaySchedule); every {
		return l.cron.Next(after)
	}
	// cron is given the clock's face alone, with no zone to stumble over.
	for face := faceOf(after.In(zone)); ; {
		face = l.cron.Next(face)
		if next := instantOf(face, zone); face.IsZero() || next.After(after) {
			return next
		}
	}
}

func faceOf(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// instantOf returns the first moment at which a zone's clocks show a face, or have passed it.
func instantOf(face time.Time, zone *time.Location) time.Time {
	dayBefore := face.Add(-24 * time.Hour).In(zone)
	_, offset := dayBefore.Zone()
	t := face.Add(-time.Duration(offset) * time.Second).In(zone)
	if _, change := dayBefore.ZoneBounds(); !change.IsZero() && !t.Before(change) {
		_, offset = change.Zone()
		if t = face.Add(-time.Duration(offset) * time.Second).In(zone); t.Before(change) {
			return change
		}
	}
	return t
}
