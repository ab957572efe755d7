package store

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"tieout/ledger"
)

// LockEvidence waits for the lock under which evidence is added and joined.
func (s *Store) LockEvidence(ctx context.Context) (release func(), err error) {
	return s.lock(ctx, evidenceLock, true)
}

// Entries returns every statement entry.
func (s *Store) Entries(ctx context.Context) ([]*ledger.Entry, error) {
	return selectAll(ctx, s, func(e *ledger.Entry) []any {
		return []any{&e.ID, &e.File, &e.Account, asText{&e.Day}, asText{&e.Amount}, asJSON{&e.Details}}
	}, `SELECT id, file, account, day, amount, details FROM tieout_entries`)
}

// Attestations returns every attestation.
func (s *Store) Attestations(ctx context.Context) ([]*ledger.Attestation, error) {
	return selectAll(ctx, s, func(a *ledger.Attestation) []any { return []any{&a.Subject, asJSON{&a.Claim}} },
		`SELECT subject, claim FROM tieout_attestations`)
}

// ImportedFiles returns the SHA-256 of each file that was imported.
func (s *Store) ImportedFiles(ctx context.Context) (map[string]bool, error) {
	var sums []string
	err := s.db.SelectContext(ctx, &sums, `SELECT sha256 FROM tieout_files`)
	imported := map[string]bool{}
	for _, sum := range sums {
		imported[sum] = true
	}
	return imported, err
}

// NewEvidence is evidence to add, and how all the evidence then joins the payouts.
type NewEvidence struct {
	Entries      []*ledger.Entry
	Files        map[string]string     // names by SHA-256
	Attestations []*ledger.Attestation // these need the trail lock too
	Joined       ledger.Evidence
	Arrived      []ledger.Subject // payouts that are no longer in transit
}

// AddEvidence saves evidence, all or none. It needs the evidence lock.
func (s *Store) AddEvidence(ctx context.Context, n NewEvidence, now ledger.Instant) error {
	slices.SortFunc(n.Entries, func(a, b *ledger.Entry) int { return cmp.Compare(a.ID, b.ID) }) // an index grows fastest in order
	return s.write(ctx, func(t *transaction) {
		insert(t, "tieout_entries", `id, file, account, day, amount, details`, n.Entries, func(e *ledger.Entry) []any {
			return []any{string(e.ID), e.File, e.Account, e.Day.String(), e.Amount.Text(), t.json(e.Details)}
		})
		for sum, name := range n.Files {
			t.exec(`INSERT INTO tieout_files (sha256, name, imported_at) VALUES (?, ?, ?) ON CONFLICT (sha256) DO NOTHING`, sum, name, now)
		}
		insert(t, "tieout_attestations", `subject, recorded_at, claim`, n.Attestations, func(a *ledger.Attestation) []any {
			return []any{string(a.Subject), int64(a.Recorded), t.json(a.Claim)}
		})
		for _, a := range n.Attestations {
			t.record(Decided{Decisions: []ledger.Decision{a.Decision()}})
		}
		t.exec(`DELETE FROM tieout_claims`)
		insert(t, "tieout_claims", `subject, claims`, slices.Collect(maps.Keys(n.Joined)), func(subject ledger.Subject) []any {
			return []any{string(subject), t.json(n.Joined[subject])}
		})
		execIn(t, `DELETE FROM tieout_transit WHERE subject IN (?)`, n.Arrived)
	})
}

// Claims returns what the evidence says about a payout.
func (s *Store) Claims(ctx context.Context, subject ledger.Subject) ([]ledger.Claim, error) {
	rows, err := selectAll(ctx, s, func(claims *[]ledger.Claim) []any { return []any{asJSON{claims}} },
		`SELECT claims FROM tieout_claims WHERE subject = ?`, subject)
	if len(rows) == 0 {
		return nil, err
	}
	return *rows[0], nil
}
