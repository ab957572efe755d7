package sheet

// onePageRows is how long a page may be and still be shrunk to print on one sheet of paper.
const onePageRows = 65

// Page is a sheet laid out row by row, such as a summary.
type Page struct {
	Name      string
	Widths    []float64
	Landscape bool
	rows      [][]Cell
	charts    []Chart
	breaks    []int // the rows that begin a sheet of paper
}

// Next returns the number of the row that is added next.
func (p *Page) Next() int { return len(p.rows) + 1 }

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
	pagesTall := 0
	if len(p.rows) <= onePageRows && !p.Landscape {
		pagesTall = 1
	}
	b.add(p.Name, map[bool]string{false: "portrait", true: "landscape"}[p.Landscape], pagesTall)
	for r, cells := range p.rows {
		column := 0
		for _, c := range cells {
			if c.link != "" {
				b.check(b.file.SetCellHyperLink(p.Name, cellName(column+1, r+1), "'"+c.link+"'!A1", "Location"))
			}
			if c.kind != textCell && c.span == 0 { // a number does not wrap
				p.Widths[column] = max(p.Widths[column], c.width()+margin)
			}
			column += c.span + 1
		}
	}
	for _, chart := range p.charts {
		for i, width := range p.Widths {
			b.check(b.file.SetColWidth(p.Name, Letter(i), Letter(i), width))
		}
		b.chart(p.Name, chart)
	}
	for _, row := range p.breaks {
		b.check(b.file.InsertPageBreak(p.Name, cellName(1, row)))
	}
	s := b.stream(p.Name, p.Widths)
	if s == nil {
		return
	}
	for _, cells := range p.rows {
		s.write(s.fit(cells))
	}
	b.check(s.Flush())
}
