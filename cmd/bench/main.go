// Command bench builds tieout and times it, through its command line, against a simulated
// provider in another process. It prints a Markdown table. Run it from the project's root.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// scene is one world to measure in.
type scene struct {
	Payments  int
	Customers int
	Wrong     int // payments in a hundred that the books get wrong
	Latency   time.Duration
	Limit     int  // the provider's, in requests a second
	Month     bool // the payments are all in the month before this one
	Books     string
	Statement string
	Dir       string
}

type bench struct {
	tieout, script, store, post string
	ceiling                     int
}

func main() {
	var s scene
	var b bench
	sizes := flag.String("payments", "1000,200000,2000000", "the sizes to run")
	flag.IntVar(&s.Customers, "customers", 100, "how many customers share the payments")
	flag.IntVar(&s.Wrong, "wrong", 1, "the percentage of payments that the books get wrong")
	flag.DurationVar(&s.Latency, "latency", 0, "the provider's time to answer")
	flag.IntVar(&s.Limit, "limit", 0, "the provider's limit in requests a second, which tieout is not told")
	flag.StringVar(&s.Books, "books", "books.csv", "books.csv or books.xlsx")
	flag.StringVar(&s.Statement, "statement", "", "also import a statement of half as many entries as payments: csv, ofx or camt")
	flag.IntVar(&b.ceiling, "ceiling", 100_000, "tieout's requests_per_second")
	flag.StringVar(&b.store, "store", "tieout.db", "the store; a postgres:// URL must name an empty schema, for one size")
	flag.StringVar(&b.script, "script", "", "a `program` to time beside tieout; it is given -url, -books and -out")
	flag.StringVar(&b.post, "post", "", "also approve the corrections, and post them to this postgres:// `URL`")
	flag.BoolVar(&s.Month, "close", false, "put the payments in last month, and also close it")
	keep := flag.String("keep", "", "leave the workspaces in this `folder`")
	serve := flag.String("serve", "", "be the provider for a scene (bench starts itself so)")
	flag.Parse()
	if *serve != "" {
		check(json.Unmarshal([]byte(*serve), &s))
		check(s.serve())
		return
	}

	root, err := os.MkdirTemp(*keep, "tieout-bench")
	check(err)
	if *keep == "" {
		defer func() { check(os.RemoveAll(root)) }()
	}
	b.tieout = filepath.Join(root, "tieout")
	build := exec.Command("go", "build", "-o", b.tieout, "./cmd/tieout")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	check(build.Run())

	fmt.Println("| Payments | Case | Seconds | Payments a second | Peak MB | Notes |\n|--:|---|--:|--:|--:|---|")
	for size := range strings.SplitSeq(*sizes, ",") {
		s.Payments, err = strconv.Atoi(size)
		check(err)
		s.Dir = filepath.Join(root, size)
		check(os.Mkdir(s.Dir, 0o700))
		b.measure(s)
	}
}

func (b bench) measure(s scene) {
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
	ask := func(order string) string {
		_, err := fmt.Fprintln(orders, order)
		if check(err); !answers.Scan() {
			log.Fatal("the provider stopped")
		}
		return answers.Text()
	}

	url := ask("url")
	check(os.WriteFile(filepath.Join(s.Dir, "tieout.yaml"), fmt.Appendf(nil, `timezone: America/Sao_Paulo
store: %q
providers: [{kind: lumx, base_url: %q, api_key_env: LUMX_API_KEY, requests_per_second: %d}]
books: {file: %s, payouts_booked: when_sent}
corrections: {post: {dsn_env: LEDGER_DSN}}
`, b.store, url, b.ceiling, s.Books), 0o600))

	night := func(name string) {
		var run struct {
			Records  int `json:"provider_records"`
			Findings int `json:"open_findings"`
		}
		took, peak, output := s.time(b.tieout, "run", "--json")
		if check(json.Unmarshal(output, &run)); run.Records != s.Payments {
			log.Fatalf("tieout read %d of %d payments", run.Records, s.Payments)
		}
		notes := fmt.Sprintf("%d findings; %s", run.Findings, ask("count"))
		if info, err := os.Stat(filepath.Join(s.Dir, b.store)); err == nil {
			notes += fmt.Sprintf("; store %d MB", info.Size()>>20)
		}
		s.print(name, took, peak, notes)
	}
	night("first night")
	ask("change")
	night("ordinary night (1% changed)")
	if b.script != "" {
		took, peak, _ := s.time(b.script, "-url", url, "-books", "books.csv", "-out", "script.xlsx")
		s.print("the script", took, peak, ask("count"))
	}
	if s.Month {
		var closed struct{ Ties bool }
		took, peak, output := s.time(b.tieout, "close", lastMonth().Format("2006-01"), "--json")
		check(json.Unmarshal(output, &closed))
		s.print("close", took, peak, fmt.Sprintf("ties: %t; %s", closed.Ties, ask("count")))
	}
	if s.Month && b.script != "" {
		took, peak, _ := s.time(b.script, "-all", "-url", url, "-books", "books.csv", "-out", "script.xlsx")
		s.print("the script, listing all", took, peak, ask("count"))
	}
	if s.Statement != "" {
		var imported struct{ Entries, Matched int }
		took, peak, output := s.time(b.tieout, "evidence", "import", "statement", "--json")
		check(json.Unmarshal(output, &imported))
		fmt.Printf("| %d | `evidence import` (%s) | %.2f | | %d | %+v |\n", s.Payments, s.Statement, took.Seconds(), peak, imported)
	}
	for _, command := range [][]string{{"findings"}, {"explain", ask("reference")}, {"transit"}, {"corrections"}} {
		took, peak, _ := s.time(b.tieout, command...)
		fmt.Printf("| %d | `%s` | %.2f | | %d | |\n", s.Payments, command[0], took.Seconds(), peak)
	}
	if b.post != "" {
		check(os.Setenv("LEDGER_DSN", b.post))
		for _, command := range [][]string{{"approve", "--all", "--by", "bench"}, {"post"}} {
			took, peak, output := s.time(b.tieout, append([]string{"corrections", "--json"}, command...)...)
			fmt.Printf("| %d | `corrections %s` | %.2f | | %d | %d corrections |\n", s.Payments, command[0], took.Seconds(), peak, bytes.Count(output, []byte("\n")))
		}
		night("the night after posting")
	}
}

func (s scene) time(program string, args ...string) (took time.Duration, peakMB int64, output []byte) {
	var stdout bytes.Buffer
	command := exec.Command(program, args...)
	command.Dir, command.Env, command.Stdout, command.Stderr = s.Dir, append(os.Environ(), "LUMX_API_KEY=bench"), &stdout, os.Stderr
	start := time.Now()
	const findingsOpen = 3
	if err := command.Run(); command.ProcessState.ExitCode() != findingsOpen {
		check(err)
	}
	return time.Since(start), command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10, stdout.Bytes() // Linux counts in KB
}

func (s scene) print(name string, took time.Duration, peakMB int64, notes string) {
	fmt.Printf("| %d | %s | %.2f | %.0f | %d | %s |\n", s.Payments, name, took.Seconds(), float64(s.Payments)/took.Seconds(), peakMB, notes)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
