package sheet

import (
	"fmt"

	"github.com/xuri/excelize/v2"
)

// Chart is bars drawn from cells of the page that it stands on. Rows count from 1, and columns from 0.
type Chart struct {
	Title        string
	Header       int // the row that names the series
	First, Last  int // rows
	Labels       int
	Series       []int
	Column       int  // where it stands
	Width        uint // in pixels
	NumberFormat string

	row int
}

const gapRowPixels = 12 // an empty row is 9 points

func (c Chart) height() int { return 130 + 22*min(c.Last-c.First+1, 20) }

// Charts adds charts side by side, and the room for them. What follows prints on a new sheet of paper.
func (p *Page) Charts(charts ...Chart) {
	p.Row()
	for _, c := range charts {
		c.row = p.Next()
		p.charts = append(p.charts, c)
	}
	for range charts[0].height()/gapRowPixels + 2 {
		p.Row()
	}
	p.breaks = append(p.breaks, p.Next())
}

var seriesColours = []string{navy, "4C8BD1", "F2A33C", "B42318"}

func (b *Book) chart(page string, c Chart) {
	cells := func(column, first, last int) string {
		return fmt.Sprintf("'%s'!$%s$%d:$%[2]s$%[4]d", page, Letter(column), first, last)
	}
	font := excelize.Font{Family: "Calibri", Size: 9, Color: ink}
	chart := &excelize.Chart{
		Type: excelize.BarStacked, VaryColors: new(false), GapWidth: new(uint(60)),
		Title:     excelize.ChartTitle{Paragraph: []excelize.RichTextRun{{Text: c.Title, Font: &excelize.Font{Family: "Calibri", Size: 11, Bold: true, Color: navy}}}},
		Dimension: excelize.ChartDimension{Width: c.Width, Height: uint(c.height())},
		Legend:    excelize.ChartLegend{Position: map[bool]string{true: "none", false: "bottom"}[len(c.Series) == 1], Font: &font},
		XAxis:     excelize.ChartAxis{ReverseOrder: true, Font: font},
		YAxis:     excelize.ChartAxis{MajorGridLines: true, Minimum: new(0.0), Font: font, NumFmt: excelize.ChartNumFmt{CustomNumFmt: c.NumberFormat}},
		Format:    excelize.GraphicOptions{PrintObject: new(true)},
	}
	for i, column := range c.Series {
		chart.Series = append(chart.Series, excelize.ChartSeries{
			Name: cells(column, c.Header, c.Header), Categories: cells(c.Labels, c.First, c.Last), Values: cells(column, c.First, c.Last),
			Fill: excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{seriesColours[i%len(seriesColours)]}},
		})
	}
	for row := range c.height()/gapRowPixels + 1 { // its corner is placed by the rows' heights
		b.check(b.file.SetRowHeight(page, c.row+row, gapRowHeight))
	}
	b.check(b.file.AddChart(page, cellName(c.Column+1, c.row), chart))
}
