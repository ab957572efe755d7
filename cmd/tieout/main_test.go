package main

import (
	"errors"
	"fmt"
	"os/exec"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"tieout": main}) }

// The transcripts in testdata read as a manual. "exits N" runs a command and checks its exit code.
func TestTranscripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", Cmds: map[string]func(*testscript.TestScript, bool, []string){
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
