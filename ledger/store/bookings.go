package store

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"slices"

	"tieout/ledger"
	"tieout/ledger/match"
)

// blockSize is how many bookings are stored together. They are all replaced each night,
// which a row for each would make the slowest part of a run.
const blockSize = 2000

// Booking is what the last run made of a payment.
type Booking struct {
	BooksID string // empty where it had no row
	Status  string // the row's own word
	Outcome string
}

func (t *transaction) saveBookings(provider ledger.Name, bookings []match.Booking) {
	t.exec(`DELETE FROM tieout_bookings WHERE provider = ?`, provider.String())
	var body bytes.Buffer
	block := int64(-1)
	insert(t, "tieout_bookings", `provider, block, body`, slices.Collect(slices.Chunk(bookings, blockSize)), func(bookings []match.Booking) []any {
		body.Reset()
		lines := csv.NewWriter(&body)
		for _, b := range bookings {
			line := [...]string{b.Outcome.String(), "", ""}
			if b.Row != nil {
				line[1], line[2] = b.Row.ID, b.Row.Step.String()
			}
			_ = lines.Write(line[:]) // to memory
		}
		lines.Flush()
		block++
		return []any{provider.String(), block, compress(body.Bytes())}
	})
}

type bookingBlock struct {
	provider string
	number   int
	body     compressed
}

func (s *Store) bookingBlocks(ctx context.Context, where string, args ...any) ([]*bookingBlock, error) {
	return selectAll(ctx, s, func(b *bookingBlock) []any { return []any{&b.provider, &b.number, &b.body} },
		`SELECT provider, block, body FROM tieout_bookings `+where, args...)
}

func (b *bookingBlock) bookings() ([]Booking, error) {
	lines, err := csv.NewReader(bytes.NewReader(b.body)).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("reading the store: %w", err)
	}
	bookings := make([]Booking, len(lines))
	for i, line := range lines {
		bookings[i] = Booking{Outcome: line[0], BooksID: line[1], Status: line[2]}
	}
	return bookings, nil
}

// Booking returns what the last run made of the payment at a place, or the zero Booking
// if no run has finished since it was read.
func (s *Store) Booking(ctx context.Context, provider ledger.Name, place int) (Booking, error) {
	blocks, err := s.bookingBlocks(ctx, `WHERE provider = ? AND block = ?`, provider.String(), place/blockSize)
	if len(blocks) == 0 {
		return Booking{}, err
	}
	bookings, err := blocks[0].bookings()
	if place%blockSize >= len(bookings) {
		return Booking{}, err
	}
	return bookings[place%blockSize], nil
}

// PaymentsOfRow returns the ids of the payments that the last run joined to a books id.
// It reads every booking.
func (s *Store) PaymentsOfRow(ctx context.Context, booksID string) ([]string, error) {
	blocks, err := s.bookingBlocks(ctx, ``)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, block := range blocks {
		if !bytes.Contains(block.body, []byte(","+booksID+",")) && !bytes.Contains(block.body, []byte(`"`)) {
			continue
		}
		bookings, err := block.bookings()
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(bookings, func(b Booking) bool { return b.BooksID == booksID }); i >= 0 {
			var id string
			if err := s.db.GetContext(ctx, &id, s.db.Rebind(`SELECT id FROM tieout_versions WHERE place = ? AND provider = ? LIMIT 1`),
				block.number*blockSize+i, block.provider); err != nil {
				return nil, err
			}
			ids = append(ids, id)
		}
	}
	return ids, nil
}
