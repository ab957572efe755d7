package store

import (
	"context"
	"fmt"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"tieout/internal/compact"
	"tieout/ledger"
)

// Register loads the current version of each of a provider's payments.
func (s *Store) Register(ctx context.Context, provider ledger.Name) (*ledger.Register, error) {
	return s.register(ctx, provider, 0, 1)
}

// register loads in some shares at once, split by version up to the last. Only whoever keeps
// others from adding versions may ask for more than one.
func (s *Store) register(ctx context.Context, provider ledger.Name, last int64, shares int) (*ledger.Register, error) {
	rows, places := make([][]*ledger.Payment, shares), make([]appending, shares)
	var group errgroup.Group
	for i := range shares {
		after, through := last*int64(i)/int64(shares), last*int64(i+1)/int64(shares)
		if i == shares-1 {
			through = math.MaxInt32
		}
		group.Go(func() (err error) {
			rows[i], err = selectAll(ctx, s, func(p *ledger.Payment) []any { return paymentFields(p, &places[i]) },
				`SELECT `+paymentColumns+`, place FROM tieout_versions WHERE version > ? AND version <= ? AND latest = 1 AND provider = ?`, after, through, provider.String())
			var arena compact.Arena[ledger.Payment]
			for _, p := range rows[i] {
				p.ID, p.Reference = arena.Clone(p.ID), arena.Clone(p.Reference)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	loaded := slices.Concat(rows...)
	payments := make([]*ledger.Payment, len(loaded))
	for i, place := range slices.Concat(places...) {
		if place >= int64(len(payments)) || payments[place] != nil {
			return nil, fmt.Errorf("the store is damaged: payment %s is out of place. Restore it from a backup", loaded[i].ID)
		}
		payments[place] = loaded[i]
	}
	return ledger.NewRegister(provider, payments), nil
}

// appending scans an integer column, adding each row's value to a list.
type appending []int64

func (a *appending) Scan(column any) error {
	value, _ := column.(int64)
	*a = append(*a, value)
	return nil
}

// IndexVersions lets a payment be looked up by id, reference or place. It is not part of the
// migration because building the indexes once, after the first sweep, takes a fraction
// of the time that keeping them up during it would.
func (s *Store) IndexVersions(ctx context.Context) error {
	return s.write(ctx, func(t *transaction) {
		t.exec(`CREATE INDEX IF NOT EXISTS tieout_versions_id ON tieout_versions (id)`)
		t.exec(`CREATE INDEX IF NOT EXISTS tieout_versions_reference ON tieout_versions (reference)`)
		t.exec(`CREATE INDEX IF NOT EXISTS tieout_versions_place ON tieout_versions (place, provider)`)
	})
}

// Version is one stored version of a payment.
type Version struct {
	ledger.Record
	Provider ledger.Name
	Place    int
	Latest   bool
	Seen     ledger.Instant
}

// Versions returns, oldest first, the versions that have a key as their id or reference.
func (s *Store) Versions(ctx context.Context, key string) ([]*Version, error) {
	type stored struct {
		Version
		document   compressed
		start, end int
	}
	rows, err := selectAll(ctx, s, func(v *stored) []any {
		return paymentFields(&v.Payment, asText{&v.Provider}, &v.Place, &v.Latest, &v.Hash, &v.Seen, &v.document, &v.start, &v.end)
	}, `SELECT `+paymentColumns+`, provider, place, latest, hash, seen_at, body, json_start, json_end
		FROM tieout_versions JOIN tieout_documents USING (document)
		WHERE id = ? OR reference = ? ORDER BY latest, updated_at, version LIMIT 1000`, key, key)
	var versions []*Version
	for _, row := range rows {
		row.JSON = row.document[row.start:row.end]
		versions = append(versions, &row.Version)
	}
	return versions, err
}

// Earlier returns, by id and oldest first, the versions of some payments that later ones replaced.
func (s *Store) Earlier(ctx context.Context, provider ledger.Name, ids []string) (map[string][]*ledger.Payment, error) {
	versions, err := selectIn(ctx, s, func(v *Version) []any { return paymentFields(&v.Payment, asText{&v.Provider}) },
		`SELECT `+paymentColumns+`, provider FROM tieout_versions WHERE latest = 0 AND id IN (?) ORDER BY updated_at, version`, ids)
	earlier := map[string][]*ledger.Payment{}
	for _, v := range versions {
		if v.Provider == provider && !v.Unreadable() {
			earlier[v.ID] = append(earlier[v.ID], &v.Payment)
		}
	}
	return earlier, err
}

// Hashes returns, by place, the blockchain hashes of the payments that changed within or after a time.
func (s *Store) Hashes(ctx context.Context, provider ledger.Name, from, to ledger.Instant) (map[int]string, error) {
	type hashed struct {
		place int64
		hash  string
	}
	rows, err := selectAll(ctx, s, func(h *hashed) []any { return []any{&h.place, &h.hash} },
		`SELECT place, hash FROM tieout_versions WHERE provider = ? AND hash <> '' AND updated_at >= ? AND created_at < ? ORDER BY version`, provider.String(), from, to)
	hashes := make(map[int]string, len(rows))
	for _, h := range rows {
		hashes[int(h.place)] = h.hash
	}
	return hashes, err
}
