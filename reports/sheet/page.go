package sheet

import (
	"math"

	"github.com/xuri/excelize/v2"
)

// Page is a sheet laid out row by row, such as a summary.
type Page struct {
	Name   string
	Widths []float64
	rows   [][]Cell
}

// Row adds a row; with no cells, a gap.
func (p *Page) Row(cells ...Cell) { p.rows = append(p.rows, cells) }

// Line adds text that runs across the page.
func (p *Page) Line(text string, tone Tone) { p.Row(Text(text).In(tone).Across(len(p.Widths))) }

// Section adds a gap and a heading.
func (p *Page) Section(heading string) {
	p.Row()
	p.Line(heading, Section)
}

// Header adds a row of column headings.
func (p *Page) Header(cells ...Cell) {
	for i := range cells {
		cells[i] = cells[i].In(Header)
	}
	p.Row(cells...)
}

// Page adds a page to the workbook.
func (b *Book) Page(p *Page) {
	b.add(p.Name, "portrait")
	heights := make([]float64, len(p.rows))
	for r, cells := range p.rows {
		heights[r] = 9
		column := 0
		for _, c := range cells {
			if c.link != "" {
				b.check(b.file.SetCellHyperLink(p.Name, cellName(column+1, r+1), "'"+c.link+"'!A1", "Location"))
			}
			room := -2.0
			for _, width := range p.Widths[column : column+c.span+1] {
				room += width
			}
			// A spreadsheet does not fit a row to the text in merged cells.
			size := tones[c.look.tone].size
			lines := 1.0
			if c.kind == textCell {
				lines = max(1, math.Ceil(float64(c.width())*size/11/room))
			} else {
				p.Widths[column] = max(p.Widths[column], float64(c.width())+2)
			}
			heights[r] = min(excelize.MaxRowHeight, max(heights[r], lines*size*1.3+size*0.5))
			column += c.span + 1
		}
	}
	s := b.stream(p.Name, p.Widths)
	if s == nil {
		return
	}
	for r, cells := range p.rows {
		s.write(cells, heights[r])
	}
	b.check(s.Flush())
}
