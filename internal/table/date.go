package table

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/unicode/norm"
)

// DateOrder says how to read 03/04/2026; where it is empty, each column shows which.
type DateOrder string

// The orders of day and month.
const (
	DayFirst   DateOrder = "day_first"
	MonthFirst DateOrder = "month_first"
)

// UnmarshalText accepts the two orders.
func (o *DateOrder) UnmarshalText(text []byte) error {
	if *o = DateOrder(text); *o != DayFirst && *o != MonthFirst {
		return errors.New("is not day_first or month_first")
	}
	return nil
}

// Day is the precision of a date that has no time.
const Day = 24 * time.Hour

var (
	orders = map[DateOrder]way{DayFirst: firstWay, MonthFirst: secondWay}

	clock = regexp.MustCompile(`(?i)(?:t|[, ]+(?:at |às )?)([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:[.,]([0-9]{1,9}))?)? ?(?:([ap])\.? ?m\.?)?` +
		` ?(z|utc|gmt)?(?:([-+][0-9]{1,2}):?([0-9]{2})?)?(?: utc)?$`)
	dateParts = regexp.MustCompile(`[0-9]+|\pL+`)

	// By their first three letters, in English, Portuguese and Spanish.
	months = map[string]int{"jan": 1, "ene": 1, "feb": 2, "fev": 2, "mar": 3, "apr": 4, "abr": 4, "may": 5, "mai": 5, "jun": 6,
		"jul": 7, "aug": 8, "ago": 8, "sep": 9, "set": 9, "oct": 10, "out": 10, "nov": 11, "dec": 12, "dez": 12, "dic": 12}
)

// Time reads a cell as a moment, and says to what precision it was written. A date with
// no time is the start of that day in the table's zone. An empty cell is the zero Time.
func (r *Row) Time(col int) (t time.Time, precision time.Duration, err error) {
	text := r.Text(col)
	if text == "" || text == "-" {
		return t, 0, nil
	}
	r.table.columns[col].dates = true
	ok := false
	if t, err = time.Parse(time.RFC3339, text); err == nil {
		precision, ok = secondsPrecision(t), true
	} else if _, _, plain := plainDigits(text); plain {
		t, precision, ok = r.counted(text)
	} else {
		t, precision, ok = r.spelt(col, norm.NFKC.String(text))
	}
	if !ok || t.Year() < 1971 || t.Year() > 2200 {
		return time.Time{}, 0, r.Errorf(col, "is not a date; write it like 2026-11-30 or 2026-11-30 14:05:00")
	}
	return t, precision, nil
}

func secondsPrecision(t time.Time) time.Duration {
	switch {
	case t.Nanosecond() == 0:
		return time.Second
	case t.Nanosecond()%1e6 == 0:
		return time.Millisecond
	}
	return time.Microsecond
}

// counted reads a date that is one number: a spreadsheet's serial, 20261130, or Unix time.
func (r *Row) counted(text string) (t time.Time, precision time.Duration, ok bool) {
	whole, _, _ := strings.Cut(text, ".")
	number, _ := strconv.ParseInt(whole, 10, 64)
	switch len(whole) {
	case 5:
		serial, _ := strconv.ParseFloat(text, 64)
		day, err := excelize.ExcelDateToTime(float64(number), r.table.sheet != nil && r.table.sheet.date1904)
		t = day.Add(time.Duration((serial - float64(number)) * float64(Day))).Round(time.Millisecond)
		if precision = secondsPrecision(t); t.Equal(day) {
			precision = Day
		}
		return inZone(t, r.table.format.Zone), precision, err == nil
	case 8:
		t, err := time.Parse("20060102", text)
		return inZone(t, r.table.format.Zone), Day, err == nil
	case 10:
		return time.Unix(number, 0), time.Second, true
	case 13:
		t = time.UnixMilli(number)
		return t, secondsPrecision(t), true
	}
	return t, 0, false
}

