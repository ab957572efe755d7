package sheet

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"tieout/ledger"
	"tieout/ledger/money"
)

var cellColumn = []Column[Cell]{{Heading: "Value", Cell: func(c Cell) Cell { return c }}}

func saved(t *testing.T, b *Book) *excelize.File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "book.xlsx")
	if err := b.Save(path); err != nil {
		t.Fatal(err)
	}
	file, err := excelize.OpenFile(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func TestCells(t *testing.T) {
	cases := []struct {
		cell   Cell
		shown  string
		number bool
	}{
		{Text("=1+1"), "=1+1", false},
		{Text("00123456789012345678"), "00123456789012345678", false},
		{Text("bell\a"), "bell", false},
		{Amount(money.Must("-1234.5 BRL")), "-1,234.50 BRL", true},
		{Amount(money.Must("123456789.123456")), "123,456,789.123456", true},
		{Amount(money.Must("123456789012.123456 COP")), "123456789012.123456 COP", false},
		{Time(ledger.At(time.Date(2026, 12, 1, 2, 30, 0, 0, time.UTC)), time.FixedZone("", -3*3600)), "2026-11-30 23:30", true},
		{Text(strings.Repeat("x", 40_000)), strings.Repeat("x", 100), false},
	}
	var cells []Cell
	for _, c := range cases {
		cells = append(cells, c.cell)
	}
	b := New("t")
	Table(b, "S", cellColumn, cells)
	file := saved(t, b)
	for i, c := range cases {
		name := fmt.Sprint("A", i+2)
		shown, _ := file.GetCellValue("S", name)
		kind, _ := file.GetCellType("S", name)
		formula, _ := file.GetCellFormula("S", name)
		if !strings.HasPrefix(shown, c.shown) || (kind == excelize.CellTypeUnset) != c.number || formula != "" {
			t.Errorf("%.40q is of type %d, want %.40q", shown, kind, c.shown)
		}
		if len(shown) > 1000 && !strings.HasSuffix(shown, cutMark) {
			t.Error("long text was cut silently")
		}
	}
	panes, _ := file.GetPanes("S")
	if properties, _ := file.GetSheetProps("S"); !panes.Freeze || !*properties.FitToPage {
		t.Error("the header is not frozen, or the sheet does not fit the page")
	}
}

func TestRowsBeyondASheetGoOn(t *testing.T) {
	b := New("t")
	b.maxRows = 3
	Table(b, "S", cellColumn, []Cell{Count(1), Count(2), Count(3), Count(4), Count(5)})
	file := saved(t, b)
	var got []string
	for _, name := range file.GetSheetList() {
		rows, _ := file.GetRows(name)
		got = append(got, fmt.Sprint(name, rows))
	}
	if want := "[S[[Value] [1] [2]] S (2)[[Value] [3] [4]] S (3)[[Value] [5]]]"; fmt.Sprint(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestAReportIsWholeOrAbsent(t *testing.T) {
	for name, spoil := range map[string]func(b *Book, path string){
		"a sheet fails":       func(b *Book, _ string) { Table(b, "no/slash", cellColumn, nil) },
		"the last step fails": func(_ *Book, path string) { _ = os.Mkdir(path, 0o700) },
	} {
		path := filepath.Join(t.TempDir(), "book.xlsx")
		b := New("t")
		Table(b, "S", cellColumn, []Cell{Count(1)})
		spoil(b, path)
		err := b.Save(path)
		left, _ := os.ReadDir(filepath.Dir(path))
		if err == nil || len(left) > 1 || len(left) == 1 && !left[0].IsDir() {
			t.Errorf("%s: %v, leaving %v", name, err, left)
		}
	}
}
