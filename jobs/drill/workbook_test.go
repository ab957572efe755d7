package drill

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"tieout/ledger"
	"tieout/reports"
)

// unpack returns all the text in a workbook. Reading a part to its end proves its checksum.
func (a *auditor) unpack(path string) []byte {
	archive, err := zip.OpenReader(path)
	if err != nil {
		a.failf("promise 7: %s: %v", path, err)
	}
	defer func() { a.must(archive.Close()) }()
	var text bytes.Buffer
	for _, part := range archive.File {
		content, err := part.Open()
		if err == nil {
			_, err = io.Copy(&text, content)
			_ = content.Close() // it was only read
		}
		if err != nil {
			a.failf("promise 7: %s in %s: %v", part.Name, path, err)
		}
	}
	a.unpacked[filepath.Base(path)] = true
	return text.Bytes()
}

// checkWorkbook checks that a run's workbook has all its findings and corrections.
func (a *auditor) checkWorkbook(report *reports.Nightly) {
	text := a.unpack(report.Run.Workbook)
	var ids []string
	for _, f := range report.Changes.Open {
		ids = append(ids, string(f.ID))
	}
	for _, c := range report.Changes.Outstanding {
		ids = append(ids, string(c.ID))
	}
	for _, id := range ids {
		if !bytes.Contains(text, []byte(id)) {
			a.failf("promise 7: %s lacks %s", report.Run.Workbook, id)
		}
	}
}

// checkFolder checks that the runs that were cut off left no part of a workbook.
func (a *auditor) checkFolder() {
	files, err := os.ReadDir(a.path("reports"))
	a.must(err)
	for _, file := range files {
		if !a.unpacked[file.Name()] {
			a.unpack(filepath.Join(a.path("reports"), file.Name()))
		}
	}
}

// watchOverwriting links a run's workbook to the name that the next run will use. A workbook
// that is written under its own name, where a kill would leave half of it, then shows
// through the link. The function that it returns looks for that.
func (a *auditor) watchOverwriting(run ledger.Run) (check func()) {
	next := strings.TrimSuffix(run.Workbook, fmt.Sprint(run.Number, ".xlsx")) + fmt.Sprint(run.Number+1, ".xlsx")
	a.must(os.Link(run.Workbook, next))
	return func() {
		before, err := os.Stat(run.Workbook)
		a.must(err)
		after, err := os.Stat(next)
		if a.must(err); os.SameFile(before, after) {
			a.failf("promise 7: %s was not put in place whole", next)
		}
	}
}
