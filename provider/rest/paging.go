package rest

import (
	"errors"
	"fmt"

	"tieout/ledger"
)

// The limits of one list, far above any real one, so that a faulty one ends.
const (
	maxPages      = 200_000
	maxEmptyPages = 100 // in a row
)

// Page is what one answer says about where a list goes on.
type Page struct {
	Rows  int
	Next  string // the cursor of the next page, or "" at the end
	Total int    // the provider's count of the whole list, or -1
	// Doubt says why the end cannot be trusted, on a page that has no cursor.
	Doubt string
}

// Walk reads a list from its cursor to its end. fetch reads one page; keep is then told
// the list's progress, so that the page and the cursor after it can be saved together.
// An error means that the list was not read whole.
func Walk(list ledger.List, fetch func(cursor string) (Page, error), keep func(ledger.List) error) error {
	seen := map[string]bool{list.Cursor: true}
	for empty := 0; !list.Done; {
		page, err := fetch(list.Cursor)
		if err != nil {
			return err
		}
		// Rows arrive during a walk, so the least total is the one that must be reached.
		if list.Pages == 0 || page.Total >= 0 && page.Total < list.Total {
			list.Total = page.Total
		}
		list.Pages++
		list.Rows += page.Rows
		if empty++; page.Rows > 0 {
			empty = 0
		}

		var problem error
		switch {
		case page.Doubt != "":
			problem = errors.New(page.Doubt)
		case page.Next == "" && list.Rows < list.Total:
			problem = fmt.Errorf("the list ended after %d rows, and the provider counts %d", list.Rows, list.Total)
		case page.Next == "":
			list.Done = true
		case seen[page.Next]:
			problem = fmt.Errorf("the cursor came round again after %d pages", list.Pages)
		case empty > maxEmptyPages || list.Pages >= maxPages:
			problem = fmt.Errorf("the list had not ended after %d pages", list.Pages)
		}
		if problem != nil {
			list.Problem = problem.Error()
		}
		seen[page.Next], list.Cursor = true, page.Next
		if err := errors.Join(keep(list), problem); err != nil {
			return err
		}
	}
	return nil
}
