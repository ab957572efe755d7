package books

import (
	"cmp"
	"fmt"
	"slices"

	"tieout/internal/table"
	"tieout/internal/word"
)

// places says where each of our columns is in the table, or -1.
type places [Columns]int

func (s Source) header(c Column) string { return cmp.Or(s.Columns[c], c.String()) }

// required returns the shortest header that the settings allow.
func (s Source) required() []string {
	var header []string
	for c := range Columns {
		if c == ID || c == Status || c == Reference || s.Columns[c] != "" {
			header = append(header, s.header(c))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(header)))
}

func (s Source) isHeader(cells []string) bool {
	id, _ := table.Find(cells, s.header(ID))
	status, _ := table.Find(cells, s.header(Status))
	return id >= 0 && status >= 0
}

// locate finds our columns in a header.
func (s Source) locate(name string, header []string) (places, error) {
	claimed := map[string]bool{}
	for _, theirs := range s.Columns {
		claimed[word.Fold(theirs)] = true
	}
	var at places
	for c := range Columns {
		var err error
		if at[c], err = table.Find(header, s.header(c)); err != nil {
			return at, fmt.Errorf("%s: %w", name, err)
		}
		// Their "id" or "type" may be mapped to another of our columns, and then is not this one.
		if s.Columns[c] == "" && c != ID && claimed[word.Fold(c.String())] {
			at[c] = -1
		}
		if at[c] < 0 && (c == ID || c == Status || s.Columns[c] != "") {
			return at, fmt.Errorf("%s has no column %q; its columns are %.40q.\nSet books.columns.%s to the right one", name, s.header(c), header, c)
		}
	}
	if at[Reference] < 0 && at[ProviderID] < 0 {
		return at, fmt.Errorf("%s has neither a reference nor a provider_id column to join by; its columns are %.40q.\n"+
			"Set books.columns.reference or books.columns.provider_id", name, header)
	}
	return at, nil
}
