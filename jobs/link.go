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
	return r.atDesk(ctx, nil, options, func(d *desk) {
		unbooked := d.find(payment, func(f *ledger.Finding) string { return f.ProviderID }, func(f *ledger.Finding) bool {
			return f.AtProvider != nil && (f.InBooks == nil || f.Kind == ledger.LinkConflict)
		})
		unjoined := d.find(row, func(f *ledger.Finding) string { return f.BooksID }, func(f *ledger.Finding) bool {
			return f.InBooks != nil && (f.AtProvider == nil || f.Kind == ledger.LinkConflict || f.Kind == ledger.BookedTwice)
		})
		ruling := Ruling{Decision: decision}
		switch ruling.On = row; {
		case unbooked == nil:
			ruling.Refusal = fmt.Errorf("%q is not a payment that an open finding shows without a row. Name the payment first and the row second", payment)
		case unjoined == nil:
			ruling.Refusal = fmt.Errorf("%q is not a books row that an open finding shows without a payment of its own", row)
		case unbooked.Provider != unjoined.Provider:
			ruling.Refusal = fmt.Errorf("the payment is at %s, and the row is for %s", unbooked.Provider, unjoined.Provider)
		case unjoined.InBooks.Type != 0 && unjoined.InBooks.Type != unbooked.AtProvider.Type:
			ruling.Refusal = fmt.Errorf("the payment's type is %s, and the row's is %s", unbooked.AtProvider.Type, unjoined.InBooks.Type)
		default:
			ruling.At, ruling.Label = d.now, "payment "+unbooked.ProviderID
			ruling.On, ruling.Value = string(ledger.RowSubject(ledger.NameOf(unjoined.Provider), unjoined.BooksID)), unbooked.ProviderID
			ruling.Refusal = d.linkedElsewhere(ruling.Decision)
		}
		if d.rulings = append(d.rulings, ruling); ruling.Refusal == nil {
			d.decided.Decisions = append(d.decided.Decisions, ruling.Decision)
		}
	})
}

func (d *desk) find(key string, id func(*ledger.Finding) string, fits func(*ledger.Finding) bool) *ledger.Finding {
	key = ledger.Key(key)
	for _, f := range d.findings {
		if fits(f) && (id(f) == key || strings.EqualFold(string(f.ID), key)) {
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
