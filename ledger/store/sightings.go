package store

import (
	"context"
	"encoding/binary"
	"slices"

	"tieout/ledger"
)

// sightings spare a sweep from decoding the rows that are, byte for byte, as it met them
// last time. They are only a shortcut: without them it reads every row, to the same end.
type sightings struct {
	last map[ledger.RowDigest]sighting
	now  []byte // as they are stored
	news bool
}

// sighting is the version that a list row was read as.
type sighting struct{ place, version int32 }

const sightingBytes = 16

func (s sighting) append(packed []byte, digest ledger.RowDigest) []byte {
	packed = binary.LittleEndian.AppendUint64(packed, uint64(digest))
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(packed, uint32(s.place)), uint32(s.version))
}

// Familiar returns a test for whether a list row is known to be the current version of
// its payment. Such a row may be entered as its digest alone. The test is safe for many goroutines.
func (w *Sweep) Familiar(ctx context.Context) (func(ledger.RowDigest) bool, error) {
	bodies, err := selectAll(ctx, w.store, func(body *[]byte) []any { return []any{body} },
		`SELECT body FROM tieout_sightings WHERE provider = ?`, w.Register.Provider.String())
	payments := w.Register.Payments
	last := make(map[ledger.RowDigest]sighting, len(payments))
	for _, body := range bodies {
		for packed := range slices.Chunk((*body)[:len(*body)/sightingBytes*sightingBytes], sightingBytes) {
			place, version := binary.LittleEndian.Uint32(packed[8:]), int32(binary.LittleEndian.Uint32(packed[12:]))
			if int(place) < len(payments) && payments[place].Version == version {
				last[ledger.RowDigest(binary.LittleEndian.Uint64(packed))] = sighting{int32(place), version}
			}
		}
		w.sightings.now = (*body)[:0]
	}
	w.sightings.last = last
	return func(digest ledger.RowDigest) bool {
		_, known := last[digest]
		return known
	}, err
}

func (w *Sweep) saveSightings(t *transaction) {
	if w.sightings.news {
		t.exec(`INSERT INTO tieout_sightings (provider, body) VALUES (?, ?) ON CONFLICT (provider) DO UPDATE SET body = excluded.body`,
			w.Register.Provider.String(), w.sightings.now)
	}
	w.sightings = sightings{}
}
