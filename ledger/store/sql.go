package store

import (
	"context"
	"database/sql"
	"encoding"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-json"
	"github.com/jmoiron/sqlx"
	"github.com/klauspost/compress/zstd"

	"tieout/internal/compact"
	"tieout/ledger"
)

// transaction remembers its first error, after which it does nothing.
type transaction struct {
	ctx context.Context
	tx  *sqlx.Tx
	err error
}

// write runs do in one transaction.
func (s *Store) write(ctx context.Context, do func(*transaction)) error {
	tx, err := s.db.BeginTxx(ctx, nil)
	if err == nil {
		defer tx.Rollback()
		t := &transaction{ctx: ctx, tx: tx}
		if do(t); t.err == nil {
			t.err = s.stillLocked(ctx)
		}
		if t.err == nil {
			t.err = tx.Commit()
		}
		err = t.err
	}
	if err != nil {
		return fmt.Errorf("writing to the store: %w", err)
	}
	return nil
}

func (t *transaction) exec(query string, args ...any) {
	if t.err == nil {
		_, t.err = t.tx.ExecContext(t.ctx, t.tx.Rebind(query), args...)
	}
}

func (t *transaction) get(into any, query string, args ...any) {
	if t.err == nil {
		t.err = t.tx.GetContext(t.ctx, into, t.tx.Rebind(query), args...)
	}
}

const keysAtOnce = 500

// execIn runs a statement that ends in "IN (?)" for any number of keys.
func execIn[K any](t *transaction, query string, keys []K, args ...any) {
	for chunk := range slices.Chunk(keys, keysAtOnce) {
		expanded, all, err := sqlx.In(query, append(args[:len(args):len(args)], chunk)...)
		t.err = errors.Join(t.err, err)
		t.exec(expanded, all...)
	}
}

// insert adds a row for each item: by COPY on PostgreSQL, where that is far faster.
func insert[T any](t *transaction, table, columns string, items []T, values func(T) []any) {
	if t.err != nil || len(items) == 0 {
		return
	}
	copying := t.tx.DriverName() == "postgres"
	query := fmt.Sprintf(`INSERT INTO %s (%s) VALUES (?%s)`, table, columns, strings.Repeat(", ?", strings.Count(columns, ",")))
	if copying {
		query = fmt.Sprintf(`COPY %s (%s) FROM STDIN`, table, columns)
	}
	var statement *sql.Stmt
	if statement, t.err = t.tx.PrepareContext(t.ctx, query); t.err != nil {
		return
	}
	defer statement.Close()
	each := context.WithoutCancel(t.ctx) // the transaction watches for that; a watcher for each row is slow
	for _, item := range items {
		if _, t.err = statement.ExecContext(each, values(item)...); t.err != nil {
			return
		}
	}
	if copying { // this is when COPY reports its errors
		_, t.err = statement.ExecContext(t.ctx)
	}
}

// selectAll runs a query, and makes an item of each row. fields says where its columns go.
func selectAll[T any](ctx context.Context, s *Store, fields func(*T) []any, query string, args ...any) ([]*T, error) {
	var items []*T
	var arena compact.Arena[T]
	var item, zero T
	targets := fields(&item)
	rows, err := s.db.QueryContext(ctx, s.db.Rebind(query), args...)
	if err != nil {
		return nil, fmt.Errorf("reading the store: %w", err)
	}
	defer rows.Close()
	for err == nil && rows.Next() {
		item = zero
		err = rows.Scan(targets...)
		items = append(items, arena.New(item))
	}
	if err = errors.Join(err, rows.Err()); err != nil {
		return nil, fmt.Errorf("reading the store: %w", err)
	}
	return items, nil
}

// selectIn is selectAll for a query that ends in "IN (?)", with any number of keys.
func selectIn[T, K any](ctx context.Context, s *Store, fields func(*T) []any, query string, keys []K) ([]*T, error) {
	var items []*T
	for chunk := range slices.Chunk(keys, keysAtOnce) {
		expanded, args, err := sqlx.In(query, chunk)
		if err != nil {
			return nil, err
		}
		more, err := selectAll(ctx, s, fields, expanded, args...)
		if err != nil {
			return nil, err
		}
		items = append(items, more...)
	}
	return items, nil
}

// asText scans a text column into a value that can read itself.
type asText struct{ encoding.TextUnmarshaler }

func (a asText) Scan(column any) error {
	text, _ := column.(string)
	if text == "" {
		return nil
	}
	return a.UnmarshalText([]byte(text))
}

// asJSON scans a text column of JSON.
type asJSON struct{ into any }

func (a asJSON) Scan(column any) error {
	text, _ := column.(string)
	return json.Unmarshal([]byte(text), a.into)
}

func (t *transaction) json(value any) string {
	text, err := json.Marshal(value)
	if t.err == nil {
		t.err = err
	}
	return string(text)
}

// Neither constructor can fail with these options.
var (
	compressor, _   = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	decompressor, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
)

func compress(body []byte) []byte { return compressor.EncodeAll(body, []byte{}) }

// compressed scans a column that compress wrote.
type compressed []byte

func (c *compressed) Scan(column any) (err error) {
	body, _ := column.([]byte)
	*c, err = decompressor.DecodeAll(body, nil)
	return err
}

const aboutColumns = `subject, provider, reference, provider_id, books_id, customer_id`

func aboutValues(a ledger.About, more ...any) []any {
	return append([]any{string(a.Subject), a.Provider, a.Reference, a.ProviderID, a.BooksID, a.Customer}, more...)
}

func aboutFields(a *ledger.About, more ...any) []any {
	return append([]any{&a.Subject, &a.Provider, &a.Reference, &a.ProviderID, &a.BooksID, &a.Customer}, more...)
}
