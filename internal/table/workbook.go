package table

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// sheet is one worksheet, read as a stream.
type sheet struct {
	book     *excelize.File
	name     string
	rows     *excelize.Rows
	line     int
	date1904 bool
}

// ErrNoSheet is a workbook without the sheet that was named.
var ErrNoSheet = errors.New("no sheet")

// OpenSheet is Open for a file that must be a workbook.
func OpenSheet(path string, format Format, isHeader func(cells []string) bool) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() // a workbook is read whole as it is opened
	return openWorkbook(file, filepath.Base(path), format, isHeader)
}

// unpacksTooLarge adds up the sizes that a workbook's parts declare. excelize does so only
// as it unpacks them, by when it may hold gigabytes.
func unpacksTooLarge(file *os.File) bool {
	info, err := file.Stat()
	if err != nil {
		return false // opening it will say why
	}
	archive, err := zip.NewReader(file, info.Size())
	if err != nil {
		return false
	}
	room := uint64(maxFileBytes)
	for _, part := range archive.File {
		if part.UncompressedSize64 > room {
			return true
		}
		room -= part.UncompressedSize64
	}
	return false
}

func openWorkbook(file *os.File, name string, format Format, isHeader func([]string) bool) (*Table, error) {
	if unpacksTooLarge(file) {
		return nil, fmt.Errorf("%s unpacks to more than the limit of %d GB", name, maxFileBytes>>30)
	}
	book, err := excelize.OpenReader(file, excelize.Options{UnzipSizeLimit: maxFileBytes, UnzipXMLSizeLimit: 256 << 20})
	if err != nil || len(book.GetSheetList()) == 0 {
		return nil, fmt.Errorf("%s cannot be opened as a workbook (%v). Save it again as .xlsx", name, err) //nolint:errorlint // err may be nil
	}
	t, err := findSheet(book, name, format, isHeader)
	if err != nil {
		return nil, errors.Join(err, book.Close())
	}
	return t, nil
}

// findSheet returns the one sheet that has the header.
func findSheet(book *excelize.File, name string, format Format, isHeader func([]string) bool) (*Table, error) {
	// With no number formats, a number comes as its value to the 15 digits that a cell
	// keeps, and not as it is displayed, which may be rounded.
	book.Styles.CellXfs = nil
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	names := book.GetSheetList()
	if format.Sheet != "" {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, format.Sheet) })
		if i < 0 {
			return nil, fmt.Errorf("%s has %w %q. Set %s.sheet to one of %q", name, ErrNoSheet, format.Sheet, format.Settings, names)
		}
		names = names[i : i+1]
	}

	var found *Table
	missing := &NoHeaderError{Name: name}
	for _, sheetName := range names {
		rows, err := book.Rows(sheetName)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		s := &sheet{book: book, name: sheetName, rows: rows, date1904: properties.Date1904 != nil && *properties.Date1904}
		header, err := findHeader(s.next, isHeader, missing)
		switch {
		case err != nil:
			return nil, errors.Join(fmt.Errorf("%s: %w", name, err), rows.Close())
		case header == nil:
			_ = rows.Close() // it was only read
		case found != nil:
			return nil, errors.Join(fmt.Errorf("%s has the table on both sheet %q and sheet %q. Set %s.sheet to the one to read",
				name, found.sheet.name, sheetName, format.Settings), rows.Close())
		default:
			found = New(name, header, s.next, format)
			found.sheet, found.close = s, func() error { return errors.Join(rows.Close(), book.Close()) }
		}
	}
	if found == nil {
		return nil, missing
	}
	return found, nil
}

func (s *sheet) next() ([]string, int, error) {
	if !s.rows.Next() {
		if err := s.rows.Error(); err != nil {
			return nil, 0, err
		}
		return nil, 0, io.EOF
	}
	s.line++
	cells, err := s.rows.Columns()
	return cells, s.line, err
}

// holdsNumber reports whether a cell is a number and not text. It loads the whole
// sheet, so it is asked only where nothing else can tell.
func (s *sheet) holdsNumber(col, line int) bool {
	cell, _ := excelize.CoordinatesToCellName(col+1, line) // both came from the sheet
	kind, err := s.book.GetCellType(s.name, cell)
	return err == nil && (kind == excelize.CellTypeUnset || kind == excelize.CellTypeNumber)
}
