package table

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
)

var saoPaulo = time.FixedZone("", -3*3600)

func hasID(cells []string) bool { return slices.Contains(cells, "id") }

// read returns what cell makes of each row, in the order of their lines, or the error.
func read(t *testing.T, path string, format Format, cell func(*Row) string) string {
	t.Helper()
	format.Zone, format.Settings = saoPaulo, "books"
	table, err := Open(path, format, hasID)
	if err != nil {
		return err.Error()
	}
	defer table.Close()
	got := make([]string, 5000)
	if err := table.Each(func(r *Row) error {
		got[r.Line] = cell(r)
		return nil
	}); err != nil {
		return err.Error()
	}
	return strings.Join(slices.DeleteFunc(got, func(s string) bool { return s == "" }), " | ")
}

func file(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f.csv")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func column1(cells string) string { return "id;v\n1;" + strings.ReplaceAll(cells, " | ", "\n1;") }

func TestTextAsPeopleSaveIt(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("id\tname\r\n1\tJoão\r\n")
	for name, content := range map[string]string{
		"clean": "id,name\n1,João\n", "semicolons": "id;name\n1;João", "UTF-16 with tabs": utf16,
		"byte-order mark": "\ufeffid,name\r\n1,João\r\n", "Windows-1252": "id,name\n1,Jo\xe3o\n", "old Mac": "id,name\r1,João\r",
		"a late accent":   strings.Repeat("A long title with no accents in it.\n", 40) + "id,name\n1,João\n",
		"titles and gaps": "sep=;\nPayments, \"May\"\n\nid;name;\n;;\n  \n1; \"João\";\n\n",
	} {
		if got := read(t, file(t, content), Format{}, func(r *Row) string { return r.Text(0) + r.Text(1) }); got != "1João" {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestDamagedText(t *testing.T) {
	for content, want := range map[string]string{
		"id,name\n1,\"open\n2,lost\n3,lost\n":      "f.csv line 2: the quote",
		"id,name\n1," + strings.Repeat("x", 2<<20): "longer than the limit",
		"id,status,amount\n1,paid":                 "looks cut short",
		"no,header\n":                              "no header row",
		"\xd0\xcf\x11\xe0":                         "old .xls",
		"PK\x03\x04 and then nothing":              "cannot be opened as a workbook",
		"id,amount\n1,1,234.50\n":                  "line 2 has 3 cells",
	} {
		if got := read(t, file(t, content), Format{}, func(r *Row) string { return fmt.Sprint(r.Misaligned()) }); !strings.Contains(got, want) {
			t.Errorf("%.30q: %.200q lacks %q", content, got, want)
		}
	}
}

func number(r *Row) string {
	number, code, err := r.Number(1)
	if err != nil {
		return "bad"
	}
	return number + code
}

func TestNumbers(t *testing.T) {
	for _, c := range []struct {
		cells, want string
		mark        DecimalMark
	}{
		{cells: "1234.5 | 1,234.50 | 0.125 | 1234.567 | 12,345,678 | 1'234.5 | .5", want: "1234.5 | 1234.50 | 0.125 | 1234.567 | 12345678 | 1234.5 | 0.5"},
		{cells: "12,5 | 1.234,50 | R$ 1\u00a0234,50 | 1.234.567", want: "12.5 | 1234.50 | 1234.50 | 1234567"},
		{cells: "(12.5) | 12.5- | −12.5 | -$12.5 | $ (12.5) | １２.５ | 5.05E+04 | -", want: "-12.5 | -12.5 | -12.5 | -12.5 | -12.5 | 12.5 | 5.05E+04 | 0"},
		{cells: "USDC 12.5 | 12.5 BRL", want: "12.5USDC | 12.5BRL"},
		{cells: "n/a | #DIV/0! | 1,23,4 | (12 | NaN", want: "bad | bad | bad | bad | bad"},
		{cells: "1.234 | 12,5", want: "1234 | 12.5"},
		{cells: "1.234 | 12.5 | 1,234", want: "1.234 | 12.5 | 1234"},
		{cells: "1.234 | 12.5", mark: Comma, want: "1234 | bad"},
		{cells: "1.234", mark: Point, want: "1.234"},
		{cells: "7 | 1.234", want: "f.csv line 3, column \"v\": \"1.234\" could be 1234 or 1.234.\nSet books.decimal to \",\" or \".\" in the configuration"},
		{cells: "12.5 | 1.234 | 12,5", want: "f.csv line 3, column \"v\": \"1.234\" could be 1234 or 1.234.\nSet books.decimal to \",\" or \".\" in the configuration"},
	} {
		if got := read(t, file(t, column1(c.cells)), Format{Decimal: c.mark}, number); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.cells, got, c.want)
		}
	}
}

func moment(r *Row) string {
	at, precision, err := r.Time(1)
	if err != nil {
		return "bad"
	}
	return fmt.Sprint(at.In(saoPaulo).Format("2006-01-02 15:04:05.999"), " ", precision)
}

func TestDates(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2026-11-21 00:00:00 24h0m0s": {"2026-11-21", "2026/11/21", "21/11/2026", "11/21/26", "21.11.2026", "21-Nov-26", "Nov 21, 2026", "21 de novembro de 2026", "20261121", "46347"},
		"2026-11-21 14:05:00 1m0s":    {"21/11/2026 14:05", "11/21/2026 2:05 PM", "2026-11-21T17:05Z"},
		"2026-11-21 14:05:09 1s": {"2026-11-21T17:05:09Z", "2026-11-21 14:05:09", "2026-11-21 17:05:09+00", "2026-11-21 22:35:09 +0530",
			"2026-11-21 17:05:09 UTC", "Sat, 21 Nov 2026 17:05:09 GMT", "1795280709", "46347.5869097222"},
		"2026-11-21 14:05:09.12 1ms": {"2026-11-21T17:05:09.120Z", "2026-11-21 14:05:09,12", "1795280709120"},
		"bad":                        {"31/02/2026", "soon", "2026-11-21 25:00", "12", "2026-11-21 14:05 XYZ"},
	} {
		for _, text := range spellings {
			if got := read(t, file(t, column1(text)), Format{}, moment); got != want {
				t.Errorf("%s is read as %s, want %s", text, got, want)
			}
		}
	}
}

func TestDayAndMonthAreNeverGuessed(t *testing.T) {
	for _, c := range []struct {
		cells, want string
		order       DateOrder
	}{
		{cells: "03/04/2026 | 13/04/2026", want: "2026-04-03"}, {cells: "03/04/2026 | 04/13/2026", want: "2026-03-04"},
		{cells: "03/04/2026", order: DayFirst, want: "2026-04-03"},
		{cells: "03/04/2026", want: `f.csv line 2, column "v": "03/04/2026" could be 3 April or 4 March`},
	} {
		if got := read(t, file(t, column1(c.cells)), Format{DateOrder: c.order}, moment); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: %s", c.cells, got)
		}
	}
}

