package drill

import (
	"time"

	"github.com/quagmt/udecimal"

	"tieout/provider/sim"
)

// row is a row in the company's books.
type row struct {
	id        int
	says      sim.Payment
	refund    udecimal.Decimal // what came back of a returned payout; 0 if nobody wrote it down
	withoutID bool
	stray     bool // it books a payment a second time, or one that never was
}

func (r *row) written() *sim.Row {
	written := r.says.Row(r.id)
	if r.withoutID {
		written.ProviderID = ""
	}
	if !r.refund.IsZero() {
		written.Returned, written.ReturnedCurrency = r.refund.String(), "USDC"
	}
	return written
}

func (c *company) addRow(r *row) *row {
	c.rows = append(c.rows, r)
	r.id = len(c.rows)
	return r
}

// notify plans the webhook for a new version of a payment. It may be dropped, doubled, or
// so late that it overwrites a newer one, or books what a correction already has.
func (c *company) notify(p *payment, version sim.Payment) {
	arrives := version.Updated
	switch {
	case c.mishap(20):
		return
	case c.mishap(15):
		arrives = arrives.Add(c.daysUpTo(50))
	case c.mishap(10):
		arrives = arrives.Add(c.upTo(3 * time.Minute))
	}
	heard := c.misread(version)
	c.at(arrives, func() { c.handle(p, heard) })

	switch {
	case c.mishap(10):
		again := c.misread(version)
		c.at(arrives.Add(c.daysUpTo(30)), func() { c.handle(p, again) })
	case version.Status == "SUCCESS" && !p.order.withoutID && c.mishap(8): // two workers each insert a row
		c.at(arrives, func() { c.addRow(&row{says: heard.says, stray: true}) })
	}
}

// misread returns what the handler makes of an event, which is mostly what it says.
func (c *company) misread(event sim.Payment) row {
	heard := row{says: event}
	switch ramp := event.Type != sim.Transfer && event.Status == "SUCCESS"; {
	case event.Status == "REFUNDED" && !c.mishap(50):
		heard.refund = event.Source.Mul(udecimal.MustParse("0.98"))
	case ramp && c.mishap(7):
		heard.says.PartnerFee = udecimal.Zero
	case ramp && c.mishap(8):
		heard.says.Target = event.Target.Add(pick(c.dice, udecimal.MustParse("0.01"), udecimal.MustParse("-25")))
	}
	return heard
}

// handle writes an event over whatever the row said before.
func (c *company) handle(p *payment, heard row) {
	held := &p.row
	if p.order.withoutID {
		held = &p.order.row
	}
	if *held == nil {
		*held = c.addRow(&row{withoutID: p.order.withoutID})
	}
	(*held).says, (*held).refund = heard.says, heard.refund
}
