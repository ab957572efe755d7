package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"tieout": main}) }

// The transcripts in testdata read as a manual. "exits N" runs a command and checks its exit code,
// "append" adds a line to a file, and "await" waits for a file.
func TestTranscripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", Cmds: map[string]func(*testscript.TestScript, bool, []string){
		"append": func(ts *testscript.TestScript, _ bool, args []string) {
			ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(ts.ReadFile(args[0])+args[1]+"\n"), 0o600))
		},
		"await": func(ts *testscript.TestScript, _ bool, args []string) {
			for range 6000 {
				if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
					return
				}
				time.Sleep(10 * time.Millisecond)
			}
			ts.Fatalf("%s never appeared", args[0])
		},
		"exits": func(ts *testscript.TestScript, _ bool, args []string) {
			code := 0
			if exit, is := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); is {
				code = exit.ExitCode()
			}
			if fmt.Sprint(code) != args[0] {
				ts.Fatalf("exit code %d, want %s", code, args[0])
			}
		},
	}})
}
