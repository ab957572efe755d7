package mapped

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"tieout/internal/word"
	"tieout/provider/rest"
)

// Way is how a list goes on from page to page.
type Way string

// The ways.
const (
	ByCursor Way = "cursor"
	ByLastID Way = "last_id"
	ByOffset Way = "offset"
	OnePage  Way = "none"
)

// UnmarshalText reads a way's name.
func (w *Way) UnmarshalText(text []byte) error {
	return word.OneOf(w, text, []Way{ByCursor, ByLastID, ByOffset, OnePage})
}

// Paging says how to ask for a page, and where an answer says what follows.
type Paging struct {
	By                Way
	Param             string // carries the cursor, the last id or the offset
	SizeParam         string
	Size              int
	Next, More, Total string // paths in the answer
}

func (p *Paging) ask(query url.Values, cursor string) {
	if p.SizeParam != "" {
		query.Set(p.SizeParam, strconv.Itoa(p.Size))
	}
	if cursor != "" {
		query.Set(p.Param, cursor)
	}
}

// page works out what follows an answer. A short page is not the end: a provider may give
// fewer rows than it was asked for.
func (p *Paging) page(answer gjson.Result, rows []gjson.Result, cursor string, id func(gjson.Result) string) rest.Page {
	page := rest.Page{Rows: len(rows), Total: -1}
	if total, err := strconv.Atoi(scalar(at(answer, p.Total))); p.Total != "" && err == nil {
		page.Total = total
	}
	more := at(answer, p.More)
	told := p.More != "" && more.IsBool()
	switch next := at(answer, p.Next); {
	case told && !more.Bool():
		return page
	case p.By == ByCursor:
		if page.Next = strings.Clone(scalar(next)); !next.Exists() && page.Total < 0 && len(rows) >= p.Size {
			page.Doubt = fmt.Sprintf("a full page has nothing under %q, so there may be more", p.Next)
		}
	case p.By == OnePage && len(rows) == p.Size && page.Total < 0:
		page.Doubt = "the only page is a full one, so there may be more"
	case p.By == OnePage, len(rows) == 0:
	case p.By == ByLastID:
		if page.Next = strings.Clone(id(rows[len(rows)-1])); page.Next == "" {
			page.Doubt = "the last row of a page has no id to go on from"
		}
	default:
		offset, _ := strconv.Atoi(cursor) // none is the start
		page.Next = strconv.Itoa(offset + len(rows))
	}
	switch {
	case page.Next != "":
	case told:
		page.Doubt = fmt.Sprintf("%q is true, and nothing says where the list goes on", p.More)
	case len(rows) > 0 && p.More != "":
		page.Doubt = fmt.Sprintf("the answer has no true or false under %q; check paging.more", p.More)
	case len(rows) > 0 && p.Total != "" && page.Total < 0:
		page.Doubt = fmt.Sprintf("the answer has no count under %q; check paging.total", p.Total)
	}
	return page
}
