package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/goccy/go-json"
)

// Recall reads what Remember kept under a name into a value, which stays as it is if there is nothing.
func Recall[T any](ctx context.Context, s *Store, name string, into *T) error {
	var text []byte
	switch err := s.db.GetContext(ctx, &text, s.db.Rebind(`SELECT value FROM tieout_settings WHERE name = ?`), name); {
	case errors.Is(err, sql.ErrNoRows):
		return nil
	case err != nil:
		return fmt.Errorf("reading the store: %w", err)
	}
	return json.Unmarshal(text, into)
}

// Remember keeps a small value under a name, such as how far the scheduler has got.
func Remember[T any](ctx context.Context, s *Store, name string, value T) error {
	return s.write(ctx, func(t *transaction) {
		t.exec(`INSERT INTO tieout_settings (name, value) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value`, name, t.json(value))
	})
}

// Backup writes a copy of a SQLite store as it is at one moment, even during a run.
func (s *Store) Backup(ctx context.Context, path string) error {
	if s.file == "" {
		return errors.New("this store is in PostgreSQL. Back it up with: pg_dump --table 'tieout_*'")
	}
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already. Name another file", path)
	}
	copied, err := os.CreateTemp(filepath.Dir(path), ".tieout-backup-") // readable by its owner only
	if err != nil {
		return err
	}
	if _, err = s.db.ExecContext(ctx, `VACUUM INTO ?`, copied.Name()); err == nil {
		err = cmp.Or(copied.Sync(), os.Rename(copied.Name(), path))
	}
	if err != nil {
		err = errors.Join(err, os.Remove(copied.Name()))
	}
	return errors.Join(err, copied.Close())
}
