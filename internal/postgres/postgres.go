// Package postgres connects to PostgreSQL without letting a password reach an error.
package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"
)

const connectTimeout = 30 * time.Second

// IsURL reports whether text names a PostgreSQL database and not a file.
func IsURL(text string) bool {
	return strings.HasPrefix(text, "postgres://") || strings.HasPrefix(text, "postgresql://")
}

// Connect opens a database and checks that it answers.
func Connect(ctx context.Context, dsn string) (*sqlx.DB, error) {
	config, err := pq.NewConfig(dsn)
	if err != nil { // it may quote the password
		return nil, errors.New("the connection string is malformed. Write it like postgres://user:password@host:5432/database, " +
			"with characters such as @ / # % in the password percent-encoded")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	connector, err := pq.NewConnectorConfig(config)
	if err != nil {
		return nil, err
	}
	db := sqlx.NewDb(sql.OpenDB(connector), "postgres")
	if err := db.PingContext(ctx); err != nil {
		if errors.Is(err, pq.ErrSSLNotSupported) {
			err = fmt.Errorf("%w. If the network is trusted, add sslmode=disable to the connection string", err)
		}
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}
