package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Row is one row of a table. It is valid only during the call that it is passed to.
// A column of -1, or one past the row's end, is an empty cell.
type Row struct {
	Line  int
	table *Table
	cells []string
	doubt error // the first cell that could be read two ways
}

// Text returns a cell without the spaces around it.
func (r *Row) Text(col int) string {
	if col < 0 || col >= len(r.cells) {
		return ""
	}
	text := trim(r.cells[col])
	if text == "NULL" || text == "null" || text == `\N` { // as database tools export it
		return ""
	}
	if r.table.text != nil {
		return unguarded(text)
	}
	return text
}

// unguarded takes off the ="…" or the leading apostrophe with which an export keeps a
// spreadsheet from rounding a cell, or from taking it for a formula.
func unguarded(text string) string {
	if inner, is := strings.CutPrefix(text, `="`); is && inner != "" && strings.IndexByte(inner, '"') == len(inner)-1 {
		return trim(inner[:len(inner)-1])
	}
	if inner, is := strings.CutPrefix(text, "'"); is && !strings.HasSuffix(text, "'") {
		return trim(inner)
	}
	return text
}

// Undecided reports whether a cell has to wait for the rest of its column.
func (r *Row) Undecided() bool { return r.doubt != nil }

// Forgo gives up on the cell that had to wait, so that the row is not given again.
func (r *Row) Forgo() { r.doubt = nil }

// Errorf returns an error that begins with the file, line, column and value.
func (r *Row) Errorf(col int, format string, args ...any) error {
	return fmt.Errorf("%s, column %q: %.80q %w", r.Place(), r.table.Header[col], r.Text(col), fmt.Errorf(format, args...))
}

// Place returns the file and, if the row has one, the line.
func (r *Row) Place() string {
	if r.Line == 0 {
		return r.table.Name
	}
	return fmt.Sprintf("%s line %d", r.table.Name, r.Line)
}

// Width returns how many cells the row has.
func (r *Row) Width() int { return len(r.cells) }

// Misaligned returns an error if a text file's row does not fit its header: its cells have
// slid out of their columns, or the file ends in the middle of it.
func (r *Row) Misaligned() error {
	width, text := len(r.table.Header), r.table.text
	switch {
	case text == nil:
	case len(r.cells) > width && strings.Join(r.cells[width:], "") != "":
		return fmt.Errorf("%s has %d cells under a header of %d; put quotes around a value that holds the separator", r.Place(), len(r.cells), width)
	case len(r.cells) < width && r.table.Header[len(r.cells)] != "" && text.unended == r.Line:
		return fmt.Errorf("%s ends the file after %d of %d cells, so the file looks cut short; export it again", r.Place(), len(r.cells), width)
	}
	return nil
}

var total = regexp.MustCompile(`(?i)\b((sub)?tota(l|ls|is|les)|sum|soma|suma)\b`)

// IsTotal reports whether the row's first cell has a word such as "Total".
func (r *Row) IsTotal() bool {
	return total.MatchString(r.Text(slices.IndexFunc(r.cells, func(cell string) bool { return !blank(cell) })))
}

// way is one of the two ways of reading a column: which mark is the decimal one, or
// whether the day or the month comes first.
type way uint8

const (
	eitherWay way = iota
	firstWay      // a decimal point; the day first
	secondWay     // a decimal comma; the month first
	bothWays      // the column has cells of each kind
)

// column is what the cells of one column have shown about how to read it.
type column struct {
	dates  bool
	fixed  way // known from the source, as for an SQL number
	shown  way
	leaned error // the first cell that was read the way that the others had shown
}

// decide returns the way to read a cell that could be read either way. What the column
// has shown settles it; at the end, so does what other columns of its kind have shown.
func (r *Row) decide(col int, doubt func() error) way {
	c := &r.table.columns[col]
	shown := c.shown
	if shown == eitherWay && r.table.settled {
		for _, other := range r.table.columns {
			if other.dates == c.dates {
				shown |= other.shown
			}
		}
	}
	if shown == eitherWay || shown == bothWays {
		if r.doubt == nil {
			r.doubt = doubt()
		}
		return firstWay
	}
	if c.leaned == nil {
		c.leaned = doubt()
	}
	return shown
}
