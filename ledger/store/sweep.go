package store

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/goccy/go-json"

	"tieout/ledger"
)

// documentBytes is how much JSON is compressed together: enough to compress well, and
// little enough to unpack for one payment.
const documentBytes = 128 << 10

// Sweep records what one sweep of a provider reads. It gathers many pages and commits
// them together with the cursors that follow them, so that it can resume. It needs the
// run lock, and is for one goroutine.
type Sweep struct {
	Register    *ledger.Register
	Started     ledger.Instant
	Resumed     bool
	Lists       map[ledger.Name]ledger.List // by customer
	NewVersions int

	store    *Store
	step     int
	finished bool

	batch     batch
	sightings sightings
}

type batch struct {
	versions   []version
	outdated   []version
	superseded []int32
	replaced   []int32 // by the same version with its blanks filled
	documents  []document
	lists      map[ledger.Name]ledger.List
	seen       []int32
}

type version struct {
	ledger.Payment
	place, start, end int
	hash              string
	document          int64
}

type document struct {
	key  int64
	body []byte
}

// progress is what is stored of each commit until the sweep finishes.
type progress struct {
	Lists []ledger.List
	Seen  []int32
}

// keys holds the last key given out in a table. Several providers' sweeps share them.
type keys struct{ atomic.Int64 }

func (s *Store) loadKeys(t *transaction) {
	for k, query := range map[*keys]string{
		&s.versionKeys:  `SELECT coalesce(max(version), 0) FROM tieout_versions`,
		&s.documentKeys: `SELECT coalesce(max(document), 0) FROM tieout_documents`,
	} {
		var stored int64
		t.get(&stored, query)
		k.Add(max(0, stored-k.Load())) // two at once can only leave a gap
	}
}

// Sweep begins a sweep, or takes up an unfinished one that began after staleBefore.
func (s *Store) Sweep(ctx context.Context, provider ledger.Name, now, staleBefore ledger.Instant) (*Sweep, error) {
	if err := s.write(ctx, func(t *transaction) {
		t.exec(`DELETE FROM tieout_progress WHERE provider = ? AND (started_at < ? OR started_at > ?)`, provider.String(), staleBefore, now)
		s.loadKeys(t)
	}); err != nil {
		return nil, err
	}
	register, err := s.register(ctx, provider, s.versionKeys.Load(), min(runtime.GOMAXPROCS(0), 4))
	if err != nil {
		return nil, err
	}
	register.Now = now
	w := &Sweep{Register: register, Started: now, Lists: map[ledger.Name]ledger.List{}, store: s}

	steps, err := selectAll(ctx, s, func(body *compressed) []any { return []any{&w.step, &w.Started, body} },
		`SELECT step, started_at, body FROM tieout_progress WHERE provider = ? ORDER BY step`, provider.String())
	for _, body := range steps {
		var step progress
		if err := json.Unmarshal(*body, &step); err != nil {
			return nil, fmt.Errorf("reading the store: %w", err)
		}
		for _, list := range step.Lists {
			w.Lists[list.Customer.ID] = list
		}
		for _, place := range step.Seen {
			register.Payments[place].Presence = ledger.Listed
		}
		w.Resumed = true
	}
	return w, err
}

// Enter records a payment that was read, and returns its place. One that has not changed adds no version.
func (w *Sweep) Enter(record *ledger.Record, presence ledger.Presence) int {
	if known, is := w.sightings.last[record.Digest]; is && record.ID == "" {
		w.Register.Meet(int(known.place), presence)
		w.batch.seen, w.sightings.now = append(w.batch.seen, known.place), known.append(w.sightings.now, record.Digest)
		return int(known.place)
	}
	place, change := w.Register.Enter(&record.Payment, presence)
	if w.batch.seen = append(w.batch.seen, int32(place)); change != ledger.Unchanged {
		w.addVersion(record, place, change)
	}
	if record.Digest != 0 && change != ledger.Outdated {
		w.sightings.now = sighting{int32(place), w.Register.Payments[place].Version}.append(w.sightings.now, record.Digest)
		w.sightings.news = true
	}
	return place
}

