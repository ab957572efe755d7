package store

import (
	"context"
	"fmt"

	"tieout/ledger"
)

// The marks on a version.
const (
	unfunded = 1 << iota
	debited
	bare
	feeless
)

const paymentColumns = `version, id, reference, end_to_end, type, state, step, note, rail, customer, sender, recipient,
	source, target, provider_fee, partner_fee, returned, rate, created_at, updated_at, paid_at, marks, trace, idempotency_key, quote`

func paymentValues(p *ledger.Payment, more ...any) []any {
	var marks int64
	for mark, set := range [...]bool{p.Unfunded, p.Debited, p.Bare, p.Feeless} {
		if set {
			marks |= 1 << mark
		}
	}
	return append([]any{int64(p.Version), p.ID, p.Reference, p.EndToEnd, p.Type.String(), p.State.String(), p.Step.String(), p.Note.String(),
		p.Rail.String(), p.Customer.String(), p.From.String(), p.To.String(),
		p.Source.Text(), p.Target.Text(), p.ProviderFee.Text(), p.PartnerFee.Text(), p.Returned.Text(), p.Rate.Text(),
		int64(p.Created), int64(p.Updated), int64(p.PaidAt), marks, int64(p.Trace), p.Key.String(), p.Quote.String()}, more...)
}

func paymentFields(p *ledger.Payment, more ...any) []any {
	return append([]any{&p.Version, &p.ID, &p.Reference, &p.EndToEnd, asText{&p.Type}, asText{&p.State}, asText{&p.Step}, asText{&p.Note},
		asText{&p.Rail.Name}, asText{&p.Customer}, asText{&p.From}, asText{&p.To},
		asText{&p.Source}, asText{&p.Target}, asText{&p.ProviderFee}, asText{&p.PartnerFee}, asText{&p.Returned}, asText{&p.Rate},
		(*int64)(&p.Created), (*int64)(&p.Updated), (*int64)(&p.PaidAt), asMarks{p}, &p.Trace, asText{&p.Key}, asText{&p.Quote}}, more...)
}

type asMarks struct{ *ledger.Payment }

func (a asMarks) Scan(column any) error {
	marks, _ := column.(int64)
	a.Unfunded, a.Debited, a.Bare, a.Feeless = marks&unfunded != 0, marks&debited != 0, marks&bare != 0, marks&feeless != 0
	return nil
}

// Register loads the current version of each of a provider's payments.
func (s *Store) Register(ctx context.Context, provider ledger.Name) (*ledger.Register, error) {
	var places []int64
	rows, err := selectAll(ctx, s, func(p *ledger.Payment) []any { return paymentFields(p, (*appending)(&places)) },
		`SELECT `+paymentColumns+`, place FROM tieout_versions WHERE latest = 1 AND provider = ?`, provider.String())
	if err != nil {
		return nil, err
	}
	payments := make([]*ledger.Payment, len(rows))
	for i, place := range places {
		if place >= int64(len(payments)) || payments[place] != nil {
			return nil, fmt.Errorf("the store is damaged: payment %s is out of place. Restore it from a backup", rows[i].ID)
		}
		payments[place] = rows[i]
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
