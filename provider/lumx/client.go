// Package lumx reads the Lumx API and turns its transactions into ledger payments.
// It was written from Lumx's public documentation; docs/lumx.md lists what it assumes.
package lumx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/goccy/go-json"

	"tieout/internal/retry"
	"tieout/ledger"
	"tieout/provider/rest"
)

const pageSize = 100

// Client reads one Lumx account. It is safe for many goroutines.
type Client struct {
	*rest.Client
	reference []string // the path to the reference in the metadata
}

// New returns a client. referenceKey is the reference's place in the metadata, with
// dots for nesting.
func New(options rest.Options, referenceKey string) *Client {
	options.KeyHeader, options.KeyPrefix = "Authorization", "Bearer "
	return &Client{rest.New(options), strings.Split(referenceKey, ".")}
}

// Customers lists the customers. With an error, it returns those that it had read.
func (c *Client) Customers(ctx context.Context) ([]ledger.Customer, error) {
	var customers []ledger.Customer
	seen := map[string]bool{}
	err := c.each(ctx, "/customers", func(row []byte) error {
		var customer struct {
			ID, Name, LegalName text
			Verification        struct{ Status text }
		}
		if err := json.Unmarshal(row, &customer); err != nil || customer.ID == "" {
			return fmt.Errorf("a customer has no readable id: %.80q", row)
		}
		if id := ledger.Key(string(customer.ID)); !seen[id] {
			seen[id] = true
			customers = append(customers, ledger.Customer{
				ID: ledger.NameOf(id), Name: ledger.Storable(string(cmp.Or(customer.LegalName, customer.Name))), Held: held(customer.Verification.Status),
			})
		}
		return nil
	})
	if retry.Status(err) == http.StatusForbidden {
		err = fmt.Errorf("%w (%w)", rest.ErrKeyRefused, err)
	}
	return customers, err
}

// HeldAccounts returns, for each customer that has one, a virtual account that is under
// a compliance hold.
func (c *Client) HeldAccounts(ctx context.Context) (map[ledger.Name]string, error) {
	accounts := map[ledger.Name]string{}
	return accounts, c.each(ctx, "/accounts", func(row []byte) error {
		var account struct{ ID, CustomerID, Status text }
		err := json.Unmarshal(row, &account)
		if customer := ledger.NameOf(ledger.Key(string(account.CustomerID))); held(account.Status) && customer != 0 {
			accounts[customer] = max(accounts[customer], ledger.Key(string(account.ID)))
		}
		return err
	})
}

func held(status text) bool { return strings.EqualFold(string(status), "RFI") }

// each visits every row of a list, going on past a row that visit cannot read.
func (c *Client) each(ctx context.Context, path string, visit func(row []byte) error) error {
	var unreadable error
	err := rest.Walk(ledger.List{}, func(cursor string) (rest.Page, error) {
		rows, page, err := c.page(ctx, path, url.Values{}, cursor, pageSize)
		for _, row := range rows {
			unreadable = cmp.Or(unreadable, visit(row))
		}
		return page, err
	}, func(ledger.List) error { return nil })
	return cmp.Or(err, unreadable)
}

// Payments reads a customer's transactions, or everyone's, from where the list had got to.
func (c *Client) Payments(ctx context.Context, list ledger.List, keep func([]ledger.Record, ledger.List) error) error {
	query := url.Values{}
	if list.Customer.ID != 0 {
		query.Set("customerId", list.Customer.ID.String())
	}
	var records []ledger.Record
	return rest.Walk(list, func(cursor string) (rest.Page, error) {
		rows, page, err := c.page(ctx, "/transactions", query, cursor, pageSize)
		records = make([]ledger.Record, len(rows))
		for i, row := range rows {
			records[i] = c.Read(row)
			records[i].Customer = cmp.Or(records[i].Customer, list.Customer.ID)
		}
		return page, err
	}, func(list ledger.List) error { return keep(records, list) })
}

// Total returns how many transactions the provider counts in all, or -1 if it will not say.
func (c *Client) Total(ctx context.Context) (int, error) {
	_, page, err := c.page(ctx, "/transactions", url.Values{}, "", 1)
	if code := retry.Status(err); code/100 == 4 && code != http.StatusUnauthorized && code != http.StatusTooManyRequests {
		return -1, nil
	}
	return page.Total, err
}

// Payment reads one transaction. It returns nil where the provider has no such id.
func (c *Client) Payment(ctx context.Context, id string) (*ledger.Record, error) {
	if strings.Trim(id, ".") == "" { // it would be a step in the path
		return nil, nil
	}
	var record ledger.Record
	err := c.Get(ctx, "/transactions/"+url.PathEscape(id), nil, func(body []byte) error {
		if !json.Valid(body) {
			return notJSON(body)
		}
		if record = c.Read(body); record.ID != id {
			return retry.Final(fmt.Errorf("the answer is not that transaction: %.80q", body))
		}
		record.Bare = false
		return nil
	})
	switch retry.Status(err) {
	case http.StatusNotFound, http.StatusBadRequest, http.StatusUnprocessableEntity: // no such id, or not even an id
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &record, nil
}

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
			return notJSON(body)
		} else if err != nil || answer.Data == nil {
			return retry.Final(fmt.Errorf(`the answer is not a page with a list under "data": %.80q`, body))
		}
		rows, page = *answer.Data, answer.Pagination.or(answer.paging).page(len(*answer.Data), size)
		return nil
	})
	return rows, page, err
}

func notJSON(body []byte) error {
	if len(body) == 0 {
		return errors.New("the answer is empty")
	}
	return fmt.Errorf("the answer is not whole JSON; it begins %.40q", body)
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
