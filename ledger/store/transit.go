package store

import (
	"context"
	"slices"

	"tieout/ledger"
)

const transitColumns = aboutColumns + `, amount, rail, sent_at, due_at`

// InTransit returns the payouts that were in transit at the last run, soonest due first.
func (s *Store) InTransit(ctx context.Context) ([]*ledger.Payout, error) {
	payouts, err := selectAll(ctx, s, func(p *ledger.Payout) []any {
		return aboutFields(&p.About, asText{&p.Amount}, asText{&p.Rail}, &p.Sent, &p.Credit.Due)
	}, `SELECT `+transitColumns+` FROM tieout_transit`)
	slices.SortFunc(payouts, ledger.DueFirst)
	return payouts, err
}

func (t *transaction) saveTransit(payouts []*ledger.Payout) {
	t.exec(`DELETE FROM tieout_transit`)
	insert(t, "tieout_transit", transitColumns, payouts, func(p *ledger.Payout) []any {
		return aboutValues(p.About, p.Amount.Text(), p.Rail.String(), int64(p.Sent), int64(p.Credit.Due))
	})
}