// inZone returns the moment at which a zone's clocks show what wall shows.
func inZone(wall time.Time, zone *time.Location) time.Time {
	t := time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), wall.Nanosecond(), zone)
	if t.Day() != wall.Day() { // daylight saving skipped midnight
		return t.Add(time.Hour)
	}
	return t
}

// spelt reads a date, and the time and zone after it if there are any.
func (r *Row) spelt(col int, text string) (t time.Time, precision time.Duration, ok bool) {
	parts := clock.FindStringSubmatch(text)
	if parts == nil {
		day, ok := r.date(col, text)
		return inZone(day, r.table.format.Zone), Day, ok
	}
	day, ok := r.date(col, strings.TrimSuffix(text, parts[0]))
	hour, minute, second := atoi(parts[1]), atoi(parts[2]), atoi(parts[3])
	ok = ok && hour < 24 && minute < 60 && second < 60
	if parts[5] != "" && hour <= 12 {
		if hour %= 12; strings.EqualFold(parts[5], "p") {
			hour += 12
		}
	}
	t = day.Add(time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(atoi((parts[4] + "000000000")[:9])))

	zone := r.table.format.Zone
	if parts[6] != "" || parts[7] != "" {
		offset := atoi(strings.TrimLeft(parts[7], "+-"))*3600 + atoi(parts[8])*60
		if strings.HasPrefix(parts[7], "-") {
			offset = -offset
		}
		zone = time.FixedZone("", offset)
	}
	if precision = secondsPrecision(t); parts[3] == "" {
		precision = time.Minute
	}
	return inZone(t, zone), precision, ok
}

// date reads a day, a month and a year, and returns midnight UTC.
func (r *Row) date(col int, text string) (time.Time, bool) {
	var numbers []string
	month := 0
	for _, part := range dateParts.FindAllString(strings.ToLower(text), -1) {
		if part[0] <= '9' {
			numbers = append(numbers, part)
		} else if named := months[part[:min(3, len(part))]]; named != 0 {
			month = named // after any weekday, since Spanish Tuesday begins like March
		}
	}
	var year, day string
	switch {
	case month != 0 && len(numbers) == 2 && len(numbers[0]) == 4:
		year, day = numbers[0], numbers[1]
	case month != 0 && len(numbers) == 2:
		day, year = numbers[0], numbers[1]
	case month != 0 || len(numbers) != 3:
		return time.Time{}, false
	case len(numbers[0]) == 4:
		year, month, day = numbers[0], atoi(numbers[1]), numbers[2]
	case r.dateOrder(col, text, atoi(numbers[0]), atoi(numbers[1])) == firstWay:
		day, month, year = numbers[0], atoi(numbers[1]), numbers[2]
	default:
		month, day, year = atoi(numbers[0]), numbers[1], numbers[2]
	}
	if len(year) == 2 {
		year = "20" + year
	}
	t := time.Date(atoi(year), time.Month(month), atoi(day), 0, 0, 0, 0, time.UTC)
	return t, int(t.Month()) == month && t.Day() == atoi(day)
}

func (r *Row) dateOrder(col int, text string, first, second int) way {
	c := &r.table.columns[col]
	switch set := orders[r.table.format.DateOrder]; {
	case set != eitherWay:
		return set
	case first == second, first > 12 && second > 12:
		return firstWay
	case second > 12:
		c.shown |= secondWay
		return secondWay
	case first > 12:
		c.shown |= firstWay
		return firstWay
	case strings.Contains(text, "."): // nobody writes the month first with dots
		return firstWay
	}
	return r.decide(col, func() error {
		return r.Errorf(col, "could be %d %s or %d %s.\nSet %s.date_order to day_first or month_first in the configuration",
			first, time.Month(second), second, time.Month(first), r.table.format.Settings)
	})
}

// atoi reads digits that a pattern has already matched; none is 0.
func atoi(digits string) int {
	number, _ := strconv.Atoi(digits)
	return number
}
