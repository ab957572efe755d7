package mapped

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"tieout/internal/retry"
	"tieout/ledger"
	"tieout/provider"
	"tieout/provider/rest"
)

// Listing is one of an API's lists.
type Listing struct {
	Path string // may have a query, and {customer}
	Rows string // where they are in an answer; empty where it is the list itself
}

// List is a list of payments.
type List struct {
	Listing
	Read string // the path of one payment, with {id}; empty where there is none
	Mapping
}

// Customers is the list of those whose payments are listed apart.
type Customers struct {
	Listing
	ID, Name string // paths in a row
}

// API reads a provider's REST lists. It is a provider.Reader.
type API struct {
	*rest.Client
	paging    Paging
	customers *Customers // nil where each list has everyone's payments
	lists     []List
	types     sync.Map // by id, where there are several lists
}

// NewAPI returns a reader of some lists.
func NewAPI(options rest.Options, paging Paging, customers *Customers, lists []List) *API {
	return &API{Client: rest.New(options), paging: paging, customers: customers, lists: lists}
}

// Customers lists the customers.
func (a *API) Customers(ctx context.Context) (customers []ledger.Customer, err error) {
	if a.customers == nil {
		return []ledger.Customer{{}}, nil
	}
	var nameless error
	seen := map[string]bool{}
	err = a.walk(ctx, a.customers.Listing, []string{a.customers.ID}, ledger.List{}, func(rows []gjson.Result, _ ledger.List) error {
		for _, row := range rows {
			id := a.Key(scalar(at(row, a.customers.ID)))
			if id == "" {
				nameless = fmt.Errorf("a customer has nothing under %q: %.80q", a.customers.ID, row.Raw)
			} else if !seen[id] {
				seen[id], customers = true, append(customers, ledger.Customer{ID: ledger.NameOf(id), Name: ledger.Storable(scalar(at(row, a.customers.Name)))})
			}
		}
		return nil
	})
	return customers, cmp.Or(err, nameless)
}

// place is how far a customer's lists have been read. To a sweep they are one list, and
// this is its cursor.
type place struct {
	Index int
	List  ledger.List
}

// Payments reads each list in turn.
func (a *API) Payments(ctx context.Context, whole ledger.List, keep provider.Keep) error {
	from := place{List: ledger.List{Customer: whole.Customer}}
	if whole.Cursor != "" {
		if err := json.Unmarshal([]byte(whole.Cursor), &from); err != nil || from.Index >= len(a.lists) { // the configuration has changed
			from, whole = place{List: ledger.List{Customer: whole.Customer}}, ledger.List{Customer: whole.Customer}
		}
	}
	for index := from.Index; index < len(a.lists); index, from.List = index+1, (ledger.List{Customer: whole.Customer}) {
		list := &a.lists[index]
		if err := a.walk(ctx, list.Listing, list.Fields[ID], from.List, func(rows []gjson.Result, reached ledger.List) error {
			records, err := a.records(list, rows, whole.Customer.ID)
			if err != nil {
				return err
			}
			cursor, _ := json.Marshal(place{index, reached}) // it is plain data
			whole.Cursor, whole.Pages, whole.Rows, whole.Problem = string(cursor), whole.Pages+1, whole.Rows+len(rows), reached.Problem
			if whole.Total, whole.Done = reached.Total, reached.Done && index == len(a.lists)-1; len(a.lists) > 1 {
				whole.Total = -1 // each list was held to its own
			}
			return keep(records, whole)
		}); err != nil {
			return err
		}
	}
	return nil
}

