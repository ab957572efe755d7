package store

import (
	"context"
	"slices"

	"tieout/ledger"
)

const correctionColumns = aboutColumns + `, id, status, finding, movement, sequence, date, memo, lines`

func (s *Store) corrections(ctx context.Context, where string, args ...any) ([]*ledger.Correction, error) {
	corrections, err := selectAll(ctx, s, func(c *ledger.Correction) []any {
		return aboutFields(&c.About, &c.ID, &c.Status, &c.Finding, asText{&c.Movement}, &c.Sequence, asText{&c.Date}, &c.Memo, asJSON{&c.Lines})
	}, `SELECT `+correctionColumns+` FROM tieout_corrections WHERE `+where, args...)
	slices.SortFunc(corrections, ledger.JournalOrder)
	return corrections, err
}

// OutstandingCorrections returns the corrections that are not yet posted, in journal order.
func (s *Store) OutstandingCorrections(ctx context.Context) ([]*ledger.Correction, error) {
	return s.corrections(ctx, `status = ?`, ledger.Proposed)
}

// CorrectionsAbout returns the corrections, whatever their status, that have a key as
// their own id or as an id or reference of their payment.
func (s *Store) CorrectionsAbout(ctx context.Context, key string) ([]*ledger.Correction, error) {
	return s.corrections(ctx, `id = upper(?) OR ? IN (reference, provider_id, books_id)`, key, key)
}

func correctionIDs(corrections []*ledger.Correction) []ledger.CorrectionID {
	ids := make([]ledger.CorrectionID, len(corrections))
	for i, c := range corrections {
		ids[i] = c.ID
	}
	return ids
}

// propose adds corrections. One that was withdrawn may be proposed again.
func (t *transaction) propose(corrections []*ledger.Correction) {
	execIn(t, `DELETE FROM tieout_corrections WHERE status = ? AND id IN (?)`, correctionIDs(corrections), ledger.Withdrawn)
	insert(t, "tieout_corrections", correctionColumns, corrections, func(c *ledger.Correction) []any {
		return aboutValues(c.About, string(c.ID), string(c.Status), string(c.Finding), c.Movement.String(), int64(c.Sequence), c.Date.String(), c.Memo, t.json(c.Lines))
	})
}

func (t *transaction) withdraw(corrections []*ledger.Correction) {
	execIn(t, `UPDATE tieout_corrections SET status = ? WHERE id IN (?)`, correctionIDs(corrections), ledger.Withdrawn)
}

func (t *transaction) relabel(corrections []*ledger.Correction) {
	for _, c := range corrections {
		t.exec(`UPDATE tieout_corrections SET reference = ?, books_id = ?, customer_id = ?, finding = ?, memo = ? WHERE id = ?`,
			c.Reference, c.BooksID, c.Customer, c.Finding, c.Memo, c.ID)
	}
}
