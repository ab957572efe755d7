package ledger

import (
	"errors"
	"time"
)

// Month is a calendar month, counted from the year 0. The zero Month is "not set".
type Month int32

const monthLayout = "2006-01"

// Month returns the month that a day is in.
func (d Day) Month() Month { return Month(d.Date().Year()*12 + int(d.Date().Month()) - 1) }

// First returns the month's first day.
func (m Month) First() Day {
	return DayOf(time.Date(int(m)/12, time.Month(m%12+1), 1, 0, 0, 0, 0, time.UTC))
}

// Last returns the month's last day.
func (m Month) Last() Day { return (m + 1).First() - 1 }

func (m Month) String() string { return m.First().Date().Format(monthLayout) }

// MarshalText writes YYYY-MM.
func (m Month) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads YYYY-MM.
func (m *Month) UnmarshalText(text []byte) error {
	t, err := time.Parse(monthLayout, string(text))
	if *m = DayOf(t).Month(); err != nil || t.Year() < 1971 {
		return errors.New("is not a month. Write it like 2026-12")
	}
	return nil
}