func (a *API) records(list *List, rows []gjson.Result, customer ledger.Name) ([]ledger.Record, error) {
	mapping := list.Mapping
	if customer != 0 {
		mapping.Defaults = map[Field]string{Customer: customer.String()}
		maps.Copy(mapping.Defaults, list.Defaults)
	}
	records, err := mapping.readObjects(rows)
	for _, row := range rows {
		a.Key(idOf(row, list.Fields[ID]))
	}
	for _, record := range records {
		if len(a.lists) > 1 && record.Type != 0 {
			if other, met := a.types.LoadOrStore(strings.Clone(record.ID), record.Type); met && other != record.Type {
				return nil, fmt.Errorf("two lists give the id %s to different payments. Describe each as a provider of its own", record.ID)
			}
		}
	}
	return records, err
}

func idOf(row gjson.Result, paths []string) (id string) {
	for _, path := range paths {
		id = cmp.Or(id, scalar(at(row, path)))
	}
	return id
}

func (a *API) walk(ctx context.Context, listing Listing, id []string, list ledger.List, keep func([]gjson.Result, ledger.List) error) error {
	var rows []gjson.Result
	return rest.Walk(list, func(cursor string) (page rest.Page, err error) {
		before := rows
		path, query := address(listing.Path, "{customer}", a.Spelling(list.Customer.ID.String()))
		a.paging.ask(query, cursor)
		err = a.get(ctx, path, query, func(answer gjson.Result) error {
			found := at(answer, listing.Rows)
			if !found.IsArray() {
				return fmt.Errorf("the answer has no list under %q: %.80q", listing.Rows, answer.Raw)
			}
			rows = found.Array()
			page = a.paging.page(answer, rows, cursor, func(row gjson.Result) string { return idOf(row, id) })
			return nil
		})
		if a.paging.By == ByOffset && len(rows) > 0 && slices.EqualFunc(rows, before, func(a, b gjson.Result) bool { return a.Raw == b.Raw }) {
			page.Doubt = fmt.Sprintf("a page came twice, so the provider may not know the parameter %q", a.paging.Param)
		}
		return page, err
	}, func(list ledger.List) error { return keep(rows, list) })
}

// address fills the blank in a configured path, whichever side of its query it is on.
func address(template, blank, value string) (path string, query url.Values) {
	path, rawQuery, _ := strings.Cut(template, "?")
	query, _ = url.ParseQuery(strings.ReplaceAll(rawQuery, blank, url.QueryEscape(value))) // the configuration has checked it
	return strings.ReplaceAll(path, blank, url.PathEscape(value)), query
}

func (a *API) get(ctx context.Context, path string, query url.Values, use func(answer gjson.Result) error) error {
	return a.Get(ctx, path, query, func(body []byte) error {
		if !json.Valid(body) { // which also bounds the nesting
			return rest.NotJSON(body)
		}
		if err := use(gjson.ParseBytes(body)); err != nil {
			return retry.Final(err)
		}
		return nil
	})
}

// Finder returns the API if each list has its own way of reading one payment, and otherwise nil.
func (a *API) Finder() provider.Finder {
	taken := map[string]bool{"": true}
	for _, list := range a.lists {
		if taken[list.Read] { // nothing would say whose mapping to use
			return nil
		}
		taken[list.Read] = true
	}
	return a
}

// Payment asks each list for an id.
func (a *API) Payment(ctx context.Context, id string) (found *ledger.Record, err error) {
	for i := 0; i < len(a.lists) && found == nil && rest.Askable(id); i++ {
		list := &a.lists[i]
		path, query := address(list.Read, "{id}", a.Spelling(id))
		err := a.get(ctx, path, query, func(answer gjson.Result) error {
			if wrapped := at(answer, list.Rows); wrapped.IsObject() && idOf(answer, list.Fields[ID]) == "" {
				answer = wrapped
			}
			records, err := list.readObjects([]gjson.Result{answer})
			if err != nil || len(records) != 1 || records[0].ID != id {
				return cmp.Or(err, fmt.Errorf("the answer is not that payment: %.80q", answer.Raw))
			}
			found = &records[0]
			return nil
		})
		if err != nil && !rest.NoSuch(err) {
			return nil, err
		}
	}
	return found, nil
}
