// Package transit follows a payout from the provider's bank to the recipient's:
// when it is due, and how well it is known to have arrived. It does no I/O.
package transit

import (
	"time"

	"tieout/ledger"
)

// Window is how long a rail may take.
type Window struct {
	Days int // business days
	Zone *time.Location
}

// Rails gives each rail its window. The zero Rail stands for any that is not listed.
type Rails map[ledger.Rail]Window

// DefaultRails returns cautious windows for the rails that providers name.
// An unknown rail counts its days in zone.
func DefaultRails(zone *time.Location) Rails {
	rails := Rails{{}: {Days: 5, Zone: zone}}
	for _, r := range []struct {
		name, zone string
		days       int
	}{
		{"PIX", "America/Sao_Paulo", 1},
		{"SPEI", "America/Mexico_City", 1},
		{"BREB", "America/Bogota", 1},
		{"PSE", "America/Bogota", 2},
		{"FPS", "Europe/London", 1},
		{"SEPA", "Europe/Berlin", 2},
		{"FEDWIRE", "America/New_York", 1},
		{"ACH", "America/New_York", 3},
		{"SWIFT", "America/New_York", 5},
	} {
		location, _ := time.LoadLocation(r.zone)
		rails[ledger.RailOf(r.name)] = Window{r.days, location}
	}
	return rails
}

// Of returns a rail's window.
func (r Rails) Of(rail ledger.Rail) Window {
	if window, listed := r[rail]; listed {
		return window
	}
	return r[ledger.Rail{}]
}

// Due returns when the window ends: at the same time of day, so many business days
// later. A payout sent while the banks are shut has until the end of that last day.
func (w Window) Due(sent ledger.Instant) ledger.Instant {
	at := sent.In(w.Zone)
	first := ledger.DayOf(at)
	last := first
	for left := w.Days; left > 0; {
		if last++; open(last) {
			left--
		}
	}
	if !open(first) {
		return (last + 1).Start(w.Zone).Add(-time.Second)
	}
	return ledger.At(at.AddDate(0, 0, int(last-first)))
}

func open(day ledger.Day) bool {
	weekday := day.Date().Weekday()
	return weekday != time.Saturday && weekday != time.Sunday
}

// Credit says what is known, at a time, about the arrival of a sent payout.
func (r Rails) Credit(p *ledger.Payment, now ledger.Instant) ledger.Credit {
	due := r.Of(p.Rail).Due(p.PaidAt)
	if due <= now {
		return ledger.Credit{Grade: ledger.Presumed, At: due, Due: due}
	}
	return ledger.Credit{Due: due}
}
