package jobs

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"tieout/ledger"
)

// Link says that a payment and a books row belong together. Each is named by its own id or
// by that of an open finding on it.
func (r *Results) Link(ctx context.Context, payment, row string, decision ledger.Decision, options Options) ([]Ruling, error) {
	stories, err := r.Explain(ctx, payment)
	if err != nil {
		return nil, err
	}
	if len(stories) != 1 || stories[0].Latest() == nil {
		return nil, fmt.Errorf("%q does not name one payment. Give the payment's id first, and the row's second", payment)
	}
	story, p := stories[0], stories[0].Latest()
	return r.atDesk(ctx, nil, options, func(d *desk) {
		f, ruling := d.unjoined(ledger.Key(row)), Ruling{Decision: decision}
		switch ruling.On = row; {
		case f == nil:
			ruling.Refusal = errors.New("no open finding shows that row without a payment of its own")
		case story.Booking.BooksID != "" && story.Booking.BooksID != f.BooksID && f.Kind != ledger.LinkConflict:
			ruling.Refusal = fmt.Errorf("the payment has row %s already", story.Booking.BooksID)
		case story.Provider != f.Provider:
			ruling.Refusal = fmt.Errorf("the payment is at %s, and the row is for %s", story.Provider, f.Provider)
		case f.InBooks.Type != 0 && f.InBooks.Type != p.Type:
			ruling.Refusal = fmt.Errorf("the payment's type is %s, and the row's is %s", p.Type, f.InBooks.Type)
		default:
			ruling.At, ruling.On, ruling.Value = d.now, string(ledger.RowSubject(p.Provider, f.BooksID)), p.ID
			ruling.Refusal = d.linkedElsewhere(ruling.Decision)
		}
		if d.rulings = append(d.rulings, ruling); ruling.Refusal == nil {
			d.decided.Decisions = append(d.decided.Decisions, ruling.Decision)
		}
	})
}

// unjoined returns the finding that shows a row without a payment that is surely its own.
func (d *desk) unjoined(key string) *ledger.Finding {
	for _, f := range d.findings {
		loose := f.InBooks != nil && (f.AtProvider == nil || f.Kind == ledger.LinkConflict || f.Kind == ledger.BookedTwice)
		if loose && (f.BooksID == key || strings.EqualFold(string(f.ID), key)) {
			return f
		}
	}
	return nil
}

func (d *desk) linkedElsewhere(link ledger.Decision) error {
	for _, other := range d.work.Links {
		if other.Value == link.Value && other.On != link.On {
			return fmt.Errorf("%s linked the payment to %s. Undo that first, with: tieout findings unlink", other.By, other.On)
		}
	}
	return nil
}

// Unlink takes back the link of a row or a payment.
func (r *Results) Unlink(ctx context.Context, key string, decision ledger.Decision, options Options) ([]Ruling, error) {
	key = ledger.Key(key)
	return r.atDesk(ctx, nil, options, func(d *desk) {
		for row, link := range d.work.Links {
			if link.Value == key || strings.HasSuffix(string(row), "/row/"+key) {
				decision.At, decision.On = d.now, string(row)
				d.rulings = append(d.rulings, Ruling{Decision: decision, Label: "payment " + link.Value})
				d.decided.Decisions = append(d.decided.Decisions, decision)
			}
		}
		if decision.On = key; len(d.rulings) == 0 {
			d.rulings = append(d.rulings, Ruling{Decision: decision, Refusal: errors.New("no link has that row or payment")})
		}
	})
}
