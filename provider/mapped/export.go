package mapped

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tieout/internal/decode"
	"tieout/internal/table"
	"tieout/ledger"
	"tieout/provider"
)

// maxJSONBytes bounds a JSON file, which is held whole.
const maxJSONBytes = 2 << 30

// Export reads the files that a provider exports. It is a provider.Reader.
type Export struct {
	Files
	Rows string // where they are in a JSON file that is not itself the list
	Mapping
	files []file
}

// Customers returns the one list.
func (*Export) Customers(context.Context) ([]ledger.Customer, error) {
	return []ledger.Customer{{}}, nil
}

// Requests are none.
func (*Export) Requests() (sent, refused int) { return 0, 0 }

// Close has nothing to release.
func (*Export) Close() {}

// Spans returns the times that the files cover, together and each by itself, once Payments has found them.
func (e *Export) Spans() (joined, each []ledger.Span) {
	for _, f := range e.files {
		each = append(each, f.Span)
	}
	slices.SortFunc(each, func(a, b ledger.Span) int { return cmp.Compare(a.From, b.From) })
	for _, span := range each {
		if last := len(joined) - 1; last >= 0 && span.From <= joined[last].To {
			joined[last].To = max(joined[last].To, span.To)
		} else {
			joined = append(joined, span)
		}
	}
	return joined, each
}

// sighting is where an id was met, and how it stood.
type sighting struct {
	file    int
	updated ledger.Instant
	content uint32
}

const pageSize = 1000

// Payments reads every file from its start. Of two that have a payment, the later update
// counts, or failing that the file that was written later.
func (e *Export) Payments(ctx context.Context, list ledger.List, keep provider.Keep) (err error) {
	if e.files, err = e.find(e.Format.Zone); err != nil {
		return err
	}
	list = ledger.List{Customer: list.Customer, Total: -1}
	var page []ledger.Record
	turn := func() error {
		full := page
		page, list.Pages, list.Rows = nil, list.Pages+1, list.Rows+len(full)
		return cmp.Or(keep(full, list), ctx.Err())
	}
	met := map[string]sighting{}
	for i, file := range slices.Backward(e.files) {
		var some, dated, inside bool
		if err := e.read(file.path, func(record *ledger.Record) error {
			if some = true; record.Noticed != 0 {
				record.Noticed = file.written
			}
			dated, inside = dated || record.Created != 0, inside || file.From <= record.Created && record.Created < file.To
			here := sighting{i, record.Updated, crc32.ChecksumIEEE(record.JSON)}
			switch before, again := met[record.ID]; {
			case again && (before.file != i && before.updated >= here.updated || before == here):
				return nil
			case again && before.updated == here.updated:
				return fmt.Errorf("%s has payment %s twice, and no update time says which is current. Export each payment once", filepath.Base(file.path), record.ID)
			}
			if met[strings.Clone(record.ID)], page = here, append(page, *record); len(page) == pageSize {
				return turn()
			}
			return nil
		}); err != nil {
			return err
		}
		if !some {
			return fmt.Errorf("%s has no payments, as a failed export leaves it. If there were none, add its days to another file's period", filepath.Base(file.path))
		}
		if dated && !inside {
			return fmt.Errorf("none of the payments in %s is from the period that it is said to cover, %s to %s. Mend the period",
				filepath.Base(file.path), file.From.Day(e.Format.Zone), (file.To - 1).Day(e.Format.Zone))
		}
	}
	list.Done = true
	return turn()
}

func (e *Export) read(path string, keep func(*ledger.Record) error) error {
	if !slices.Contains([]string{".json", ".jsonl", ".ndjson"}, strings.ToLower(filepath.Ext(path))) {
		return e.readTable(path, keep)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	name := filepath.Base(path)
	if info, err := file.Stat(); err == nil && info.Size() > maxJSONBytes {
		return fmt.Errorf("%s is larger than the limit of %d GB", name, maxJSONBytes>>30)
	}
	text, err := decode.All(file)
	if err != nil {
		return err
	}
	rows := &jsonFile{name: name, text: text, path: e.Rows, id: e.Fields[ID][0], values: json.NewDecoder(strings.NewReader(text))}
	return e.readJSON(name, rows.next, keep)
}

func (e *Export) readTable(path string, keep func(*ledger.Record) error) error {
	t, err := table.Open(path, e.Format, func(cells []string) bool {
		_, err := e.locate(cells, ID, State)
		return err == nil
	})
	if missing, is := errors.AsType[*table.NoHeaderError](err); is && len(missing.Widest) > 0 {
		_, err = e.locate(missing.Widest, ID, State)
		return fmt.Errorf("%s %w", missing.Name, err)
	} else if err != nil {
		return err
	}
	defer t.Close()
	columns, err := e.locate(t.Header, slices.Sorted(maps.Keys(e.Fields))...)
	if err != nil {
		return fmt.Errorf("%s %w", t.Name, err)
	}
	return e.rows(columns, asObject(t.Header)).each(t, keep)
}

// locate finds some fields' columns. A fee needs all of its own; another field, any one.
func (m *Mapping) locate(header []string, fields ...Field) (map[Field][]int, error) {
	columns := map[Field][]int{}
	for _, field := range fields {
		names := m.Fields[field]
		for i, name := range names {
			switch col, err := table.Find(header, name); {
			case err != nil:
				return nil, fmt.Errorf("is ambiguous: %w", err)
			case col >= 0:
				columns[field] = append(columns[field], col)
			case field.summed(), i == len(names)-1 && columns[field] == nil:
				return nil, fmt.Errorf("has no column %q; its columns are %.40q. Set the provider's fields.%s to the right one", name, header, field)
			}
		}
	}
	return columns, nil
}

// asObject writes a row as JSON under its headings, which is how a provider's own record is kept.
func asObject(header []string) func(*table.Row) []byte {
	return func(row *table.Row) []byte {
		object := append(make([]byte, 0, 48*len(header)), '{')
		for col, heading := range header {
			if col > 0 {
				object = append(object, ',')
			}
			object = gjson.AppendJSONString(append(gjson.AppendJSONString(object, heading), ':'), row.Text(col))
		}
		return append(object, '}')
	}
}
