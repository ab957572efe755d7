package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

	"tieout/internal/decode"
)

// openText opens a CSV file. Its separator is the one under which it has the header.
func openText(file io.ReadSeeker, name string, format Format, isHeader func([]string) bool) (*Table, error) {
	missing := &NoHeaderError{Name: name}
	var long error
	for _, separator := range ",;\t|" {
		if _, err := file.Seek(0, io.SeekStart); err != nil {
			return nil, err
		}
		text := newText(file, name, separator)
		header, err := findHeader(text.next, isHeader, missing)
		if errors.Is(err, errLongRow) { // a quote can run on under the wrong separator
			long = err
		} else if err != nil {
			return nil, err
		}
		if header != nil {
			text.width = len(header)
			t := New(name, header, text.next, format)
			t.text = text
			return t, nil
		}
	}
	if long != nil && len(missing.Widest) == 0 { // else it would pass for an empty file
		return nil, long
	}
	return nil, missing
}

var errLongRow = errors.New("a row is longer than the limit of 1 MB; look for a quote that is not closed")

type text struct {
	name     string
	source   *bufio.Reader
	csv      *csv.Reader
	width    int
	line     int
	unended  int // the line of a last row that has no line end
	taken    int64
	lastByte byte
	unread   int // bytes taken from source since the last row
}

func newText(file io.Reader, name string, separator rune) *text {
	t := &text{name: name, source: bufio.NewReader(decode.Reader(file))}
	t.csv = csv.NewReader(t)
	t.csv.Comma, t.csv.TrimLeadingSpace = separator, separator != '\t'
	t.csv.FieldsPerRecord, t.csv.LazyQuotes, t.csv.ReuseRecord = -1, true, true
	return t
}

// Read feeds the CSV reader, turning the lone CR of an old Mac into a line end.
func (t *text) Read(p []byte) (int, error) {
	n, err := t.source.Read(p)
	if t.unread += n; t.unread > maxRowBytes {
		return 0, errLongRow
	}
	if t.taken += int64(n); n > 0 {
		t.lastByte = p[n-1]
	}
	for rest := p[:n]; ; {
		i := bytes.IndexByte(rest, '\r')
		if i < 0 {
			return n, err
		}
		after := rest[i+1:]
		if len(after) == 0 {
			after, _ = t.source.Peek(1) // at the end of the file there is nothing after it
		}
		if len(after) == 0 || after[0] != '\n' {
			rest[i] = '\n'
		}
		rest = rest[i+1:]
	}
}

func (t *text) next() ([]string, int, error) {
	cells, err := t.csv.Read()
	if errors.Is(err, io.EOF) {
		return nil, 0, err
	}
	if err != nil {
		return nil, 0, fmt.Errorf("%s after line %d: %w", t.name, t.line, err)
	}
	t.line, _ = t.csv.FieldPos(0)
	if t.unread = 0; t.csv.InputOffset() == t.taken && t.lastByte != '\n' && t.lastByte != '\r' {
		t.unended = t.line
	}
	for i, cell := range cells {
		cells[i] = decode.String(cell)
		if t.width > 1 && strings.Contains(cell, "\n") && strings.Count(cell, string(t.csv.Comma)) >= t.width-1 {
			return nil, 0, fmt.Errorf("%s line %d: the quote before %.30q is not closed, and takes in the rows below. Close it, or remove it", t.name, t.line, cell)
		}
	}
	return cells, t.line, nil
}
