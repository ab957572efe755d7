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

// statement is the user's query, prepared in a read-only snapshot.
type statement struct{ *sqlx.Stmt }

func (s Source) withQuery(ctx context.Context, use func(context.Context, *statement) error) error {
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

	// Preparing admits one statement only, so the query cannot end the read-only
	// transaction and write. It goes as it was typed: a ? may be a JSON operator.
	prepared, err := tx.PreparexContext(ctx, s.Query)
	if err != nil {
		return fmt.Errorf("books.query: %w", err)
	}
	defer prepared.Close()
	return use(ctx, &statement{prepared})
}

func (s *statement) run(ctx context.Context, format table.Format, use func(*table.Table) error) error {
	rows, err := s.QueryContext(ctx)
	if err != nil {
		return fmt.Errorf("books.query: %w", err)
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return fmt.Errorf("books.query: %w", err)
	}

	header, cells := make([]string, len(columns)), make([]string, len(columns))
	values, targets := make([]sql.NullString, len(columns)), make([]any, len(columns))
	for i, column := range columns {
		header[i], targets[i] = column.Name(), &values[i]
	}
	line := 0
	t := table.New("books.query", header, func() ([]string, int, error) {
		if !rows.Next() {
			if err := rows.Err(); err != nil {
				return nil, 0, fmt.Errorf("books.query, after %d rows: %w", line, err)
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
