package period

import (
	"cmp"

	"tieout/ledger"
)

// placeOutside puts a movement that was made straight on the blockchain into the month.
func (c *closing) placeOutside(o ledger.Outside) {
	h := c.renamed(ledger.Holding{Customer: o.Customer, Currency: o.Amount.Currency})
	whole := effect{{Holding: h, paid: o.Amount.Value()}}
	inBooks, booked := whole, ledger.Instant(0)
	if o.Booked != 0 {
		booked = o.Booked.Start(c.in.Rules.Zone)
	}
	if c.in.Ledger != nil {
		if line, found := c.in.Ledger.Outside[o.ID]; found {
			inBooks, booked = effect{{Holding: h, paid: line.Amount.Value()}}, line.Date.Start(c.in.Rules.Zone)
		} else if !c.Stated && booked >= c.opened { // the balance is that of the lines, and they lack it
			booked = 0
		}
	}
	before := func(e effect, happened, t ledger.Instant) effect {
		if happened != 0 && happened < t {
			return e
		}
		return nil
	}
	item := Item{Class: NotBooked, About: ledger.About{Subject: ledger.Subject(o.ID), Reference: o.Hash}, Since: o.At}
	if booked != 0 && max(booked, o.At) < c.CutOff {
		item.Class = Rounded
	}
	c.run(course{
		key: "/outside/" + o.ID, flow: OutsideMovements, provider: func(t ledger.Instant) effect { return before(whole, o.At, t) },
		books: before(inBooks, booked, c.CutOff), opening: before(inBooks, booked, c.opened),
		row:      Transaction{Payment: &ledger.Payment{ID: o.ID, Created: o.At, State: ledger.Settled, Source: o.Amount}, Hash: o.Hash},
		classify: func() Item { return item },
	})
}

// placeLoose counts a wallet's line that belongs to nothing toward the books' balance. It is
// no reconciling item: nothing explains it. One that cannot be read leaves unproved every
// wallet that it may be in, so the wallets must all be known.
func (c *closing) placeLoose(line ledger.BookedLine) {
	if at := line.Date.Start(c.in.Rules.Zone); line.Date > 0 && (at < c.opened || at >= c.CutOff) || c.Stated && line.Problem != 0 {
		return
	}
	c.Loose = append(c.Loose, line)
	h := ledger.Holding{Customer: line.Customer, Currency: line.Amount.Currency}
	if line.Problem == 0 {
		w := c.wallet(h)
		w.Books = w.Books.Add(line.Amount.Value())
		return
	}
	if h.Currency != 0 {
		c.wallet(h)
	}
	for _, w := range c.wallets {
		w.illegible = w.illegible || cmp.Or(h.Customer, w.Customer) == w.Customer && cmp.Or(h.Currency, w.Currency) == w.Currency
	}
}
