// Command bench builds tieout and times it, through its command line, against a simulated
// provider in another process. It prints a Markdown table. Run it from the project's root,
// with the names of some scenes or with none for all.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"tieout/internal/postgres"
)

// scene is one world to measure in.
type scene struct {
	Name      string
	Payments  int
	Customers int
	Wrong     int // payments in a hundred that the books get wrong
	Latency   time.Duration
	Limit     int    // the provider's, in requests a second
	Nights    int    // over which the payments arrive; 0 for all before the first
	Month     bool   // the payments are all in the month before this one
	Books     string // a file's name, or else they are in PostgreSQL
	Statement string
	Export    bool // the provider is a CSV file

	Dir, Postgres string

	settings string // of the provider
	store    bool   // in PostgreSQL
	then     []func(*run)
}

func scenes() []scene {
	const csv, usual, large = "books.csv", 200_000, 2_000_000
	type steps = []func(*run)
	return []scene{
		{Name: "small", Payments: 1000, Books: csv, then: steps{night, script}},
		{Name: "latency", Payments: 50_000, Books: csv, Latency: 50 * time.Millisecond, then: steps{night, script}},
		{Name: "limit", Payments: 50_000, Books: csv, Limit: 10, settings: "requests_per_second: 50", then: steps{script}},
		{Name: "usual", Payments: usual, Books: csv, then: steps{night, script, queries}},
		{Name: "close", Payments: usual, Books: csv, Month: true, then: steps{night, closing}},
		{Name: "large", Payments: large, Books: csv, then: steps{night, queries}},
		{Name: "usual-postgres", Payments: usual, Books: csv, store: true, then: steps{night}},
		{Name: "large-postgres", Payments: large, Books: csv, store: true, then: steps{night, queries}},
		{Name: "one-customer", Payments: usual, Customers: 1, Books: csv, then: steps{night, script}},
		{Name: "many-customers", Payments: 60_000, Customers: 20_000, Books: csv, then: steps{night, script}},
		{Name: "one-list", Payments: 60_000, Customers: 20_000, Books: csv, settings: "requests_per_second: 100000, one_list: true", then: steps{night}},
		{Name: "all-wrong", Payments: usual, Wrong: 100, Books: csv, then: steps{night, script}},
		{Name: "year", Payments: 36_500, Nights: 365, Books: csv, then: steps{night, queries}},
		{Name: "xlsx-books", Payments: usual, Books: "books.xlsx", then: steps{night}},
		{Name: "postgres-books", Payments: usual, then: steps{night}},
		{Name: "export", Payments: usual, Books: csv, Export: true, then: steps{night}},
		{Name: "csv-statement", Payments: usual, Books: csv, Statement: "csv", then: steps{importing}},
		{Name: "ofx-statement", Payments: usual, Books: csv, Statement: "ofx", then: steps{importing}},
		{Name: "camt-statement", Payments: usual, Books: csv, Statement: "camt", then: steps{importing}},
		{Name: "post", Payments: usual, Wrong: 4, Books: csv, then: steps{posting}},
		{Name: "events", Payments: usual, Books: csv, then: steps{listening}},
	}
}

var (
	scriptPath  = flag.String("script", "", "a `program` to time beside tieout; it is given -url, -books, -out and perhaps -all")
	postgresURL = flag.String("postgres", "", "a postgres:// `URL` in which schemas may be made; without it, scenes that need one are left out")
	divisor     = flag.Int("divide", 1, "divide every scene's payments by `N`")
	serve       = flag.String("serve", "", "be the provider for a scene (bench starts itself so)")
)

func main() {
	if flag.Parse(); *serve != "" {
		var s scene
		check(json.Unmarshal([]byte(*serve), &s))
		check(s.serve())
		return
	}
	root, err := os.MkdirTemp("", "tieout-bench")
	check(err)
	defer func() { check(os.RemoveAll(root)) }()
	build := exec.Command("go", "build", "-o", filepath.Join(root, "tieout"), "./cmd/tieout")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	check(build.Run())

	fmt.Println("| Scene | Payments | Step | Seconds | Peak MB | Notes |\n|---|--:|---|--:|--:|---|")
	for _, s := range scenes() {
		needsPostgres := s.store || s.Books == "" || s.Name == "post"
		if flag.NArg() > 0 && !slices.Contains(flag.Args(), s.Name) || needsPostgres && *postgresURL == "" {
			continue
		}
		s.Payments, s.Customers, s.Wrong, s.Dir = s.Payments / *divisor, cmp.Or(s.Customers, 100), cmp.Or(s.Wrong, 1), filepath.Join(root, s.Name)
		drop := func() {}
		if needsPostgres {
			s.Postgres, drop = newSchema()
		}
		check(os.Mkdir(s.Dir, 0o700))
		s.measure(filepath.Join(root, "tieout"))
		drop()
		check(os.RemoveAll(s.Dir))
	}
}

func newSchema() (location string, drop func()) {
	db, err := postgres.Connect(context.Background(), *postgresURL)
	check(err)
	address, _ := url.Parse(*postgresURL) // it has just connected
	name, query := fmt.Sprint("tieout_bench_", time.Now().UnixNano()), address.Query()
	db.MustExec(`CREATE SCHEMA ` + name)
	query.Set("search_path", name)
	address.RawQuery = query.Encode()
	return address.String(), func() {
		db.MustExec(`DROP SCHEMA ` + name + ` CASCADE`)
		check(db.Close())
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
