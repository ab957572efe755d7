package store

import (
	"cmp"
	"context"

	"github.com/goccy/go-json"

	"tieout/ledger"
)

const trailColumns = `number, made_at, made_by, act, on_id, value, reason, until, hash`

func decisionFields(d *ledger.Decision) []any {
	return []any{&d.Number, &d.At, &d.By, &d.Act, &d.On, &d.Value, &d.Reason, asText{&d.Until}, &d.Hash}
}

// LockTrail waits for the lock under which findings and corrections are read and then
// changed. It is taken after the run lock and before the evidence lock.
func (s *Store) LockTrail(ctx context.Context) (release func(), err error) {
	return s.lock(ctx, trailLock, true)
}

// Trail returns the records of some acts, or all records, oldest first.
func (s *Store) Trail(ctx context.Context, acts ...ledger.Act) ([]*ledger.Decision, error) {
	if len(acts) == 0 {
		return selectAll(ctx, s, decisionFields, `SELECT `+trailColumns+` FROM tieout_trail ORDER BY number`)
	}
	return selectIn(ctx, s, decisionFields, `SELECT `+trailColumns+` FROM tieout_trail WHERE act IN (?) ORDER BY number`, acts)
}

// TrailOn returns the records on some ids.
func (s *Store) TrailOn(ctx context.Context, ids []string) ([]*ledger.Decision, error) {
	return selectIn(ctx, s, decisionFields, `SELECT `+trailColumns+` FROM tieout_trail WHERE on_id IN (?) ORDER BY number`, ids)
}

// Work returns the standing decisions on findings.
func (s *Store) Work(ctx context.Context) (ledger.Work, error) {
	decisions, err := s.Trail(ctx, ledger.WorkActs...)
	return ledger.NewWork(decisions), err
}

const selectHead = `SELECT value FROM tieout_settings WHERE name = 'trail'`

// Head returns the trail's last record, as it was noted apart from the trail.
func (s *Store) Head(ctx context.Context) (head ledger.Decision, err error) {
	err = s.db.QueryRowContext(ctx, selectHead).Scan(asJSON{&head})
	return head, err
}

// Decided is decisions, with all that they change.
type Decided struct {
	Decisions   []ledger.Decision
	Corrections []*ledger.Correction
	Showings    map[ledger.CorrectionID]ledger.Showing
	Batch       *ledger.Batch
}

// Carry adds a decision on a correction, and brings the correction to where it leads.
func (d *Decided) Carry(decision ledger.Decision, c *ledger.Correction) {
	decision.On = string(c.ID)
	decision.Carry(c)
	d.Decisions, d.Corrections = append(d.Decisions, decision), append(d.Corrections, c)
}

// Record saves decisions, all or none. It needs the trail lock.
func (s *Store) Record(ctx context.Context, d Decided) error {
	if len(d.Decisions)+len(d.Corrections) == 0 {
		return nil
	}
	return s.write(ctx, func(t *transaction) { t.record(d) })
}

func (t *transaction) record(d Decided) {
	t.saveCorrections(d.Corrections)
	t.saveShowings(d.Showings)
	if b := d.Batch; b != nil {
		t.exec(`INSERT INTO tieout_batches (number, made_at, format, body) VALUES (?, ?, ?, ?)`, b.Number, b.At, b.Format, compress([]byte(t.json(b))))
	}
	if len(d.Decisions) == 0 {
		return
	}
	t.closeCorrected(d.Corrections, d.Decisions[0].At)
	var head ledger.Decision
	t.get(&asJSON{&head}, selectHead)
	insert(t, "tieout_trail", trailColumns, d.Decisions, func(d ledger.Decision) []any {
		d.By, d.Value, d.Reason = ledger.Storable(d.By), ledger.Storable(d.Value), ledger.Storable(d.Reason)
		head = d.After(head)
		until := ""
		if d.Until != 0 {
			until = d.Until.String()
		}
		return []any{int64(head.Number), int64(d.At), d.By, string(d.Act), d.On, d.Value, d.Reason, until, head.Hash}
	})
	t.exec(`UPDATE tieout_settings SET value = ? WHERE name = 'trail'`, t.json(ledger.Decision{Number: head.Number, Hash: head.Hash}))
}

// Batches returns every export, oldest first.
func (s *Store) Batches(ctx context.Context) ([]*ledger.Batch, error) {
	bodies, err := selectAll(ctx, s, func(body *compressed) []any { return []any{body} }, `SELECT body FROM tieout_batches ORDER BY number`)
	batches := make([]*ledger.Batch, len(bodies))
	for i, body := range bodies {
		err = cmp.Or(err, json.Unmarshal(*body, &batches[i]))
	}
	return batches, err
}
