package ledger

import "time"

// Instant is a moment in microseconds since 1970, the precision that PostgreSQL keeps.
// The zero Instant is "not known".
type Instant int64

// At returns the Instant of t.
func At(t time.Time) Instant {
	if t.IsZero() {
		return 0
	}
	return Instant(t.UnixMicro())
}

// In returns the moment on the clocks of a zone.
func (i Instant) In(zone *time.Location) time.Time { return time.UnixMicro(int64(i)).In(zone) }

// Add returns the moment d later.
func (i Instant) Add(d time.Duration) Instant { return i + Instant(d.Microseconds()) }

// Sub returns the time from j to i.
func (i Instant) Sub(j Instant) time.Duration { return time.Duration(i-j) * time.Microsecond }

// Day returns the calendar day in a zone.
func (i Instant) Day(zone *time.Location) Day { return DayOf(i.In(zone)) }

// Clock writes the moment for people, to the minute.
func (i Instant) Clock(zone *time.Location) string {
	if i == 0 {
		return ""
	}
	return i.In(zone).Format("2006-01-02 15:04")
}

// MarshalText writes RFC 3339 in UTC.
func (i Instant) MarshalText() ([]byte, error) { return i.In(time.UTC).MarshalText() }

// UnmarshalText reads RFC 3339.
func (i *Instant) UnmarshalText(text []byte) error {
	var t time.Time
	err := t.UnmarshalText(text)
	*i = At(t)
	return err
}

// Day is a calendar date with no zone, counted from 1970. The zero Day is "not set".
type Day int32

const secondsADay = 24 * 60 * 60

// DayOf returns the date that t shows in its own zone.
func DayOf(t time.Time) Day {
	year, month, day := t.Date()
	return Day(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsADay)
}

// Date returns the day as midnight UTC, for calendars and cells.
func (d Day) Date() time.Time { return time.Unix(int64(d)*secondsADay, 0).UTC() }

// Start returns the first moment of the day in a zone.
func (d Day) Start(zone *time.Location) Instant {
	year, month, day := d.Date().Date()
	start := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if DayOf(start) < d { // daylight saving skipped midnight
		_, start = start.ZoneBounds()
	}
	return At(start)
}

func (d Day) String() string { return d.Date().Format(time.DateOnly) }

// MarshalText writes YYYY-MM-DD.
func (d Day) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads YYYY-MM-DD.
func (d *Day) UnmarshalText(text []byte) error {
	t, err := time.Parse(time.DateOnly, string(text))
	*d = DayOf(t)
	return err
}
