package transit

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rickar/cal/v2"
	"github.com/rickar/cal/v2/br"
	"github.com/rickar/cal/v2/ecb"
	"github.com/rickar/cal/v2/gb"
	"github.com/rickar/cal/v2/us"

	"tieout/ledger"
)

// Country names a banking calendar. TARGET is the euro's.
type Country string

// calendar is the days on which a country's banks are shut.
type calendar struct {
	zone     func() *time.Location
	currency string
	holidays func() map[ledger.Day]bool
}

// Payment systems keep bank holidays, which are not always the public ones that cal lists.
var calendars = map[Country]calendar{
	"BR": newCalendar("America/Sao_Paulo", "BRL", append(slices.Clone(br.Holidays), easter(-48))...),
	"MX": newCalendar("America/Mexico_City", "MXN", on(1, 1), monday(1, 2), monday(3, 3), easter(-3), easter(-2), on(5, 1), on(9, 16),
		inauguration, on(11, 2), monday(3, 11), on(12, 12), on(12, 25)),
	"CO": newCalendar("America/Bogota", "COP", on(1, 1), mondayFrom(1, 6), mondayFrom(3, 19), easter(-3), easter(-2), on(5, 1),
		easter(43), easter(64), easter(71), mondayFrom(6, 29), on(7, 20), on(8, 7), mondayFrom(8, 15), mondayFrom(10, 12),
		mondayFrom(11, 1), mondayFrom(11, 11), on(12, 8), on(12, 25)),
	"VE": newCalendar("America/Caracas", "VES", on(1, 1), easter(-48), easter(-47), easter(-3), easter(-2), on(4, 19), on(5, 1),
		on(6, 24), on(7, 5), on(7, 24), on(10, 12), on(12, 24), on(12, 25), on(12, 31)),
	"US":     newCalendar("America/New_York", "USD", federalReserve()...),
	"TARGET": newCalendar("Europe/Berlin", "EUR", ecb.Holidays...),
	"GB":     newCalendar("Europe/London", "GBP", gb.Holidays...),
}

// UnmarshalText reads a calendar's name in any case.
func (c *Country) UnmarshalText(text []byte) error {
	*c = Country(strings.Replace(strings.ToUpper(string(text)), "UK", "GB", 1))
	if _, known := calendars[*c]; !known {
		return fmt.Errorf("is not a calendar; they are %v", slices.Sorted(maps.Keys(calendars)))
	}
	return nil
}

func newCalendar(zone, currency string, holidays ...*cal.Holiday) calendar {
	return calendar{
		currency: currency,
		zone: sync.OnceValue(func() *time.Location {
			location, _ := time.LoadLocation(zone) // the zones are built in
			return location
		}),
		holidays: sync.OnceValue(func() map[ledger.Day]bool {
			days := map[ledger.Day]bool{}
			for year := 2015; year <= 2100; year++ {
				for _, holiday := range holidays {
					if _, observed := holiday.Calc(year); !observed.IsZero() {
						days[ledger.DayOf(observed)] = true
					}
				}
			}
			return days
		}),
	}
}

func on(month time.Month, day int) *cal.Holiday {
	return &cal.Holiday{Month: month, Day: day, Func: cal.CalcDayOfMonth}
}

func easter(days int) *cal.Holiday { return &cal.Holiday{Offset: days, Func: cal.CalcEasterOffset} }

func monday(nth int, month time.Month) *cal.Holiday {
	return &cal.Holiday{Month: month, Weekday: time.Monday, Offset: nth, Func: cal.CalcWeekdayOffset}
}

// mondayFrom is a Colombian holiday that moves to the Monday on or after its date.
func mondayFrom(month time.Month, day int) *cal.Holiday {
	return &cal.Holiday{Month: month, Day: day, Weekday: time.Monday, Offset: 1, Func: cal.CalcWeekdayFrom}
}

// inauguration is the day, every six years, on which Mexico's president takes office.
var inauguration = &cal.Holiday{StartYear: 2024, Func: func(_ *cal.Holiday, year int) time.Time {
	if year%6 != 2024%6 {
		return time.Time{}
	}
	return time.Date(year, time.October, 1, 0, 0, 0, 0, time.UTC)
}}

// federalReserve is the federal holidays, except that the Reserve Banks stay open on the
// Friday before one that falls on a Saturday.
func federalReserve() (holidays []*cal.Holiday) {
	for _, h := range us.Holidays {
		holidays = append(holidays, h.Clone(&cal.Holiday{Observed: []cal.AltDay{{Day: time.Sunday, Offset: 1}}}))
	}
	return holidays
}
