package jobs

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tieout/internal/pgtest"
	"tieout/jobs/schedule"
	"tieout/ledger"
	"tieout/ledger/store"
	"tieout/provider/sim"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// inbox is whatever reached a mail server, a webhook or a monitor.
type inbox struct {
	sync.Mutex
	messages []string
	down     bool
}

func (b *inbox) take() []string {
	b.Lock()
	defer b.Unlock()
	messages := b.messages
	b.messages = nil
	return messages
}

func (b *inbox) Data(r io.Reader) error {
	message, err := io.ReadAll(r)
	b.Lock()
	defer b.Unlock()
	if b.down {
		return &smtp.SMTPError{Code: 451, Message: "later"}
	}
	b.messages = append(b.messages, string(message))
	return err
}

func (b *inbox) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	if b.Data(r.Body) != nil {
		out.WriteHeader(http.StatusNotFound)
	}
}

func (*inbox) Mail(string, *smtp.MailOptions) error { return nil }
func (*inbox) Rcpt(to string, _ *smtp.RcptOptions) error {
	if to == "gone@example.com" {
		return &smtp.SMTPError{Code: 550, Message: "no such user"}
	}
	return nil
}
func (*inbox) Reset()                   {}
func (*inbox) Logout() error            { return nil }
func (*inbox) AuthMechanisms() []string { return []string{sasl.Plain} }
func (*inbox) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		if user != "tieout" || password != "sk_test_key" {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

// trust serves a handler under a private authority, which the world is given as ca.pem.
func (w *world) trust(handler http.Handler) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	w.Cleanup(server.Close)
	w.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	return server
}

