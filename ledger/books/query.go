package books

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"

	"tieout/internal/postgres"
	"tieout/internal/table"
)

// session is one reading of the books. All its queries see the same read-only snapshot.
type session struct {
	Source
	tx     *sqlx.Tx // nil where there are only files
	trying bool     // queries are only prepared, and files only opened
}

func (s Source) session(ctx context.Context, use func(*session) error) error {
	if s.DSN == "" {
		return use(&session{Source: s})
	}
	db, err := postgres.Connect(ctx, s.DSN)
	if err != nil {
		return fmt.Errorf("connecting to the books: %w", err)
	}
	defer db.Close()
	tx, err := db.BeginTxx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return fmt.Errorf("reading the books: %w", err)
	}
	defer tx.Rollback()
	// A table that someone has left locked must fail the run, and not hold it up unnoticed.
	if _, err := tx.ExecContext(ctx, `SELECT set_config('lock_timeout', '10min', true) WHERE current_setting('lock_timeout') = '0'`); err != nil {
		return fmt.Errorf("reading the books: %w", err)
	}
	return use(&session{Source: s, tx: tx})
}

// query runs the user's SQL, which the setting name holds, as a table.
func (s *session) query(ctx context.Context, name, query string, format table.Format, use func(*table.Table) error) error {
	// Preparing admits one statement only, so the query cannot end the read-only
	// transaction and write. It goes as it was typed: a ? may be a JSON operator.
	prepared, err := s.tx.PreparexContext(ctx, query)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	defer prepared.Close()
	if s.trying {
		return nil
	}
	var args []any
	if s.Month != 0 && name == s.Balances.Setting && strings.Contains(query, "$1") {
		args = []any{s.Month.Last().String()}
	}
	rows, err := prepared.QueryContext(ctx, args...)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}

	header, cells := make([]string, len(columns)), make([]string, len(columns))
	values, targets := make([]sql.NullString, len(columns)), make([]any, len(columns))
	for i, column := range columns {
		header[i], targets[i] = column.Name(), &values[i]
	}
	line := 0
	t := table.New(name, header, func() ([]string, int, error) {
		if !rows.Next() {
			if err := rows.Err(); err != nil {
				return nil, 0, fmt.Errorf("%s, after %d rows: %w", name, line, err)
			}
			return nil, 0, io.EOF
		}
		line++
		err := rows.Scan(targets...)
		for i, column := range columns {
			cells[i] = asWritten(values[i].String, column.DatabaseTypeName())
		}
		return cells, line, err
	}, format)
	for i, column := range columns {
		if kind := column.DatabaseTypeName(); kind == "NUMERIC" || strings.HasPrefix(kind, "FLOAT") {
			t.PlainNumbers(i)
		}
	}
	return use(t)
}

// asWritten takes off the zone that the driver gives to dates and times that have none.
func asWritten(value, sqlType string) string {
	switch sqlType {
	case "DATE":
		return value[:min(len(value), len(time.DateOnly))]
	case "TIMESTAMP":
		return strings.TrimSuffix(value, "Z")
	}
	return value
}
