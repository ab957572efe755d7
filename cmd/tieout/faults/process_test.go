package faults

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// The exit codes, as the README gives them.
const (
	exitDone = iota
	exitFailed
	exitUsage
	exitFindings
	exitIncomplete
)

// process is one command of the binary.
type process struct {
	w              *world
	command        *exec.Cmd
	stdout, stderr bytes.Buffer
	ended          chan struct{}
}

func (w *world) start(args ...string) *process {
	return w.launch(binary, args...)
}

// startUnder starts a command under a limit, given as the arguments of ulimit.
func (w *world) startUnder(limit string, args ...string) *process {
	return w.launch("sh", append([]string{"-c", "ulimit " + limit + ` && exec "$@"`, "sh", binary}, args...)...)
}

func (w *world) launch(program string, args ...string) *process {
	p := &process{w: w, command: exec.CommandContext(w.Context(), program, args...), ended: make(chan struct{})}
	p.command.Dir, p.command.Stdout, p.command.Stderr = w.dir, &p.stdout, &p.stderr
	p.command.Env = []string{"TMPDIR=" + w.dir}
	w.must(p.command.Start())
	go func() {
		defer close(p.ended)
		_ = p.command.Wait() // ProcessState has it
	}()
	w.Cleanup(func() { <-p.ended })
	return p
}

// until waits for the process to get somewhere.
func (p *process) until(reached func() bool) {
	p.w.Helper()
	for !reached() {
		select {
		case <-p.ended:
			p.w.Fatalf("it ended before the fault: %s", p.account())
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func (p *process) kill() {
	p.w.Helper()
	p.w.must(p.command.Process.Signal(os.Kill))
	p.killed()
}

// killed waits for the process to die of SIGKILL.
func (p *process) killed() {
	p.w.Helper()
	if <-p.ended; p.command.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL {
		p.w.Fatalf("it was not killed: %s", p.account())
	}
}

// exits waits for an exit code, checks that some things were said, and returns the standard output.
func (p *process) exits(code int, saying ...string) string {
	p.w.Helper()
	<-p.ended
	said := p.stdout.String() + p.stderr.String()
	if p.command.ProcessState.ExitCode() != code || strings.Contains(said, "goroutine ") { // a crash exits 2 as well
		p.w.Fatalf("want exit status %d, got %s", code, p.account())
	}
	for _, words := range saying {
		if !strings.Contains(said, words) {
			p.w.Errorf("it does not say %q: %s", words, p.account())
		}
	}
	return p.stdout.String()
}

func (p *process) account() string {
	said := p.stderr.String() + p.stdout.String()
	return p.command.ProcessState.String() + "\n" + said[:min(len(said), 1000)]
}