func (w *Sweep) addVersion(record *ledger.Record, place int, change ledger.Change) {
	b := &w.batch

	key := int32(w.store.versionKeys.Add(1))
	if len(b.documents) == 0 || len(b.documents[len(b.documents)-1].body) >= documentBytes {
		b.documents = append(b.documents, document{w.store.documentKeys.Add(1), make([]byte, 0, documentBytes+4096)})
	}
	d := &b.documents[len(b.documents)-1]
	v := version{Payment: record.Payment, place: place, hash: record.Hash, document: d.key, start: len(d.body), end: len(d.body) + len(record.JSON)}
	d.body = append(append(d.body, record.JSON...), '\n')
	if change == ledger.Outdated {
		v.Version = key
		b.outdated = append(b.outdated, v)
		return
	}

	current := w.Register.Payments[place]
	if change == ledger.Filled {
		b.replaced = append(b.replaced, current.Version)
	} else if w.NewVersions++; current.Version != 0 {
		b.superseded = append(b.superseded, current.Version)
	}
	current.Version = key
	v.Payment = *current
	b.versions = append(b.versions, v)
}

// Reached records how far a list has been read.
func (w *Sweep) Reached(list ledger.List) {
	if w.batch.lists == nil {
		w.batch.lists = map[ledger.Name]ledger.List{}
	}
	w.Lists[list.Customer.ID] = list
	if list.Problem == "" { // else its last page is read again on resuming
		w.batch.lists[list.Customer.ID] = list
	}
}

// Pending returns how many versions wait for a commit.
func (w *Sweep) Pending() int { return len(w.batch.versions) }

// Commit saves all that was recorded since the last commit, or none of it.
func (w *Sweep) Commit(ctx context.Context, now ledger.Instant) error {
	b, provider := w.batch, w.Register.Provider.String()
	if len(b.documents)+len(b.lists) == 0 {
		return nil
	}
	w.batch = batch{}
	w.step++
	return w.store.write(ctx, func(t *transaction) {
		add := func(versions []version, latest int64) {
			insert(t, "tieout_versions", paymentColumns+`, created_at, updated_at, latest, provider, place, hash, seen_at, document, json_start, json_end`, versions,
				func(v version) []any {
					return paymentValues(&v.Payment, int64(v.Created), int64(v.Updated), latest, provider, int64(v.place), v.hash, int64(now), v.document, int64(v.start), int64(v.end))
				})
		}
		insert(t, "tieout_documents", `document, body`, b.documents, func(d document) []any { return []any{d.key, compress(d.body)} })
		add(b.versions, 1)
		execIn(t, `UPDATE tieout_versions SET latest = 0 WHERE version IN (?)`, b.superseded)
		execIn(t, `DELETE FROM tieout_versions WHERE version IN (?)`, b.replaced)
		for i, v := range b.outdated {
			var known int
			if t.get(&known, `SELECT count(*) FROM tieout_versions WHERE id = ? AND provider = ? AND updated_at = ?`, v.ID, provider, v.Updated); known == 0 {
				add(b.outdated[i:i+1], 0)
			}
		}
		if !w.finished {
			step := t.json(progress{slices.Collect(maps.Values(b.lists)), b.seen})
			t.exec(`INSERT INTO tieout_progress (provider, step, started_at, body) VALUES (?, ?, ?, ?)`, provider, w.step, w.Started, compress([]byte(step)))
		}
	})
}

// Finish commits, and forgets the progress, so that the next run sweeps afresh.
// Payments that are read by id can still be entered and committed afterwards.
func (w *Sweep) Finish(ctx context.Context, now ledger.Instant) error {
	if err := w.Commit(ctx, now); err != nil {
		return err
	}
	w.finished = true
	return w.store.write(ctx, func(t *transaction) {
		t.exec(`DELETE FROM tieout_progress WHERE provider = ?`, w.Register.Provider.String())
		w.saveSightings(t)
	})
}
