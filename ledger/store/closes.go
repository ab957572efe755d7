package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-json"

	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/ledger/period"
)

// AddReadings keeps readings of wallets.
func (s *Store) AddReadings(ctx context.Context, readings []ledger.Reading) error {
	return s.write(ctx, func(t *transaction) {
		insert(t, "tieout_readings", `customer, read_at, balances`, readings, func(r ledger.Reading) []any {
			return []any{r.Customer.String(), int64(r.At), t.json(r.Balances)}
		})
	})
}

// Readings returns each customer's reading that is nearest to a moment.
func (s *Store) Readings(ctx context.Context, near ledger.Instant) (map[ledger.Name]ledger.Reading, error) {
	all, err := selectAll(ctx, s, func(r *ledger.Reading) []any { return []any{asText{&r.Customer}, &r.At, asJSON{&r.Balances}} },
		`SELECT customer, read_at, balances FROM (SELECT *, row_number() OVER (PARTITION BY customer ORDER BY abs(read_at - ?), read_at DESC) AS nearness
		FROM tieout_readings) AS r WHERE nearness = 1`, near)
	nearest := map[ledger.Name]ledger.Reading{}
	for _, r := range all {
		nearest[r.Customer] = *r
	}
	return nearest, err
}

// Outside returns the outside movements, which are kept in the audit trail alone. One that
// was imported again stands as it was last given. They come in the order of their ids.
func (s *Store) Outside(ctx context.Context) ([]ledger.Outside, error) {
	decisions, err := s.Trail(ctx, ledger.AddOutside)
	movements := map[string]ledger.Outside{}
	for _, d := range decisions {
		var o ledger.Outside
		err = cmp.Or(err, json.Unmarshal([]byte(d.Value), &o))
		movements[d.On] = o
	}
	return slices.SortedFunc(maps.Values(movements), func(a, b ledger.Outside) int { return cmp.Compare(a.ID, b.ID) }), err
}

// Locks returns how many times each month was locked, and the months that are locked now, in order.
func (s *Store) Locks(ctx context.Context) (versions map[ledger.Month]int, locked []ledger.Month, err error) {
	decisions, err := s.Trail(ctx, ledger.Lock, ledger.Unlock)
	versions = map[ledger.Month]int{}
	for _, d := range decisions {
		var month ledger.Month
		err = cmp.Or(err, month.UnmarshalText([]byte(d.On)))
		if locked = slices.DeleteFunc(locked, func(m ledger.Month) bool { return m == month }); d.Act == ledger.Lock {
			versions[month]++
			locked = append(locked, month)
		}
	}
	return versions, locked, err
}

// Close is a month as it was locked, or its latest draft.
type Close struct {
	Figures *period.Figures
	Pack    []byte // empty in a draft
	Seal    string // the SHA-256 of the pack, and of the figures with the changes
}

func seal(pack, figures, changes []byte) string {
	return fmt.Sprintf("pack %x figures %x", sha256.Sum256(pack), sha256.Sum256(slices.Concat(figures, changes)))
}

// SaveClose keeps a draft as version 0, or locks a month under its next version. It needs the trail lock.
func (s *Store) SaveClose(ctx context.Context, version int, figures *period.Figures, changes []period.Change, pack []byte) error {
	var rows bytes.Buffer
	lines := csv.NewWriter(&rows)
	for _, c := range changes {
		_ = lines.Write([]string{c.Key, c.Customer.String(), money.New(c.Amount, c.Currency).Text()}) // to memory
	}
	lines.Flush()
	return s.write(ctx, func(t *transaction) {
		month, text := figures.Month.String(), t.json(figures)
		t.exec(`DELETE FROM tieout_closes WHERE month = ? AND version = 0`, month)
		t.exec(`INSERT INTO tieout_closes (month, version, figures, changes, pack) VALUES (?, ?, ?, ?, ?)`,
			month, version, text, compress(rows.Bytes()), append([]byte{}, pack...))
		if version > 0 {
			t.record(Decided{Decisions: []ledger.Decision{{At: figures.LockedAt, By: figures.LockedBy, Act: ledger.Lock, On: month,
				Value: seal(pack, []byte(text), rows.Bytes())}}})
		}
	})
}

// ReadClose returns a version of a month's close, or nil if there is none.
func (s *Store) ReadClose(ctx context.Context, month ledger.Month, version int) (*Close, error) {
	type stored struct {
		figures, pack []byte
		changes       compressed
	}
	rows, err := selectAll(ctx, s, func(c *stored) []any { return []any{&c.figures, &c.changes, &c.pack} },
		`SELECT figures, changes, pack FROM tieout_closes WHERE month = ? AND version = ?`, month.String(), version)
	if len(rows) == 0 {
		return nil, err
	}
	c := &Close{Pack: rows[0].pack}
	c.Seal = seal(c.Pack, rows[0].figures, rows[0].changes)
	return c, json.Unmarshal(rows[0].figures, &c.Figures)
}

// Sealed returns what each payment had done to the wallets over some locked months.
func (s *Store) Sealed(ctx context.Context, months []ledger.Month, versions map[ledger.Month]int) (map[string][]ledger.Balance, error) {
	sealed := map[string][]ledger.Balance{}
	for _, month := range months {
		var changes compressed
		if err := s.db.GetContext(ctx, &changes, s.db.Rebind(`SELECT changes FROM tieout_closes WHERE month = ? AND version = ?`), month.String(), versions[month]); err != nil {
			return nil, fmt.Errorf("reading the close of %s: %w", month, err)
		}
		for lines := csv.NewReader(bytes.NewReader(changes)); ; {
			line, err := lines.Read()
			if errors.Is(err, io.EOF) {
				break
			}
			var amount money.Amount
			if err == nil {
				amount, err = money.ParseText(line[2])
			}
			if err != nil {
				return nil, fmt.Errorf("reading the close of %s: %w", month, err)
			}
			key := strings.Clone(line[0])
			sealed[key] = append(sealed[key], ledger.Balance{Holding: ledger.Holding{Customer: ledger.NameOf(line[1]), Currency: amount.Currency}, Amount: amount.Value()})
		}
	}
	return sealed, nil
}
