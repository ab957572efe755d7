package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// maxWidth is the widest that a column grows; longer text wraps.
const maxWidth = 42

// fitted is how many rows are measured to fit a column.
const fitted = 5000

// Column is one column of a table of Ts.
type Column[T any] struct {
	Heading string
	Cell    func(T) Cell
	// Choices fill a drop-down in each cell. Unless Free is set, nothing else can be typed.
	Choices []string
	Free    bool
	Width   float64 // at least
	// Unprinted marks the first of the columns at the right that are for the screen only.
	Unprinted bool
}

// Table adds a sheet with a row for each item, under a frozen header with filters.
// Rows that a sheet has no room for go on to "Name (2)".
func Table[T any](b *Book, name string, columns []Column[T], items []T) {
	room := b.maxRows - 1
	for part := 0; part == 0 || part*room < len(items); part++ {
		table(b, Part(name, part), columns, items[part*room:min(len(items), (part+1)*room)])
	}
}

// Part returns the name of one of a table's sheets, counted from 0.
func Part(name string, part int) string {
	if part == 0 {
		return name
	}
	return fmt.Sprintf("%s (%d)", name, part+1)
}

func table[T any](b *Book, name string, columns []Column[T], items []T) {
	header, widths, printed := make([]Cell, len(columns)), make([]float64, len(columns)), 0
	for i, column := range columns {
		header[i] = Text(column.Heading).In(Header)
		width := min(header[i].width(), 10) + 2 // a heading may take two lines, and has its filter beside it
		// A long table is fitted to a sample, with room for a longer number among the rest.
		step := 1 + len(items)/fitted
		for row := 0; row < len(items); row += step {
			cell := column.Cell(items[row])
			if width = max(width, cell.width()); step > 1 && cell.kind == numberCell {
				width = max(width, cell.width()+3)
			}
			header[i].look.right = header[i].look.right || cell.look.right
		}
		widths[i] = max(min(width, maxWidth), column.Width) + margin
		if column.Unprinted {
			printed = cmp.Or(printed, i)
		}
	}

	b.add(name, "landscape", 0)
	lastPrinted := Letter(cmp.Or(printed, len(columns)) - 1)
	b.check(b.file.AutoFilter(name, "A1:"+cellName(len(columns), len(items)+1), nil))
	b.check(b.file.SetDefinedName(&excelize.DefinedName{Name: "_xlnm.Print_Titles", Scope: name, RefersTo: fmt.Sprintf("'%s'!$1:$1", name)}))
	b.check(b.file.SetDefinedName(&excelize.DefinedName{Name: "_xlnm.Print_Area", Scope: name,
		RefersTo: fmt.Sprintf("'%s'!$A$1:$%s$%d", name, lastPrinted, len(items)+1)}))
	for i, column := range columns {
		if len(column.Choices) > 0 && len(items) > 0 {
			b.dropDown(name, cellName(i+1, 2)+":"+cellName(i+1, len(items)+1), column.Choices, column.Free)
		}
	}
	s := b.stream(name, widths)
	if s == nil {
		return
	}
	b.check(s.SetPanes(&excelize.Panes{Freeze: true, XSplit: 1, YSplit: 1, TopLeftCell: "B2", ActivePane: "bottomRight"}))
	s.write(s.fit(header))
	// Making the cells takes about as long as writing them, so the two go side by side.
	const rowsAtOnce, ahead = 256, 2
	ready := make(chan []line, ahead)
	go func() {
		defer close(ready)
		var used [ahead + 2][]Cell // by those that wait, the one being written and the one being made
		for first := 0; first < len(items); first += rowsAtOnce {
			chunk, cells := items[first:min(len(items), first+rowsAtOnce)], &used[first/rowsAtOnce%len(used)]
			lines := make([]line, len(chunk))
			*cells = slices.Grow((*cells)[:0], len(chunk)*len(columns))
			for i, item := range chunk {
				for _, column := range columns {
					*cells = append(*cells, column.Cell(item))
				}
				lines[i] = s.fit((*cells)[i*len(columns):])
			}
			ready <- lines
		}
	}()
	for lines := range ready {
		for _, l := range lines {
			s.write(l)
		}
	}
	b.check(s.Flush())
}

// dropDown offers as many of the choices as a list can hold.
func (b *Book) dropDown(name, cells string, choices []string, free bool) {
	var listed []string
	room := excelize.MaxFieldLength
	for _, choice := range choices {
		if room -= len(choice) + 1; room > 0 && !strings.ContainsAny(choice, `,="`) && !slices.Contains(listed, choice) {
			listed = append(listed, choice)
		}
	}
	validation := excelize.NewDataValidation(true)
	validation.SetSqref(cells)
	if !free {
		validation.SetError(excelize.DataValidationErrorStyleStop, "tieout", "Choose "+strings.Join(listed, " or ")+", or leave the cell empty.")
	}
	if len(listed) > 0 {
		b.check(validation.SetDropList(listed))
		b.check(b.file.AddDataValidation(name, validation))
	}
}
