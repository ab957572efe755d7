package store

import (
	"cmp"
	"context"
	"errors"

	"tieout/ledger"
)

// Running reports whether a run is at work, so that EnterRead would return ErrBusy.
func (s *Store) Running(ctx context.Context) bool {
	release, err := s.lock(ctx, versionsLock, false)
	if err == nil {
		release()
	}
	return errors.Is(err, ErrBusy)
}

// EnterRead records payments that were read by id between runs, without loading the others.
func (s *Store) EnterRead(ctx context.Context, provider ledger.Name, records []*ledger.Record, now ledger.Instant) error {
	release, err := s.lock(ctx, versionsLock, false)
	if err != nil {
		return err
	}
	defer release()
	if err := s.IndexVersions(ctx); err != nil {
		return err
	}
	var ids []string
	for _, record := range records {
		ids = append(ids, record.ID)
	}
	stored, err := selectIn(ctx, s, func(v *Version) []any { return paymentFields(&v.Payment, asText{&v.Provider}, &v.Place) },
		`SELECT `+paymentColumns+`, provider, place FROM tieout_versions WHERE latest = 1 AND id IN (?)`, ids)
	var next int
	if err := cmp.Or(err, s.write(ctx, func(t *transaction) {
		s.loadKeys(t)
		t.get(&next, `SELECT coalesce((SELECT place + 1 FROM tieout_versions WHERE provider = ? ORDER BY place DESC LIMIT 1), 0)`, provider.String())
	})); err != nil {
		return err
	}

	var known []*ledger.Payment
	var places []int // in the whole register, of each in this small one
	for _, v := range stored {
		if v.Provider == provider {
			known, places = append(known, &v.Payment), append(places, v.Place)
		}
	}
	w := &Sweep{Register: ledger.NewRegister(provider, known), store: s, finished: true}
	w.Register.Now = now
	for i, record := range records {
		w.Enter(record, ledger.Fetched)
		places = append(places, next+i)
	}
	for _, versions := range [][]version{w.batch.versions, w.batch.outdated} {
		for i := range versions {
			versions[i].place = places[versions[i].place]
		}
	}
	return w.Commit(ctx, now)
}
