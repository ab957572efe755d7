package posting

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"tieout/internal/postgres"
	"tieout/ledger"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"
)

//go:embed journal.sql
var createJournal string

const insertLines = `INSERT INTO tieout_journal
	(correction_id, line, date, account, role, currency, amount, customer_id, books_id, provider, provider_id, reference, movement, memo, approved_by)
	SELECT $1, line, $2::date, account, role, currency, amount, nullif(customer, ''), nullif($3, ''), $4, nullif($5, ''), nullif($6, ''), $7, $8, $9
	FROM unnest($10::text[], $11::text[], $12::text[], $13::numeric[], $14::text[]) WITH ORDINALITY AS l(account, role, currency, amount, customer, line)
	ON CONFLICT DO NOTHING`

// Database posts to the company's PostgreSQL. A correction's lines go into tieout_journal,
// whose key admits them once, and the company's own statements run in the same transaction.
type Database struct {
	db         *sqlx.DB
	name       string
	insert     *sqlx.Stmt
	statements []statement
}

type statement struct {
	*sqlx.Stmt
	counts bool // it says how many rows it touched, as a CALL does not
}

// OpenDatabase connects, creates the journal table if there is none, and prepares the
// statements, each of which takes a correction's id as $1.
func OpenDatabase(ctx context.Context, dsn string, statements []string) (*Database, error) {
	db, err := postgres.Connect(ctx, dsn)
	if err != nil {
		return nil, fmt.Errorf("connecting to the ledger: %w", err)
	}
	d := &Database{db: db}
	if err := d.prepare(ctx, statements); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return d, nil
}

func (d *Database) prepare(ctx context.Context, statements []string) (err error) {
	// Even IF NOT EXISTS needs the right to create tables, which tieout may not have been given.
	var exists bool
	if err := d.db.QueryRowContext(ctx, `SELECT current_database(), to_regclass('tieout_journal') IS NOT NULL`).Scan(&d.name, &exists); err != nil {
		return err
	}
	if !exists {
		_, err = d.db.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtext('tieout_journal')); `+createJournal)
	}
	if err == nil {
		d.insert, err = d.db.PreparexContext(ctx, insertLines)
	}
	if err != nil {
		return fmt.Errorf("the table tieout_journal: %w. docs/posting.md says how to create it", err)
	}
	for _, text := range statements {
		prepared, err := d.db.PreparexContext(ctx, text) // as it was typed
		if err != nil {
			return fmt.Errorf("corrections.post.statement: %w", err)
		}
		d.statements = append(d.statements, statement{prepared, !strings.EqualFold(strings.Fields(text)[0], "CALL")})
	}
	return nil
}

// DatabaseName begins the name of every Database.
const DatabaseName = "database "

// Name names the database.
func (d *Database) Name() string { return DatabaseName + d.name }

// AtOnce is large, since the table can always say which corrections arrived.
func (*Database) AtOnce() int { return 500 }

// Close disconnects.
func (d *Database) Close() error { return d.db.Close() }

// Post writes a correction in one transaction, unless the journal has it.
func (d *Database) Post(ctx context.Context, c *ledger.Correction) error {
	tx, added, err := d.begin(ctx, c)
	if err != nil {
		return fmt.Errorf("%w; %w", err, ErrAbsent)
	}
	defer tx.Rollback()
	if !added {
		return nil
	}
	touched := len(d.statements) == 0
	for _, s := range d.statements {
		result, err := tx.StmtxContext(ctx, s.Stmt).ExecContext(ctx, c.ID)
		if err != nil {
			return fmt.Errorf("corrections.post.statement: %w; %w", err, ErrAbsent)
		}
		rows, _ := result.RowsAffected() // the driver always has it
		touched = touched || rows > 0 || !s.counts
	}
	if !touched {
		return fmt.Errorf("corrections.post.statement touched no row; %w", ErrAbsent)
	}
	return tx.Commit()
}

// Settle asks the journal. It tries the insert and takes it back, since that waits for a
// commit that is still under way, where a query would not.
func (d *Database) Settle(ctx context.Context, c *ledger.Correction, _ ledger.Instant) error {
	tx, added, err := d.begin(ctx, c)
	if err != nil {
		return err
	}
	if err := tx.Rollback(); err != nil || !added {
		return err
	}
	return ErrAbsent
}

func (d *Database) begin(ctx context.Context, c *ledger.Correction) (tx *sqlx.Tx, added bool, err error) {
	if tx, err = d.db.BeginTxx(ctx, nil); err != nil {
		return nil, false, err
	}
	var accounts, roles, currencies, amounts, customers pq.StringArray
	for _, l := range c.Lines {
		accounts, roles, currencies = append(accounts, l.Account), append(roles, string(l.Role)), append(currencies, l.Currency.String())
		amounts, customers = append(amounts, l.Amount.String()), append(customers, l.Customer.String())
	}
	result, err := tx.StmtxContext(ctx, d.insert).ExecContext(ctx, c.ID, c.Date.String(), c.BooksID, c.Provider, c.ProviderID, c.Reference,
		c.Movement.String(), c.Memo, c.Approver, accounts, roles, currencies, amounts, customers)
	if err != nil {
		_ = tx.Rollback() // the first error is the one to tell
		return nil, false, err
	}
	rows, _ := result.RowsAffected() // the driver always has it
	return tx, rows > 0, nil
}
