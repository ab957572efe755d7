// Package store keeps tieout's own records in SQLite or PostgreSQL, with one set of
// queries for both. Every table's name begins with tieout_, so that it can share a
// database. It is the only package that holds SQL for those tables.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/jmoiron/sqlx"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver named sqlite

	"tieout/internal/postgres"
	"tieout/ledger"
)

//go:embed migrations/*.sql
var migrations embed.FS

func init() { sqlx.BindDriver("sqlite", sqlx.QUESTION) }

// Store is an open store.
type Store struct {
	db    *sqlx.DB
	file  string   // empty for PostgreSQL
	locks sync.Map // the connection that holds each advisory lock, by name

	versionKeys, documentKeys keys
}

// Open opens the store at a file's path or a postgres:// URL, and creates it or brings
// it up to date.
func Open(ctx context.Context, location string) (*Store, error) {
	s, err := connect(ctx, location)
	if err != nil {
		return nil, fmt.Errorf("opening the store: %w", err)
	}
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the store %s: %w", s.file, err), s.Close())
	}
	return s, nil
}

// Try checks that a store could be used for an environment, and creates nothing.
func Try(ctx context.Context, location string, environment ledger.Environment) error {
	if _, err := os.Stat(location); !postgres.IsURL(location) && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	s, err := connect(ctx, location)
	if err != nil {
		return fmt.Errorf("opening the store: %w", err)
	}
	defer s.Close()
	if err := s.checkEnvironment(ctx, environment); errors.Is(err, ErrMixed) { // any other means that it is still empty
		return err
	}
	return nil
}

func connect(ctx context.Context, location string) (*Store, error) {
	if postgres.IsURL(location) {
		db, err := postgres.Connect(ctx, location)
		return &Store{db: db}, err
	}
	path, err := filepath.Abs(location)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	// SQLite would create it readable by everyone, and gives its journal the same mode.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close() // nothing was written
	}
	dsn := url.URL{Scheme: "file", Path: path, RawQuery: "_txlock=immediate&_pragma=busy_timeout(120000)"}
	db, err := sqlx.ConnectContext(ctx, "sqlite", dsn.String())
	return &Store{db: db, file: path}, err
}

func (s *Store) migrate(ctx context.Context) error {
	release, err := s.lock(ctx, migrationLock, true)
	if err != nil {
		return err
	}
	defer release()

	dialect := goose.DialectPostgres
	if s.file != "" {
		dialect = goose.DialectSQLite3
		// With a write-ahead log, other commands can read while a run writes.
		if _, err := s.db.ExecContext(ctx, `PRAGMA page_size = 16384; PRAGMA journal_mode = WAL`); err != nil {
			return err
		}
	}
	files, _ := fs.Sub(migrations, "migrations") // the name is valid
	provider, err := goose.NewProvider(dialect, s.db.DB, files, goose.WithTableName("tieout_migrations"))
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err == nil && current > known {
		return fmt.Errorf("a newer tieout wrote it (format %d; this one knows %d). Upgrade tieout", current, known)
	}
	return err
}

// CheckPages asks SQLite whether its file is whole. PostgreSQL looks after its own.
func (s *Store) CheckPages(ctx context.Context) error {
	answer := "ok"
	if s.file != "" {
		if err := s.db.GetContext(ctx, &answer, `PRAGMA quick_check(1)`); err != nil {
			return err
		}
	}
	if answer != "ok" {
		return fmt.Errorf("the store is damaged (%s). Restore it from a backup", answer)
	}
	return nil
}

// Close closes the store.
func (s *Store) Close() error { return s.db.Close() }

// ErrMixed is a store being used for a second environment.
var ErrMixed = errors.New("sandbox and live records never share a store")

// Claim marks a new store as holding one environment's records, and refuses a store
// that holds another's.
func (s *Store) Claim(ctx context.Context, environment ledger.Environment) error {
	const claim = `INSERT INTO tieout_settings (name, value) VALUES ('environment', ?) ON CONFLICT (name) DO NOTHING`
	if _, err := s.db.ExecContext(ctx, s.db.Rebind(claim), environment); err != nil {
		return err
	}
	return s.checkEnvironment(ctx, environment)
}

func (s *Store) checkEnvironment(ctx context.Context, environment ledger.Environment) error {
	var held ledger.Environment
	err := s.db.GetContext(ctx, &held, `SELECT value FROM tieout_settings WHERE name = 'environment'`)
	if errors.Is(err, sql.ErrNoRows) || err == nil && held == environment {
		return nil
	}
	if err != nil {
		return err
	}
	return fmt.Errorf("%w: this one holds %s records, and the provider is %s. Set store to another file or database", ErrMixed, held, environment)
}
