// Package transit follows a payout from the provider's bank to the recipient's: when it
// is due, which evidence is about it, and how well it is known to have arrived. It does no I/O.
package transit

import (
	"slices"
	"time"
	_ "time/tzdata" // so that zones work on a machine that has none

	"tieout/ledger"
	"tieout/ledger/money"
)

// Window is how long a rail may take.
type Window struct {
	Days int // business days
	// Country is whose business days they are. Where it is empty, it is that of the
	// payout's currency.
	Country Country
	// RequireEvidence says that the window passing is no reason to presume a credit.
	RequireEvidence bool
}

// Rails is what is known about payment networks.
type Rails struct {
	Windows  map[ledger.Rail]Window // the zero Rail stands for any that is not listed
	Holidays map[Country][]ledger.Day
	Zone     *time.Location // of the books
	homes    map[money.Currency]Country
}

// DefaultRails returns cautious windows for the rails that providers name.
func DefaultRails(zone *time.Location) *Rails {
	r := &Rails{Zone: zone, Windows: map[ledger.Rail]Window{}, homes: map[money.Currency]Country{}}
	for name, window := range map[string]Window{
		"PIX": {Days: 1, Country: "BR"}, "SPEI": {Days: 1, Country: "MX"}, "BREB": {Days: 1, Country: "CO"}, "PSE": {Days: 2, Country: "CO"},
		"FPS": {Days: 1, Country: "GB"}, "SEPA": {Days: 2, Country: "TARGET"}, "FEDWIRE": {Days: 1, Country: "US"}, "ACH": {Days: 3, Country: "US"},
		"PAGOMOVIL": {Days: 5, Country: "VE"}, "SWIFT": {Days: 5}, "": {Days: 5},
	} {
		r.Windows[ledger.RailOf(name)] = window
	}
	for country, c := range calendars {
		r.homes[money.MustCurrency(c.currency)] = country
	}
	return r
}

// Window returns a rail's window.
func (r *Rails) Window(rail ledger.Rail) Window {
	if window, listed := r.Windows[rail]; listed {
		return window
	}
	return r.Windows[ledger.Rail{}]
}

// Due returns when a payout's window ends: at the same time of day, so many business days
// later. A payout sent while the banks are shut has until the end of that last day.
func (r *Rails) Due(p *ledger.Payment) ledger.Instant {
	window := r.Window(p.Rail)
	if window.Country == "" {
		window.Country = r.homes[p.Target.Currency]
	}
	zone, holidays, extra := r.Zone, map[ledger.Day]bool(nil), r.Holidays[window.Country]
	if c, known := calendars[window.Country]; known {
		zone, holidays = c.zone(), c.holidays()
	}
	open := func(day ledger.Day) bool {
		weekday := day.Date().Weekday()
		return weekday != time.Saturday && weekday != time.Sunday && !holidays[day] && !slices.Contains(extra, day)
	}

	sent := p.PaidAt.In(zone)
	first := ledger.DayOf(sent)
	last := first
	for left := window.Days; left > 0; {
		if last++; open(last) {
			left--
		}
	}
	if !open(first) && last > first {
		return (last + 1).Start(zone).Add(-time.Second)
	}
	return ledger.At(sent.AddDate(0, 0, int(last-first)))
}
