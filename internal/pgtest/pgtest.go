// Package pgtest gives a test its own schema in a real PostgreSQL.
package pgtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jmoiron/sqlx"

	"tieout/internal/postgres"
)

// New returns the URL of an empty schema, and a connection to it. It skips the test
// unless TIEOUT_TEST_POSTGRES holds a postgres:// URL.
func New(t testing.TB) (string, *sqlx.DB) {
	t.Helper()
	server, err := url.Parse(os.Getenv("TIEOUT_TEST_POSTGRES"))
	if err != nil || server.Host == "" {
		t.Skip("needs PostgreSQL: set TIEOUT_TEST_POSTGRES")
	}
	schema := "test_" + strings.ToLower(rand.Text())
	query := server.Query()
	query.Set("search_path", schema)
	server.RawQuery = query.Encode()
	db, err := postgres.Connect(context.Background(), server.String())
	if err != nil {
		t.Fatal(err)
	}
	db.MustExec(`CREATE SCHEMA ` + schema)
	t.Cleanup(func() {
		db.MustExec(`DROP SCHEMA ` + schema + ` CASCADE`)
		_ = db.Close() // the test is over
	})
	return server.String(), db
}
