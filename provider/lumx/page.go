package lumx

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/goccy/go-json"

	"tieout/internal/retry"
	"tieout/provider/rest"
)

// paging is the fields that say how a list goes on. They may stand under "pagination"
// or beside "data".
type paging struct {
	NextCursor  json.RawMessage
	HasNextPage *bool
	Total       text
}

func (c *Client) page(ctx context.Context, path string, query url.Values, cursor string, size int) (rows []json.RawMessage, page rest.Page, err error) {
	query.Set("size", strconv.Itoa(size))
	if cursor != "" {
		query.Set("cursor", cursor)
	}
	err = c.Get(ctx, path, query, func(body []byte) error {
		var answer struct {
			Data       *[]json.RawMessage
			Pagination paging
			paging
		}
		if err := json.Unmarshal(body, &answer); err != nil && !json.Valid(body) {
			return rest.NotJSON(body)
		} else if err != nil || answer.Data == nil {
			return retry.Final(fmt.Errorf(`the answer is not a page with a list under "data": %.80q`, body))
		}
		rows, page = *answer.Data, answer.Pagination.or(answer.paging).page(len(*answer.Data), size)
		return nil
	})
	return rows, page, err
}

func (p paging) or(q paging) paging {
	if len(p.NextCursor) == 0 || string(p.NextCursor) == "null" && len(q.NextCursor) > 0 {
		p.NextCursor = q.NextCursor
	}
	return paging{p.NextCursor, cmp.Or(p.HasNextPage, q.HasNextPage), cmp.Or(p.Total, q.Total)}
}

func (p paging) page(rows, size int) rest.Page {
	page := rest.Page{Rows: rows, Total: -1}
	if total, err := strconv.Atoi(string(p.Total)); err == nil {
		page.Total = total
	}
	var next text
	if len(p.NextCursor) > 0 && json.Unmarshal(p.NextCursor, &next) != nil {
		page.Doubt = fmt.Sprintf("nextCursor is not text: %.40s", p.NextCursor)
	}
	switch {
	case p.HasNextPage != nil && !*p.HasNextPage:
	case next != "":
		page.Next = strings.Clone(string(next))
	case p.HasNextPage != nil:
		page.Doubt = "hasNextPage is true and there is no nextCursor"
	case len(p.NextCursor) == 0 && page.Total < 0 && rows >= size:
		page.Doubt = "a full page has no nextCursor, hasNextPage or total, so there may be more"
	}
	return page
}
