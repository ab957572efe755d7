// Package lumx reads the Lumx API and turns its transactions into ledger payments.
// It was written from Lumx's public documentation; docs/lumx.md lists what it assumes.
package lumx

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/goccy/go-json"

	"tieout/internal/retry"
	"tieout/ledger"
	"tieout/provider"
	"tieout/provider/rest"
)

const pageSize = 100

// Client reads one Lumx account. It is a provider.Reader.
type Client struct {
	*rest.Client
	reference []string // the path to the reference in the metadata
	// Familiar, if it is set before Payments is called, says which rows need no decoding.
	Familiar func(ledger.RowDigest) bool
}

// New returns a client. referenceKey is the reference's place in the metadata, with
// dots for nesting.
func New(options rest.Options, referenceKey string) *Client {
	return &Client{Client: rest.New(options), reference: strings.Split(referenceKey, ".")}
}

// build stands for this program, since another may read a row differently.
var build = sync.OnceValue(func() uint64 {
	info, _ := debug.ReadBuildInfo()
	path, _ := os.Executable() // not every build is stamped with its commit
	if file, err := os.Stat(path); err == nil {
		return xxhash.Sum64String(fmt.Sprint(info, file.Size(), file.ModTime().UnixNano()))
	}
	return rand.Uint64()
})

// Payments reads a customer's transactions, or everyone's, from where the list had got to.
func (c *Client) Payments(ctx context.Context, list ledger.List, keep provider.Keep) error {
	query := url.Values{}
	if list.Customer.ID != 0 {
		query.Set("customerId", c.Spelling(list.Customer.ID.String()))
	}
	hash, seed := xxhash.New(), xxhash.Sum64(fmt.Appendln(nil, build(), c.reference, list.Customer.ID))
	var records []ledger.Record
	return rest.Walk(list, func(cursor string) (rest.Page, error) {
		rows, page, err := c.page(ctx, "/transactions", query, cursor, pageSize)
		records = make([]ledger.Record, len(rows))
		for i, row := range rows {
			hash.ResetWithSeed(seed)
			_, _ = hash.Write(row) // a hash takes every write
			digest := ledger.RowDigest(hash.Sum64())
			if c.Familiar == nil || !c.Familiar(digest) {
				records[i] = c.Read(row)
				records[i].Customer = cmp.Or(records[i].Customer, list.Customer.ID)
			}
			if id := records[i].ID; c.Spelling(id) == id { // else the row must be read to learn that
				records[i].Digest = digest
			}
		}
		return page, err
	}, func(list ledger.List) error { return keep(records, list) })
}

// Total returns how many transactions the provider counts in all, or -1 if it will not say.
func (c *Client) Total(ctx context.Context) (int, error) {
	_, page, err := c.page(ctx, "/transactions", url.Values{}, "", 1)
	switch retry.Status(err) {
	case http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound, http.StatusUnprocessableEntity: // it wants a customer
		return -1, nil
	}
	return page.Total, err
}

// Payment reads one transaction. It returns nil where the provider has no such id.
func (c *Client) Payment(ctx context.Context, id string) (*ledger.Record, error) {
	if !rest.Askable(id) {
		return nil, nil
	}
	var record ledger.Record
	err := c.Get(ctx, "/transactions/"+url.PathEscape(c.Spelling(id)), nil, func(body []byte) error {
		if !json.Valid(body) {
			return rest.NotJSON(body)
		}
		if record = c.Read(body); record.ID != id {
			return retry.Final(fmt.Errorf("the answer is not that transaction: %.80q", body))
		}
		record.Bare = false
		return nil
	})
	if rest.NoSuch(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &record, nil
}