func TestWorkbook(t *testing.T) {
	save := func(format Format, cell func(*Row) string, values ...any) string {
		book := excelize.NewFile()
		rounded, _ := book.NewStyle(&excelize.Style{NumFmt: 1})
		_, _ = book.NewSheet("Data")
		_ = book.SetSheetRow("Data", "A3", &[]any{"id", "v"})
		for i, value := range values {
			_ = book.SetSheetRow("Data", fmt.Sprint("A", 4+i), &[]any{i, value})
		}
		_ = book.SetColStyle("Data", "B", rounded)
		path := filepath.Join(t.TempDir(), "f.xlsx")
		if err := book.SaveAs(path); err != nil {
			t.Fatal(err)
		}
		return read(t, path, format, cell)
	}
	tenth := 0.1
	for got, want := range map[string]string{
		save(Format{}, number, 4.412956, tenth+0.2, "123456789012.123456"):     "4.412956 | 0.3 | 123456789012.123456",
		save(Format{}, number, 1.234):                                          "1.234",
		save(Format{Decimal: Comma}, number, 1.234, 10.5, "1.234"):             "1.234 | 10.5 | 1234",
		save(Format{}, moment, time.Date(2026, 11, 21, 14, 5, 9, 0, time.UTC)): "2026-11-21 14:05:09 1s",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
