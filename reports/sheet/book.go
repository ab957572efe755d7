// Package sheet writes workbooks: typed cells, tables of any length, and pages laid out
// by hand, all in one style and ready to print. It knows nothing of what they report.
package sheet

import (
	"archive/zip"
	"cmp"
	"errors"
	"io"
	"strconv"

	"github.com/klauspost/compress/flate"

	"tieout/internal/whole"

	"github.com/xuri/excelize/v2"
)

// Book is a workbook being written. It remembers its first error, which Save returns.
type Book struct {
	file    *excelize.File
	title   string
	styles  map[look]int
	sheets  int
	maxRows int
	err     error
}

// New begins a workbook. Its title stands at the foot of each printed page.
func New(title string) *Book {
	b := &Book{file: excelize.NewFile(), title: title, styles: map[look]int{}, maxRows: excelize.TotalRows}
	b.file.SetZipWriter(func(w io.Writer) excelize.ZipWriter {
		archive := zip.NewWriter(w)
		archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, 2) }) // four times as fast as the default
		return archive
	})
	b.check(b.file.SetDocProps(&excelize.DocProperties{Title: title, Creator: "tieout"}))
	return b
}

func (b *Book) check(err error) { b.err = cmp.Or(b.err, err) }

// Bytes ends the workbook and returns its file.
func (b *Book) Bytes() (_ []byte, err error) {
	defer func() { err = errors.Join(err, b.file.Close()) }()
	if b.err != nil {
		return nil, b.err
	}
	buffer, err := b.file.WriteToBuffer()
	return buffer.Bytes(), err
}

// Save ends the workbook and writes it.
func (b *Book) Save(path string) error {
	content, err := b.Bytes()
	if err != nil {
		return err
	}
	return whole.Write(path, content)
}

// add adds a sheet that prints one page wide, and as tall as it needs if pagesTall is 0. Whatever else the sheet needs must be set
// before its stream is opened, or the stream loses it.
func (b *Book) add(name, orientation string, pagesTall int) {
	if b.sheets++; b.sheets == 1 {
		b.check(b.file.SetSheetName("Sheet1", name))
	} else {
		_, err := b.file.NewSheet(name)
		b.check(err)
	}
	const a4 = 9
	b.check(b.file.SetSheetView(name, 0, &excelize.ViewOptions{ShowGridLines: new(false)}))
	b.check(b.file.SetPageLayout(name, &excelize.PageLayoutOptions{Size: new(a4), Orientation: &orientation, FitToWidth: new(1), FitToHeight: &pagesTall}))
	b.check(b.file.SetPageMargins(name, &excelize.PageLayoutMarginsOptions{Left: new(0.4), Right: new(0.4), Top: new(0.5), Bottom: new(0.7), Footer: new(0.3)}))
	b.check(b.file.SetHeaderFooter(name, &excelize.HeaderFooterOptions{OddFooter: "&L&8 " + b.title + "&C&8&A&R&8Page &P of &N"}))
}

// stream writes a sheet's rows in order.
type stream struct {
	*excelize.StreamWriter
	book    *Book
	widths  []float64
	row     int
	values  []any
	columns []written
}

// written is the last cell of a column.
type written struct {
	excelize.Cell
	look look
}

func (b *Book) stream(name string, widths []float64) *stream {
	b.check(b.file.SetSheetProps(name, &excelize.SheetPropsOptions{FitToPage: new(true)})) // last, since adding a filter resets it
	writer, err := b.file.NewStreamWriter(name)
	if b.check(err); b.err != nil {
		return nil
	}
	for i, width := range widths {
		b.check(writer.SetColWidth(i+1, i+1, width))
	}
	return &stream{StreamWriter: writer, book: b, widths: widths, columns: make([]written, len(widths))}
}

const gapRowHeight = 9.0

// line is a row that is ready to be written.
type line struct {
	cells  []Cell
	height float64
}

// fit makes a row as tall as its text needs: spreadsheets do not all fit it themselves.
func (s *stream) fit(cells []Cell) line {
	l, column := line{cells, gapRowHeight}, 0
	for i := range cells {
		c := &cells[i]
		l.height = min(excelize.MaxRowHeight, max(l.height, c.height(s.widths[column:][:c.span+1])))
		column += c.span + 1
	}
	return l
}

func (s *stream) write(l line) {
	s.row++
	s.values = s.values[:0]
	for i := range l.cells {
		c := &l.cells[i]
		if s.add(c); c.span > 0 {
			s.book.check(s.MergeCell(cellName(len(s.values), s.row), cellName(len(s.values)+c.span, s.row)))
			for range c.span {
				s.add(&Cell{look: c.look})
			}
		}
	}
	s.book.check(s.SetRow("A"+strconv.Itoa(s.row), s.values, excelize.RowOpts{Height: l.height}))
}

func (s *stream) add(c *Cell) {
	column := &s.columns[len(s.values)]
	if column.StyleID == 0 || column.look != c.look { // most look like the cell above
		column.look, column.StyleID = c.look, s.book.style(c.look)
	}
	column.Value, column.Formula = c.value(), c.formula
	s.values = append(s.values, &column.Cell)
}

func cellName(column, row int) string {
	name, _ := excelize.CoordinatesToCellName(column, row) // if it is out of range, using it fails
	return name
}
