package store

import (
	"context"
	"slices"

	"tieout/ledger"
)

const findingColumns = aboutColumns + `, id, first_seen, closed_at, closed_as, kind, severity, message, action, at_stake, at_provider, in_books`

func findingFields(f *ledger.Finding) []any {
	return aboutFields(&f.About, &f.ID, &f.FirstSeen, &f.ClosedAt, &f.ClosedAs, (*string)(&f.Kind), asText{&f.Severity}, &f.Message, &f.Action,
		asText{&f.AtStake}, asJSON{&f.AtProvider}, asJSON{&f.InBooks})
}

// Findings returns the findings that are open or accepted, worst first.
func (s *Store) Findings(ctx context.Context) ([]*ledger.Finding, error) {
	findings, err := selectAll(ctx, s, findingFields, `SELECT `+findingColumns+` FROM tieout_findings WHERE closed_at = 0`)
	slices.SortFunc(findings, ledger.WorstFirst)
	return findings, err
}

// ClosedSince returns the findings that were cleared or corrected at or after a time, worst first.
func (s *Store) ClosedSince(ctx context.Context, since ledger.Instant) ([]*ledger.Finding, error) {
	findings, err := selectAll(ctx, s, findingFields, `SELECT `+findingColumns+` FROM tieout_findings WHERE closed_at >= ?`, max(1, since))
	slices.SortFunc(findings, ledger.WorstFirst)
	return findings, err
}

// FindingsAbout returns the findings, open or closed, that have a key as their own id or
// as an id or reference of their payment.
func (s *Store) FindingsAbout(ctx context.Context, key string) ([]*ledger.Finding, error) {
	return selectAll(ctx, s, findingFields, `SELECT `+findingColumns+` FROM tieout_findings
		WHERE id = upper(?) OR ? IN (reference, provider_id, books_id) ORDER BY first_seen, id`, key, key)
}

// saveFindings writes findings in place of the open ones with their ids.
func (t *transaction) saveFindings(findings []*ledger.Finding) {
	var ids []ledger.FindingID
	for _, f := range findings {
		ids = append(ids, f.ID)
	}
	execIn(t, `DELETE FROM tieout_findings WHERE closed_at = 0 AND id IN (?)`, ids)
	t.addFindings(findings)
}

func (t *transaction) addFindings(findings []*ledger.Finding) {
	insert(t, "tieout_findings", findingColumns, findings, func(f *ledger.Finding) []any {
		return aboutValues(f.About, string(f.ID), int64(f.FirstSeen), int64(f.ClosedAt), string(f.ClosedAs), string(f.Kind), f.Severity.String(),
			ledger.Storable(f.Message), f.Action, f.AtStake.Text(), t.json(f.AtProvider), t.json(f.InBooks))
	})
}
