package store

import (
	"context"
	"slices"

	"tieout/ledger"
)

const correctionColumns = aboutColumns + `, id, status, finding, movement, sequence, date, memo, lines, basis, approver, via, sent_at, showing`

func correctionFields(c *ledger.Correction) []any {
	return aboutFields(&c.About, &c.ID, (*string)(&c.Status), (*string)(&c.Finding), asText{&c.Movement}, &c.Sequence, asText{&c.Date}, &c.Memo,
		asJSON{&c.Lines}, asJSON{&c.Basis}, &c.Approver, &c.Via, (*int64)(&c.Sent), (*string)(&c.Showing))
}

const selectCorrections = `SELECT ` + correctionColumns + ` FROM tieout_corrections WHERE `

// Corrections returns the corrections that have any of the statuses, in journal order.
func (s *Store) Corrections(ctx context.Context, statuses ...ledger.CorrectionStatus) ([]*ledger.Correction, error) {
	return inJournalOrder(selectIn(ctx, s, correctionFields, selectCorrections+`status IN (?)`, statuses))
}

// CorrectionsOf returns the corrections dated in a month that were not withdrawn, in journal order.
func (s *Store) CorrectionsOf(ctx context.Context, month ledger.Month) ([]*ledger.Correction, error) {
	return inJournalOrder(selectAll(ctx, s, correctionFields, selectCorrections+`date LIKE ? AND status <> ?`, month.String()+"-%", ledger.Withdrawn))
}

// CorrectionsByID returns those of the corrections that exist, in journal order.
func (s *Store) CorrectionsByID(ctx context.Context, ids []ledger.CorrectionID) ([]*ledger.Correction, error) {
	return inJournalOrder(selectIn(ctx, s, correctionFields, selectCorrections+`id IN (?)`, slices.Compact(slices.Sorted(slices.Values(ids)))))
}

// CorrectionsAbout returns the corrections, whatever their status, that have a key as
// their own id or as an id or reference of their payment.
func (s *Store) CorrectionsAbout(ctx context.Context, key string) ([]*ledger.Correction, error) {
	return inJournalOrder(selectAll(ctx, s, correctionFields, selectCorrections+`id = upper(?) OR ? IN (reference, provider_id, books_id)`, key, key))
}

func inJournalOrder(corrections []*ledger.Correction, err error) ([]*ledger.Correction, error) {
	slices.SortFunc(corrections, ledger.JournalOrder)
	return corrections, err
}

// saveCorrections writes corrections in place of any that have their ids.
func (t *transaction) saveCorrections(corrections []*ledger.Correction) {
	execIn(t, `DELETE FROM tieout_corrections WHERE id IN (?)`, ledger.IDs(corrections))
	insert(t, "tieout_corrections", correctionColumns, corrections, func(c *ledger.Correction) []any {
		return aboutValues(c.About, string(c.ID), string(c.Status), string(c.Finding), c.Movement.String(), int64(c.Sequence), c.Date.String(), c.Memo,
			t.json(c.Lines), t.json(c.Basis), c.Approver, c.Via, int64(c.Sent), string(c.Showing))
	})
}

// SaveShowings records whether the books show posted corrections.
func (s *Store) SaveShowings(ctx context.Context, showings map[ledger.CorrectionID]ledger.Showing) error {
	if len(showings) == 0 {
		return nil
	}
	return s.write(ctx, func(t *transaction) { t.saveShowings(showings) })
}

func (t *transaction) saveShowings(showings map[ledger.CorrectionID]ledger.Showing) {
	ids := map[ledger.Showing][]ledger.CorrectionID{}
	for id, showing := range showings {
		ids[showing] = append(ids[showing], id)
	}
	for showing := range ids {
		execIn(t, `UPDATE tieout_corrections SET showing = ? WHERE id IN (?)`, ids[showing], showing)
	}
}

// closeCorrected closes the findings whose last correction is among those just posted.
// A payment that was made twice stays open: the money is still out.
func (t *transaction) closeCorrected(posted []*ledger.Correction, now ledger.Instant) {
	var ids []ledger.FindingID
	for _, c := range posted {
		if c.Status == ledger.Posted && c.Finding != "" {
			ids = append(ids, c.Finding)
		}
	}
	execIn(t, `UPDATE tieout_findings SET closed_at = ?, closed_as = ? WHERE closed_at = 0 AND kind <> ? AND NOT EXISTS
		(SELECT 1 FROM tieout_corrections WHERE finding = tieout_findings.id AND status NOT IN (?, ?)) AND id IN (?)`,
		ids, now, ledger.Corrected, ledger.PaidTwice, ledger.Posted, ledger.Withdrawn)
}
