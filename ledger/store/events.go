package store

import (
	"context"

	"tieout/ledger"
)

const eventColumns = `provider, id, type, payment, customer, account, received_at`

func (s *Store) events(ctx context.Context, where string, args ...any) ([]*ledger.Event, error) {
	return selectAll(ctx, s, func(e *ledger.Event) []any {
		return []any{asText{&e.Provider}, &e.ID, &e.Type, &e.Payment, &e.Customer, &e.Account, &e.Received, &e.Body}
	}, `SELECT `+eventColumns+`, body FROM tieout_events WHERE `+where, args...)
}

// AddEvents keeps events, each once for its id. Those that name a payment are due at once.
func (s *Store) AddEvents(ctx context.Context, events []ledger.Event) error {
	return s.write(ctx, func(t *transaction) {
		for _, e := range events {
			var due ledger.Instant
			if e.Payment != "" {
				due = e.Received
			}
			t.exec(`INSERT INTO tieout_events (`+eventColumns+`, due_at, body) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (provider, id) DO NOTHING`,
				e.Provider.String(), e.ID, e.Type, e.Payment, e.Customer, e.Account, e.Received, due, append([]byte{}, e.Body...))
		}
	})
}

// DueEvents returns some of a provider's events whose payment is to be read by now.
func (s *Store) DueEvents(ctx context.Context, provider ledger.Name, now ledger.Instant, limit int) ([]*ledger.Event, error) {
	return s.events(ctx, `due_at > 0 AND due_at <= ? AND provider = ? ORDER BY due_at LIMIT ?`, now, provider.String(), limit)
}

// Postpone says when each event is due next, or with 0 that it is done with.
func (s *Store) Postpone(ctx context.Context, due map[*ledger.Event]ledger.Instant) error {
	return s.write(ctx, func(t *transaction) {
		for e, at := range due {
			t.exec(`UPDATE tieout_events SET due_at = ? WHERE provider = ? AND id = ?`, at, e.Provider.String(), e.ID)
		}
	})
}

// EventsOn returns the events that name a payment's id.
func (s *Store) EventsOn(ctx context.Context, payment string) ([]*ledger.Event, error) {
	return s.events(ctx, `payment = ? ORDER BY received_at, id LIMIT 1000`, payment)
}

// CustomerEvents returns a provider's events of a type that is about customers or their accounts.
func (s *Store) CustomerEvents(ctx context.Context, provider ledger.Name, kind string) ([]*ledger.Event, error) {
	return s.events(ctx, `payment = '' AND provider = ? AND type = ? ORDER BY received_at, id`, provider.String(), kind)
}
