package faults

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
)

type object = map[string]any

// outcome is what a run leaves, less what tells when it ran and how much it had left to do.
type outcome struct {
	Run, Findings, Corrections, Transit []object
	Sheets                              map[string]int // rows
}

// objects runs a command and returns what it prints.
func (w *world) objects(code int, args ...string) (all []object) {
	w.Helper()
	for line := range strings.Lines(w.start(append(args, "--json")...).exits(code)) {
		var o object
		w.must(json.Unmarshal([]byte(line), &o))
		all = append(all, o)
	}
	return all
}

func without(objects []object, keys ...string) []object {
	for _, o := range objects {
		for _, key := range keys {
			delete(o, key)
		}
	}
	return objects
}

func (w *world) outcome() (_ outcome, requests int) {
	w.Helper()
	run := w.objects(exitFindings, "run")
	workbook, requests := run[0]["workbook"].(string), int(run[0]["requests"].(float64))
	return outcome{
		Run:         without(run, "run", "started_at", "finished_at", "workbook", "requests", "new_versions"),
		Findings:    without(w.objects(exitDone, "findings"), "first_seen", "opened_at"),
		Corrections: w.objects(exitDone, "corrections"),
		Transit:     w.objects(exitDone, "transit"),
		Sheets:      w.sheets(workbook),
	}, requests
}

var unbroken struct {
	sync.Once
	outcome
	requests int
}

// recovers runs again, holds the result against that of a world in which nothing went
// wrong, and returns how many requests it was spared.
func (w *world) recovers() (spared int) {
	w.Helper()
	got, requests := w.outcome()
	unbroken.Do(func() { unbroken.outcome, unbroken.requests = newWorld(w.T, sqlite).outcome() })
	want := unbroken.outcome
	if len(want.Findings) != unbooked || len(want.Corrections) != unbooked || len(want.Transit) == 0 {
		w.Fatalf("an unbroken run leaves %v", want)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		w.Errorf("-an unbroken run +the rerun:\n%s", diff)
	}
	for _, run := range w.objects(exitDone, "runs") {
		if run["verdict"] == "unfinished" {
			w.Errorf("run %v is still taken to be going", run["run"])
		}
	}
	for _, name := range w.reports() {
		if filepath.Ext(name) != ".xlsx" {
			w.Errorf("%s is left among the reports", name)
		}
	}
	w.start("verify").exits(exitDone)
	return unbroken.requests - requests
}

// reports lists the reports folder, and checks that whatever is named as a workbook is whole.
func (w *world) reports() (names []string) {
	w.Helper()
	entries, err := os.ReadDir(w.path("reports"))
	w.must(err)
	for _, entry := range entries {
		if names = append(names, entry.Name()); filepath.Ext(entry.Name()) == ".xlsx" {
			w.sheets(w.path("reports/" + entry.Name()))
		}
	}
	return names
}

func (w *world) noReports() {
	w.Helper()
	if names := w.reports(); len(names) > 0 {
		w.Errorf("a run with no result left %v", names)
	}
}

func (w *world) sheets(path string) map[string]int {
	w.Helper()
	book, err := excelize.OpenFile(path)
	if err != nil {
		w.Fatalf("%s is not whole: %v", path, err)
	}
	defer book.Close()
	sheets := map[string]int{}
	for _, name := range book.GetSheetList() {
		rows, err := book.GetRows(name)
		w.must(err)
		sheets[name] = len(rows)
	}
	sheets["Summary"] = min(sheets["Summary"], 1) // it grows by a note on a resumed sweep
	return sheets
}
