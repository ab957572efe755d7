package sheet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// Ref is where a table will stand, for formulas that read it.
type Ref struct {
	name     string
	headings []string
	rows     int
}

// RefOf returns the Ref of the table that Table would write.
func RefOf[T any](name string, columns []Column[T], rows int) Ref {
	r := Ref{name: name, rows: rows}
	for _, column := range columns {
		r.headings = append(r.headings, column.Heading)
	}
	return r
}

// Letter returns the name of a column, counted from 0.
func Letter(column int) string {
	name, _ := excelize.ColumnNumberToName(column + 1) // a table has few columns
	return name
}

// Cell returns the address, on the table's own sheet, of an item's cell under a heading.
func (r Ref) Cell(heading string, item int) string {
	return fmt.Sprint(Letter(slices.Index(r.headings, heading)), 2+item%(excelize.TotalRows-1))
}

// Sum adds up a column, over the rows that meet criteria. Those come in pairs of a heading
// and a formula for the value under it.
func (r Ref) Sum(heading string, criteria ...string) string {
	return r.over("SUMIFS", heading, criteria)
}

// Count counts the rows that meet criteria.
func (r Ref) Count(criteria ...string) string { return r.over("COUNTIFS", "", criteria) }

func (r Ref) over(function, heading string, criteria []string) string {
	const room = excelize.TotalRows - 1
	var parts []string
	for part := 0; part == 0 || part*room < r.rows; part++ {
		column := func(heading string) string {
			letter := Letter(slices.Index(r.headings, heading))
			return fmt.Sprintf("'%s'!$%s$2:$%[2]s$%d", Part(r.name, part), letter, 1+max(1, min(room, r.rows-part*room)))
		}
		var args []string
		if heading != "" {
			args = append(args, column(heading))
		}
		for pair := range slices.Chunk(criteria, 2) {
			args = append(args, column(pair[0]), pair[1])
		}
		parts = append(parts, function+"("+strings.Join(args, ",")+")")
	}
	return strings.Join(parts, "+")
}

// Quote returns text as a formula writes it.
func Quote(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }
