package drill

import (
	"slices"
	"time"

	"tieout/provider/sim"
)

const (
	day    = 24 * time.Hour
	months = 90 // days
	orders = 30
)

var zone = time.FixedZone("America/Sao_Paulo", -3*60*60)

// company is the truth: what the provider has done, and what the books made of it. All its
// dice are thrown beforehand, so nothing that tieout does can change what happens.
type company struct {
	*sim.Company
	dice     dice
	careless bool // some companies get everything right, so that a run can say "reconciled"
	nights   []time.Time
	agenda   []happening

	provider *sim.Server
	payments []*payment // that the provider has by now
	rows     []*row
}

type happening struct {
	at time.Time
	do func()
}

// order is what a reference stands for.
type order struct {
	attempts  []*payment // so far
	paidTwice bool
	withoutID bool // the books keep one row for all its attempts, and no provider's id
	row       *row // that one
}

// payment is one attempt at an order, as it now stands at the provider.
type payment struct {
	sim.Payment
	order *order
	days  []string // on which it changed
	row   *row
}

func newCompany(seed uint64) (*company, error) {
	c := &company{Company: sim.NewCompany(seed, 3), dice: diceFor(seed, "company")}
	// Business is done by day and runs are at 04:30, so that no time limit passes between two runs of one night.
	start := time.Date(2026, time.January, 1+c.dice.IntN(365), 4, 30, 0, 0, zone)
	for _, days := range []int{25 + c.dice.IntN(15), 41 + c.dice.IntN(30), 72 + c.dice.IntN(18), months + c.dice.IntN(40)} {
		c.nights = append(c.nights, start.AddDate(0, 0, days))
	}

	c.pass(&order{}, c.Ordinary(start.Add(4*time.Hour)), "SUCCESS") // empty books make a run incomplete
	c.careless = c.dice.percent(90)
	for range orders {
		c.plan(c.Ordinary(start.AddDate(0, 0, c.dice.IntN(months)).Add(4*time.Hour + c.upTo(8*time.Hour))))
	}
	for _, night := range c.nights { // its webhook may still be on its way
		c.pass(&order{}, c.Ordinary(night.Add(-5*time.Minute)), "SUCCESS")
	}
	slices.SortStableFunc(c.agenda, func(a, b happening) int { return a.at.Compare(b.at) })

	var err error
	c.provider, err = sim.NewServer(c.Account())
	return c, err
}

func (c *company) upTo(limit time.Duration) time.Duration {
	return time.Duration(1+c.dice.Int64N(limit.Milliseconds())) * time.Millisecond
}

func (c *company) daysUpTo(limit int) time.Duration { return time.Duration(1+c.dice.IntN(limit)) * day }

// mishap reports whether something goes wrong that only a careless company allows.
func (c *company) mishap(chance int) bool { return c.dice.percent(chance) && c.careless }

var steps = map[string][]string{
	sim.OnRamp:   {"AWAITING_FUNDS", "TRADING", "SUCCESS"},
	sim.OffRamp:  {"TRANSFERRING_STABLECOIN", "TRANSFERRING_FIAT", "SUCCESS"},
	sim.Transfer: {"PROCESSING", "SUCCESS"},
}

// plan decides what becomes of an order.
func (c *company) plan(p *sim.Payment) {
	o, path := &order{withoutID: c.dice.percent(25)}, steps[p.Type]
	payout, ramp := p.Type == sim.OffRamp, p.Type != sim.Transfer
	retry := func(ended time.Time) *sim.Payment { return c.Retry(p, ended.Sub(p.Created)+c.upTo(time.Minute)) }
	switch {
	case ramp && c.mishap(7): // the provider never got it
		c.at(p.Created, func() { c.addRow(&row{says: *p, withoutID: o.withoutID, stray: true}) })
		return
	case ramp && c.mishap(5):
		o.paidTwice, o.withoutID = true, false
		c.pass(o, retry(c.pass(o, p, path...)), "SUCCESS")
		return
	case payout && c.mishap(8):
		c.pass(o, p, path[0], path[1], "FAILED")
		return
	case c.dice.percent(18):
		end := "FAILED"
		if p.Type == sim.OnRamp {
			end = "EXPIRED"
		}
		if p = retry(c.pass(o, p, path[0], end)); c.dice.percent(25) {
			return
		}
	}
	if payout && c.dice.percent(25) {
		path = append(slices.Clip(path), "REFUNDED")
	}
	c.pass(o, p, path...)
}

// pass takes a new attempt through some statuses, and returns when it reaches the last.
func (c *company) pass(o *order, paid *sim.Payment, statuses ...string) time.Time {
	p, at := &payment{order: o}, paid.Created
	for i, status := range statuses {
		if status == "REFUNDED" || i > 0 && c.mishap(12) {
			at = at.Add(c.daysUpTo(25))
		}
		at = at.Add(c.upTo(time.Minute))
		version := *paid
		if version.Status, version.Updated = status, at; !version.Converted() && !slices.Contains(statuses[:i+1], "TRANSFERRING_FIAT") {
			version.Hash = "" // no stablecoin has moved
		}
		c.at(at, func() {
			if i == 0 {
				c.payments, o.attempts = append(c.payments, p), append(o.attempts, p)
			}
			p.Payment, p.days = version, append(p.days, dayOf(version.Created), dayOf(version.Updated))
			c.provider.Put(&version)
		})
		c.notify(p, version)
	}
	return at
}

func dayOf(t time.Time) string { return t.In(zone).Format(time.DateOnly) }

func (c *company) at(t time.Time, do func()) { c.agenda = append(c.agenda, happening{t, do}) }

// advance lets everything happen that is due by a time.
func (c *company) advance(to time.Time) {
	for len(c.agenda) > 0 && !c.agenda[0].at.After(to) {
		c.agenda[0].do()
		c.agenda = c.agenda[1:]
	}
}
