package mapped

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"tieout/internal/table"
	"tieout/ledger"
)

// at follows a path of keys with dots between them. A number picks from a list.
func at(value gjson.Result, path string) gjson.Result {
	if path == "" {
		return value
	}
	return value.Get(escaped(path))
}

// escaped keeps a path from being read as one of gjson's queries.
func escaped(path string) string { return strings.ReplaceAll(gjson.Escape(path), `\.`, ".") }

// scalar returns a string, or anything else as it is written: a number digit for digit.
func scalar(value gjson.Result) string {
	if value.Type == gjson.String || value.Type == gjson.Null {
		return value.Str
	}
	return value.Raw
}

// readJSON reads objects as the rows of a table that has a column for each mapped path.
// next gives each with its line, or 0 where it has none.
func (m *Mapping) readJSON(name string, next func() (object string, line int, err error), keep func(*ledger.Record) error) error {
	var header, paths []string
	columns := map[Field][]int{}
	for field, theirs := range m.Fields {
		for _, path := range theirs {
			columns[field], header, paths = append(columns[field], len(header)), append(header, path), append(paths, escaped(path))
		}
	}
	row := make([]string, len(header)+1) // the last cell carries the whole object
	t := table.New(name, append(header, ""), func() ([]string, int, error) {
		object, line, err := next()
		for i, path := range paths {
			row[i] = scalar(gjson.Get(object, path))
		}
		row[len(paths)] = object
		return row, line, err
	}, m.Format)
	for col := range header {
		if m.Format.Decimal == "" {
			t.PlainNumbers(col)
		}
	}
	return m.rows(columns, func(row *table.Row) []byte { return []byte(cmp.Or(row.Text(len(paths)), "null")) }).each(t, keep)
}

// readObjects reads the rows of one answer.
func (m *Mapping) readObjects(objects []gjson.Result) (records []ledger.Record, err error) {
	err = m.readJSON("the record", func() (string, int, error) {
		if len(objects) == 0 {
			return "", 0, io.EOF
		}
		object := objects[0]
		objects = objects[1:]
		return object.Raw, 0, nil
	}, func(record *ledger.Record) error {
		records = append(records, *record)
		return nil
	})
	return records, err
}

// jsonFile hands out the rows of a text that is one JSON value, or many as in JSON Lines.
// A value is a list of rows, has such a list at a path, or is a row itself.
type jsonFile struct {
	name, text string
	path, id   string // of the list in a value, and of the id in a row
	values     *json.Decoder
	pending    []gjson.Result
	start      int // of the value that those are from
	counted    int // how far lines have been counted
	line       int
}

func (f *jsonFile) next() (object string, line int, err error) {
	for len(f.pending) == 0 {
		var raw json.RawMessage
		f.start = len(f.text) - len(strings.TrimLeft(f.text[f.values.InputOffset():], " \t\r\n"))
		if err := f.values.Decode(&raw); errors.Is(err, io.EOF) {
			return "", 0, err
		} else if err != nil {
			if syntax, is := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(f.text[f.start:]), &raw)); is {
				f.start += int(syntax.Offset) - 1
			}
			return "", 0, fmt.Errorf("%s line %d is not JSON (%w); export it again", f.name, f.lineAt(f.start), err)
		}
		value := gjson.Parse(f.text[f.start:f.values.InputOffset()])
		switch list := at(value, f.path); {
		case value.IsArray():
			f.pending = value.Array()
		case list.IsArray():
			f.pending = list.Array()
		case f.start > 0 && f.line > 0, at(value, f.id).Exists():
			f.pending = []gjson.Result{value}
		default:
			return "", 0, fmt.Errorf("%s line %d is neither a payment with %q nor has a list of them under %q; set the provider's rows", f.name, f.lineAt(f.start), f.id, f.path)
		}
	}
	row := f.pending[0]
	f.pending = f.pending[1:]
	return row.Raw, f.lineAt(f.start + row.Index), nil
}

func (f *jsonFile) lineAt(offset int) int {
	if offset > f.counted {
		f.line, f.counted = f.line+strings.Count(f.text[f.counted:offset], "\n"), offset
	}
	return f.line + 1
}
