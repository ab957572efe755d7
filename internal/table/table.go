// Package table reads rows of cells from a CSV or xlsx file as people really save
// them, and reads the numbers and dates in those cells. It knows nothing of what the
// columns mean.
package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The limits of a file.
const (
	maxTitleRows = 50         // rows above the header
	maxFileBytes = 4 << 30    // also of a workbook's unpacked parts
	maxRowBytes  = 1 << 20    // one row of a CSV file
	maxRows      = 20_000_000 // of any source
)

// Format settles what the cells themselves may leave open.
type Format struct {
	Decimal   DecimalMark
	DateOrder DateOrder
	Zone      *time.Location // of times that name none
	Sheet     string         // of a workbook; by default the one that has the header
	Sides     bool           // a number may end in C or CR for a credit, and D, DB or DR for a debit, which is negative
	// Settings is where the user sets the first two, such as "books".
	Settings string
}

// Next returns a row's cells, which it may reuse, and its line; io.EOF after the last.
type Next func() (cells []string, line int, err error)

// Table is a header and the rows below it.
type Table struct {
	Name   string
	Header []string

	format  Format
	next    Next
	close   func() error
	columns []column
	text    *text  // nil unless it is a text file
	sheet   *sheet // nil unless it is a workbook
	settled bool   // every row has been seen, so the columns have shown all that they will
}

// New returns a table whose rows come from somewhere other than a file.
func New(name string, header []string, next Next, format Format) *Table {
	t := &Table{Name: name, format: format, next: next, close: func() error { return nil }, columns: make([]column, len(header))}
	for _, cell := range header {
		t.Header = append(t.Header, strings.Clone(trim(cell)))
	}
	return t
}

// NoHeaderError is a file in which no row near the top is the header that was wanted.
type NoHeaderError struct {
	Name   string
	Widest []string // the row that looks most like a header
}

func (e *NoHeaderError) Error() string { return e.Name + " has no header row" }

// Open opens a file, which it tells by its content to be a workbook or text. The header
// is the first row that isHeader accepts; titles above it are passed over.
func Open(path string, format Format, isHeader func(cells []string) bool) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	t, err := open(file, filepath.Base(path), format, isHeader)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	inner := t.close
	t.close = func() error { return errors.Join(inner(), file.Close()) }
	return t, nil
}

func open(file *os.File, name string, format Format, isHeader func([]string) bool) (*Table, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d GB", name, maxFileBytes>>30)
	}
	magic := make([]byte, 4)
	if _, err := file.ReadAt(magic, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch {
	case bytes.Equal(magic, []byte("PK\x03\x04")):
		return openWorkbook(file, name, format, isHeader)
	case bytes.Equal(magic, []byte("\xd0\xcf\x11\xe0")):
		return nil, fmt.Errorf("%s is an old .xls workbook, or has a password. Save it as .xlsx or CSV, with no password", name)
	default:
		return openText(file, name, format, isHeader)
	}
}

// findHeader reads as far as the header. Failing that, it notes the widest row in missing.
func findHeader(next Next, isHeader func([]string) bool, missing *NoHeaderError) ([]string, error) {
	for range maxTitleRows + 1 {
		cells, _, err := next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if isHeader(cells) {
			return cells, nil
		}
		if filled := slices.DeleteFunc(slices.Clone(cells), blank); len(filled) > len(missing.Widest) {
			missing.Widest = filled
		}
	}
	return nil, nil
}

// Close releases the file.
func (t *Table) Close() error { return t.close() }

// Each calls read for every row that is not empty, and passes on its first error.
// Where a cell such as 1.234 cannot be read until the rest of its column has been seen,
// Row.Undecided turns true: read should then drop the row, and is given it again at the end.
func (t *Table) Each(read func(*Row) error) error {
	var waiting []Row
	row := &Row{table: t}
	for count := 0; ; count++ {
		cells, line, err := t.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		if count == maxRows {
			return fmt.Errorf("%s has more than the limit of %d rows", t.Name, maxRows)
		}
		if !slices.ContainsFunc(cells, func(cell string) bool { return !blank(cell) }) {
			continue
		}
		row.Line, row.cells, row.doubt = line, cells, nil
		if err := read(row); err != nil {
			return err
		}
		if row.Undecided() {
			waiting = append(waiting, Row{table: t, Line: line, cells: slices.Clone(cells)})
		}
	}

	t.settled = true
	for i := range waiting {
		if err := read(&waiting[i]); err != nil {
			return err
		}
		if waiting[i].doubt != nil {
			return waiting[i].doubt
		}
	}
	for _, c := range t.columns {
		if c.leaned != nil && c.shown == bothWays {
			return c.leaned
		}
	}
	return nil
}

func blank(cell string) bool { return trim(cell) == "" }

// trim drops spaces, and the NULs with which fixed-width exports pad.
func trim(cell string) string { return strings.TrimSpace(strings.TrimRight(cell, "\x00")) }

// Empty returns a table with no rows.
func Empty(name string, header []string) *Table {
	return New(name, header, func() ([]string, int, error) { return nil, 0, io.EOF }, Format{})
}
