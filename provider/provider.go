// Package provider says what tieout needs of a provider. The packages below it turn each
// kind of provider's records into ledger payments; none of them ever writes to one.
package provider

import (
	"context"

	"tieout/ledger"
)

// Reader reads one account at a provider. It is safe for many goroutines.
type Reader interface {
	// Customers lists those whose payments are listed apart. The zero Customer stands for
	// a list of everyone's. With an error, it returns those that it had read.
	Customers(ctx context.Context) ([]ledger.Customer, error)
	// Payments reads a list from where it had got to, and hands over each page with the
	// progress after it. An error means that the list was not read whole.
	Payments(ctx context.Context, list ledger.List, keep Keep) error
	// Requests returns how many were sent, and how many of them got a 429.
	Requests() (sent, refused int)
	Close()
}

// Keep takes a page of a list.
type Keep func(page []ledger.Record, reached ledger.List) error

// Finder reads one payment, which not every provider allows.
type Finder interface {
	// Payment returns nil where the provider has no such id.
	Payment(ctx context.Context, id string) (*ledger.Record, error)
}
