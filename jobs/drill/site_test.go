package drill

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tieout/jobs"
	"tieout/jobs/config"
	"tieout/provider/sim"
)

const sqlite = "tieout.db"

// site is tieout installed at a company. At a calm one only the company is at fault. At a
// rough one so are the provider, the ledger and the export of the books, and jobs are cut off.
type site struct {
	*testing.T
	seed       uint64
	store, dir string
	rough      bool
	dice       dice
	now        time.Time
	diary      []string

	company *company
	ledger  *generalLedger
	auditor *auditor
	routes  *http.ServeMux
	url     string
	config  *config.Config
}

func newSite(t *testing.T, seed uint64, store string, rough bool) *site {
	s := &site{T: t, seed: seed, store: store, dir: t.TempDir(), rough: rough, dice: diceFor(seed, "site"),
		ledger: &generalLedger{t: t, seed: seed, rough: rough}, routes: http.NewServeMux()}
	var err error
	s.company, err = newCompany(seed)
	s.must(err)
	s.auditor = newAuditor(s)
	s.routes.Handle("/ledger", s.ledger)
	server := httptest.NewServer(s.routes)
	t.Cleanup(server.Close)
	s.url = server.URL

	s.write("key", []byte("sk_test_key"))
	s.write("tieout.yaml", fmt.Appendf(nil, `timezone: %s
store: %q
reports: reports
providers: [{kind: lumx, base_url: %q, api_key_file: key, requests_per_second: 100000, tries: 2, concurrency: 2}]
books: {file: books.csv, payouts_booked: when_sent}
corrections: {post: {url: %q}}
`, zone, store, s.url, s.url+"/ledger"))
	s.config, err = config.Load(s.path("tieout.yaml"))
	s.must(err)
	return s
}

func (s *site) note(format string, values ...any) {
	s.diary = append(s.diary, s.now.Format(time.DateTime)+" "+fmt.Sprintf(format, values...))
}

// failf ends the seed, and tells what led up to it.
func (s *site) failf(format string, values ...any) {
	s.Helper()
	s.Fatalf("%s\nAt the site (rough: %t) so far:\n%s", fmt.Sprintf(format, values...), s.rough, strings.Join(s.diary, "\n"))
}

func (s *site) must(err error) {
	if s.Helper(); err != nil {
		s.failf("%v", err)
	}
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) write(name string, content []byte) { s.must(os.WriteFile(s.path(name), content, 0o600)) }

// tick gives each job a time of its own.
func (s *site) tick() time.Time {
	s.now = s.now.Add(time.Second)
	return s.now
}

func (s *site) options() jobs.Options {
	now := s.tick()
	return jobs.Options{Clock: func() time.Time { return now }}
}

// exportBooks writes the books' file, and returns its rows.
func (s *site) exportBooks() []*sim.Row {
	var rows []*sim.Row
	for _, r := range s.company.rows {
		if rows = append(rows, r.written()); s.rough && s.dice.percent(8) {
			rows = append(rows, r.written())
		}
	}
	if s.rough {
		s.dice.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	}
	var file bytes.Buffer
	s.must(sim.WriteBooks(&file, slices.Values(rows)))
	s.write("books.csv", file.Bytes())
	return rows
}

// forecast sets the weather for the next job. Each has its own address, so that a request
// left over from a job that was cut off cannot count against the next.
func (s *site) forecast(o outage) *weather {
	prefix := fmt.Sprint("/", s.tick().Unix())
	w := &weather{provider: s.company.provider, name: fmt.Sprint(s.seed, prefix), rough: s.rough, outage: o, asked: map[string]int{}}
	s.routes.Handle(prefix+"/", http.StripPrefix(prefix, w))
	provider := &s.config.Providers[0]
	provider.BaseURL, provider.Timeout = s.url+prefix, config.Duration(time.Minute)
	if o.stalls { // only here, where a busy machine that trips it changes no verdict
		provider.Timeout = config.Duration(200 * time.Millisecond)
	}
	return w
}
