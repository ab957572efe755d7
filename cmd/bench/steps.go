package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"tieout/internal/retry"
	"tieout/ledger"
	"tieout/provider/sim"
	"tieout/provider/webhook"
)

// run is a scene being measured.
type run struct {
	scene
	tieout, url string
	ask         func(order string) string // the provider
}

func (s scene) measure(tieout string) {
	// A process of its own, or its memory would be counted as that of every child.
	arguments, err := json.Marshal(s)
	check(err)
	server := exec.Command(os.Args[0], "-serve", string(arguments))
	server.Stderr = os.Stderr
	orders, err := server.StdinPipe()
	check(err)
	pipe, err := server.StdoutPipe()
	check(errors.Join(err, server.Start()))
	defer func() { check(errors.Join(orders.Close(), server.Wait())) }()
	answers := bufio.NewScanner(pipe)
	r := &run{scene: s, tieout: tieout, ask: func(order string) string {
		_, err := fmt.Fprintln(orders, order)
		if check(err); !answers.Scan() {
			log.Fatal("the provider stopped")
		}
		return answers.Text()
	}}
	r.url = r.ask("url")
	r.configure()
	r.reconcile("first night")
	for _, step := range s.then {
		step(r)
	}
}

func (r *run) configure() {
	store, books := "tieout.db", "file: "+r.Books
	provider := fmt.Sprintf("kind: lumx, base_url: %q, api_key_env: LUMX_API_KEY, webhook_secret_env: SECRET, %s", r.url, cmp.Or(r.settings, "requests_per_second: 100000"))
	if r.store {
		store = r.Postgres
	}
	if r.Books == "" {
		books = "dsn_env: DSN, query: SELECT * FROM books"
	}
	if r.Export {
		provider = `kind: mapped, file: export.csv, covers: {from: 2020-01-01, through: 2100-01-01}, defaults: {type: off_ramp, target_currency: VES},
  statuses: {settled: succeeded, pending: processing}, fields: {id: id, idempotency_key: idempotency_key, quote_id: quote_id, status: status, source_amount: amount,
  source_currency: currency, target_amount: amount_ves, provider_fee: fee, fee_currency: currency, created_at: created_at, updated_at: updated_at}`
	}
	check(os.WriteFile(filepath.Join(r.Dir, "tieout.yaml"), fmt.Appendf(nil, `timezone: America/Sao_Paulo
store: %q
providers: [{%s}]
books: {%s, payouts_booked: when_sent}
corrections: {post: {dsn_env: DSN}}
`, store, provider, books), 0o600))
}

func (r *run) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.Env, command.Stderr = r.Dir, append(os.Environ(), "LUMX_API_KEY=bench", "SECRET="+secret, "DSN="+r.Postgres), os.Stderr
	return command
}

// time runs a command, and prints a row whose notes come from its output.
func (r *run) time(step string, notes func(output []byte) string, program string, args ...string) {
	command, start := r.command(program, args...), time.Now()
	output, err := command.Output()
	took := time.Since(start)
	const findingsOpen = 3
	if command.ProcessState.ExitCode() != findingsOpen {
		check(err)
	}
	if step != "" {
		r.print(step, took, command, notes(output))
	}
}

func (r *run) print(step string, took time.Duration, ended *exec.Cmd, notes string) {
	peakMB := ended.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10 // Linux counts in KB
	fmt.Printf("| %s | %d | %s | %.2f | %d | %s |\n", r.Name, r.Payments, step, took.Seconds(), peakMB, notes)
}

func (r *run) requests([]byte) string { return r.ask("count") }

func (r *run) reconcile(step string) {
	r.time(step, func(output []byte) string {
		var run struct {
			Records  int `json:"provider_records"`
			Findings int `json:"open_findings"`
		}
		if check(json.Unmarshal(output, &run)); run.Records != r.Payments && r.Nights == 0 {
			log.Fatalf("tieout read %d of %d payments", run.Records, r.Payments)
		}
		notes := fmt.Sprintf("%d findings; %s", run.Findings, r.ask("count"))
		if info, err := os.Stat(filepath.Join(r.Dir, "tieout.db")); err == nil {
			notes += fmt.Sprintf("; store %d MB", info.Size()>>20)
		}
		return notes
	}, r.tieout, "run", "--json")
}

func night(r *run) {
	for range r.Nights - 2 {
		r.ask("change")
		r.reconcile("")
	}
	r.ask("count")
	r.ask("change")
	r.reconcile("ordinary night")
}

func script(r *run) {
	if *scriptPath != "" {
		r.time("the script", r.requests, *scriptPath, "-url", r.url, "-books", r.Books, "-out", "script.xlsx")
	}
}

func closing(r *run) {
	r.time("`close`", func(output []byte) string {
		var closed struct{ Ties bool }
		check(json.Unmarshal(output, &closed))
		return fmt.Sprintf("ties: %t; %s", closed.Ties, r.ask("count"))
	}, r.tieout, "close", lastMonth().Format("2006-01"), "--json")
	if *scriptPath != "" {
		r.time("the script, listing all", r.requests, *scriptPath, "-all", "-url", r.url, "-books", r.Books, "-out", "script.xlsx")
	}
}

func lines(output []byte) string { return fmt.Sprint(bytes.Count(output, []byte("\n")), " lines") }

func queries(r *run) {
	for _, args := range [][]string{{"findings"}, {"explain", r.ask("reference")}, {"transit"}, {"corrections"}} {
		r.time("`"+args[0]+"`", lines, r.tieout, args...)
	}
}

func importing(r *run) {
	r.time("`evidence import`", func(output []byte) string {
		var imported struct{ Entries, Matched int }
		check(json.Unmarshal(output, &imported))
		return fmt.Sprintf("%d entries, %d matched", imported.Entries, imported.Matched)
	}, r.tieout, "evidence", "import", "statement", "--json")
}

func posting(r *run) {
	r.time("`corrections approve`", lines, r.tieout, "corrections", "approve", "--json", "--all", "--by", "bench")
	r.time("`corrections post`", lines, r.tieout, "corrections", "post", "--json")
}

const secret = "whsec_YmVuY2g="

// listening sends events over some connections, each as soon as the last is answered, while a run is at work.
func listening(r *run) {
	const events, connections = 20_000, 32
	listener := r.command(r.tieout, "listen", "--addr", "127.0.0.1:0", "--json")
	pipe, err := listener.StdoutPipe()
	check(errors.Join(err, listener.Start()))
	var endpoint struct{ URL string }
	check(json.NewDecoder(pipe).Decode(&endpoint))
	secrets, err := webhook.ParseSecrets(secret)
	check(err)
	lumx := &webhook.Handler{URL: endpoint.URL, Secrets: secrets, Client: retry.Network{}.NewClient(time.Minute, connections), Retry: retry.Policy{Tries: 1}}

	nightly, company, start := r.command(r.tieout, "run"), sim.NewCompany(1, r.Customers), time.Now()
	check(nightly.Start())
	var group errgroup.Group
	group.SetLimit(connections)
	for i := range events {
		body := fmt.Appendf(nil, `{"eventType":"onramp.success","data":%s}`, company.Ordinary(start).JSON())
		group.Go(func() error { return lumx.Send(context.Background(), ledger.Event{ID: fmt.Sprint(i), Body: body}) })
	}
	check(group.Wait())
	took := time.Since(start)
	check(errors.Join(listener.Process.Signal(syscall.SIGTERM), listener.Wait()))
	_ = nightly.Wait() // it ends with findings
	r.print("`listen`, during a run", took, listener, fmt.Sprintf("%d events, %.0f a second", events, events/took.Seconds()))
}
