// Package posting delivers corrections to the company's ledger, each at most once however
// often it is sent. It is the only package that writes outside tieout's own store.
package posting

import (
	"context"
	"errors"

	"tieout/ledger"
)

// Ledger is where corrections are posted.
type Ledger interface {
	// Name stands for the place, without any secret in its address.
	Name() string
	// AtOnce is how many corrections may be marked as sent before the first of them goes.
	AtOnce() int
	// Post delivers a correction for the first time.
	Post(context.Context, *ledger.Correction) error
	// Settle finds out what became of a correction that was sent and never confirmed.
	// It returns nil if the ledger now has it.
	Settle(ctx context.Context, c *ledger.Correction, now ledger.Instant) error
	Close() error
}

// What an error may say about a correction. With neither, it may have arrived, and it is
// safe to ask again.
var (
	ErrAbsent  = errors.New("it is not in the ledger")
	ErrUnknown = errors.New("a person must find out whether it is in the ledger")
)