func TestAlertsSayWhatIsNewOnceAndLoseNothing(t *testing.T) {
	w := newWorld(t, 1, 3)
	var mails, posts, beats inbox
	webhook, monitor := w.trust(&posts), w.trust(&beats)
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &mails, nil }))
	server.TLSConfig = &tls.Config{Certificates: webhook.TLS.Certificates}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	w.must(err)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	w.write("hook", webhook.URL+"/secret-path")
	w.settings = fmt.Sprintf(`network: {ca_file: ca.pem}
alerts:
  webhook: {url_file: hook}
  mail: {host: 127.0.0.1, port: %d, security: starttls, username: tieout, password_file: key, from: tieout@example.com, to: finance@example.com}
monitoring: {textfile: tieout.prom, heartbeat: {url: %q}}`, listener.Addr().(*net.TCPAddr).Port, monitor.URL)

	missed := func(reference string) func() {
		return func() {
			p := w.unbooked(sim.OnRamp, "PIX")
			p.Reference = reference
			w.provider.Put(p)
		}
	}
	rows := w.rows
	for _, step := range []struct {
		name       string
		do         func()
		after      time.Duration
		mail, post string // a part of each, or empty for none
		beats      int
	}{
		{"all is well", func() {}, day, "", "", 1},
		{"a mild finding", func() { rows[0].Fee = "1" }, day, "", "", 1},
		{"a grave one", missed("<!channel>"), day, `filename="tieout-`, `\u0026lt;!channel\u0026gt;`, 1},
		{"the day after", func() {}, day, "", "", 1},
		{"the webhook is down", func() { missed("second")(); posts.down = true }, day, "1_new_finding|1 new finding", "", 0},
		{"and back", func() { posts.down = false }, day, "", "1 new finding.*second", 1},
		{"empty books", func() { w.rows = nil }, day, "incomplete", "came back empty", 0},
		{"tried again", func() {}, time.Hour, "", "", 0},
		{"no books at all", func() { w.books = "file: gone.csv" }, time.Hour, "the run failed", "gone.csv", 0},
		{"the next night", func() {}, day, "the run failed", "gone.csv", 0},
		{"mended", func() { w.rows, w.books = rows, "" }, time.Hour, "read again", "read again", 1},
		{"a failure that cannot be sent", func() { w.books, posts.down = "file: gone.csv", true }, day, "the run failed", "", 0},
		{"goes with the next run", func() { w.books, posts.down = "", false }, time.Hour, "read again", "could not be sent.*gone.csv", 1},
		{"one cause", func() { w.books = "file: gone.csv" }, day, "the run failed", "gone.csv", 0},
		{"and another", func() { w.books = "dsn_file: lost, query: SELECT 1" }, time.Hour, "the run failed", "lost", 0},
		{"which is said once", func() {}, time.Hour, "", "", 0},
		{"an address is gone", func() {
			w.books, w.settings = "", strings.Replace(w.settings, "to: finance@example.com", "to: [gone@example.com, finance@example.com]", 1)
		}, time.Hour, "read again", "read again", 0},
		{"and the rest are not told twice", func() {}, time.Hour, "", "", 1},
	} {
		step.do()
		w.now = w.now.Add(step.after)
		var logged bytes.Buffer
		options := w.options()
		options.Log = slog.New(slog.NewJSONHandler(&logged, nil))
		_, _ = RunNight(t.Context(), w.config(), options) // the alerts say how it ended
		for want, got := range map[*string][]string{&step.mail: mails.take(), &step.post: posts.take()} {
			if len(got) != min(1, len(*want)) || *want != "" && !regexp.MustCompile(strings.ReplaceAll(*want, `\`, `\\`)).MatchString(got[0]) || strings.Contains(fmt.Sprint(got), "channel") != (step.name == "a grave one" && len(got) > 0) {
				t.Errorf("%s: got %.600q, want %q", step.name, got, *want)
			}
		}
		if len(beats.take()) != step.beats || strings.Contains(logged.String(), "secret-path") {
			t.Errorf("%s: the heartbeat is wrong, or the log has a secret: %s", step.name, &logged)
		}
	}
	metrics, err := os.ReadFile(filepath.Join(w.dir, "tieout.prom"))
	for _, want := range []string{`tieout_open_findings{severity="high"} 2`, `tieout_last_run_verdict{verdict="differences"} 1`, "tieout_last_success_timestamp_seconds 1.79"} {
		if w.must(err); !strings.Contains(string(metrics), want) {
			t.Errorf("the metrics lack %s: %s", want, metrics)
		}
	}
}

func TestAProviderIsReachedThroughAProxyUnderAPrivateAuthority(t *testing.T) {
	w := newWorld(t, 1, 3)
	provider := w.trust(w.provider)
	var tunnels atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		upstream, err := net.Dial("tcp", provider.Listener.Addr().String())
		client, _, hijackErr := http.NewResponseController(out).Hijack()
		if err != nil || hijackErr != nil || r.Method != http.MethodConnect || r.Header.Get("Proxy-Authorization") == "" {
			t.Error("the proxy was asked for", r)
			return
		}
		tunnels.Add(1)
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(upstream, client); _ = upstream.Close() }()
		_, _ = io.Copy(client, upstream)
	}))
	defer proxy.Close()
	w.url = provider.URL
	w.write("proxy", strings.Replace(proxy.URL, "://", "://user:password@", 1))
	w.settings = "network: {proxy_file: proxy}"
	if problems := fmt.Sprint(w.run(ledger.Incomplete).Problems); !strings.Contains(problems, "network.ca_file") {
		t.Error(problems)
	}
	w.settings = "network: {proxy_file: proxy, ca_file: ca.pem}"
	if w.run(ledger.Reconciled); tunnels.Swap(0) == 0 {
		t.Error("the proxy was not used")
	}
	for _, direct := range []string{"127.0.0.1", "127.0.0.0/8", provider.Listener.Addr().String()} {
		w.settings = fmt.Sprintf("network: {proxy_file: proxy, ca_file: ca.pem, no_proxy: %q}", direct)
		if w.run(ledger.Reconciled); tunnels.Swap(0) > 0 {
			t.Errorf("no_proxy: %s was not heeded", direct)
		}
	}
}

func TestOnlyOldNightlyWorkbooksArePrunedAndAllIsPrivate(t *testing.T) {
	w := newWorld(t, 1, 1)
	w.settings = "keep_reports: 30d"
	kept := []string{"close-2026-01.xlsx", "tieout-2026-01-01-run-1-reviewed.xlsx", "tieout-2026-11-16-run-9.xlsx"}
	for _, name := range append(kept, "tieout-2026-11-15-run-8.xlsx", ".tieout-2026-12-01-run-9.xlsx123") {
		w.write("reports/"+name, "")
	}
	night, err := RunNight(t.Context(), w.config(), w.options())
	w.must(errors.Join(err, w.results().Backup(t.Context(), filepath.Join(w.dir, "backup.db"))))
	var left []string
	w.must(filepath.Walk(w.dir, func(path string, info fs.FileInfo, err error) error {
		if path != w.dir && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %s", path, info.Mode())
		}
		if filepath.Base(filepath.Dir(path)) == "reports" {
			left = append(left, info.Name())
		}
		return err
	}))
	if !slices.Equal(left, append(kept, filepath.Base(night.Run.Workbook))) {
		t.Error(left)
	}
}

func TestMonitoringThatCannotWorkAndAnEmptyBackupAreRefused(t *testing.T) {
	w := newWorld(t, 1, 1)
	for settings, want := range map[string]string{"{textfile: none/t.prom}": "monitoring.textfile", "{heartbeat: {url_file: none}}": "monitoring.heartbeat"} {
		w.settings = "monitoring: " + settings
		_, err := Schedule(t.Context(), w.config(), w.options())
		if checked := Check(t.Context(), w.config(), w.options()).Err(); !strings.Contains(fmt.Sprint(err), want) || !strings.Contains(fmt.Sprint(checked), want) {
			t.Errorf("%s: %v and %v", settings, err, checked)
		}
	}
	if err := w.results().Backup(t.Context(), filepath.Join(w.dir, "copy")); err == nil {
		t.Error("a store with no run was backed up")
	}
}

func TestABackupRestores(t *testing.T) {
	onBothStores(t, func(t *testing.T, location string) {
		w := demoWorld(t)
		w.store = location
		w.run(ledger.Differences)
		w.approveAll()
		before, copied := w.stored(), filepath.Join(w.dir, "copy")
		if location == "tieout.db" {
			w.must(w.results().Backup(t.Context(), copied))
			w.store = "copy"
		} else {
			server, schema, _ := strings.Cut(location, "search_path=")
			schema, rest, _ := strings.Cut(schema, "&")
			dump := exec.Command("sh", "-ec", `pg_dump -Fc --table "$2.tieout_*" -f "$3" "$1"; psql -qc "DROP SCHEMA $2 CASCADE; CREATE SCHEMA $2" "$1"; pg_restore -d "$1" "$3"`,
				"sh", strings.TrimRight(server+rest, "?&"), schema, copied)
			if output, err := dump.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
		}
		if w.must(w.verify()); !slices.Equal(w.stored(), before) || w.run(ledger.Differences).Run.NewVersions > 0 {
			t.Error("the restored store differs")
		}
	})
}

func TestTwoHostsOnOneStoreRunAMissedNightOnce(t *testing.T) {
	w := newWorld(t, 2, 20)
	w.store, _ = pgtest.New(t)
	w.settings = `schedule: {run: "@every 10h"}`
	w.must(store.Remember(t.Context(), w.results().store, "schedule", map[string]schedule.Turn{"run": {Due: time.Now().Add(-3 * day)}}))
	ctx, stop := context.WithCancel(t.Context())
	var hosts sync.WaitGroup
	var runs atomic.Int32
	for range 2 {
		s, err := Schedule(ctx, w.config(), Options{})
		w.must(err)
		defer s.Close()
		s.Jobs, s.Log = s.Jobs[1:], slog.New(slog.NewTextHandler(writerFunc(func(line []byte) {
			if bytes.Contains(line, []byte("job started")) {
				runs.Add(1)
			} else {
				stop()
			}
		}), nil))
		hosts.Go(func() { s.Run(ctx) })
	}
	hosts.Wait()
	if stop(); runs.Load() != 1 || len(w.results().Runs) != 1 || w.results().Last.Verdict != ledger.Reconciled {
		t.Errorf("%d were started: %+v", runs.Load(), w.results().Runs)
	}
}

type writerFunc func([]byte)

func (f writerFunc) Write(line []byte) (int, error) {
	f(line)
	return len(line), nil
}
