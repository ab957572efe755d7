package jobs

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/books"
	"tieout/ledger/match"
	"tieout/ledger/store"
)

// ReadBalances reads and keeps what every wallet holds now. With an error, it has kept what it could read.
func ReadBalances(ctx context.Context, c *config.Config, options Options) ([]ledger.Reading, error) {
	all, err := connect(c)
	if err != nil {
		return nil, err
	}
	defer all.close()
	s, err := openStore(ctx, c)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if err := claim(ctx, c, s); err != nil {
		return nil, err
	}
	readings, problems, err := all.readBalances(ctx, s, options, func(ledger.Name) bool { return true })
	if err == nil && len(problems) > 0 {
		err = errors.New(strings.Join(problems, " "))
	}
	return readings, err
}

// readBalances reads and keeps the wallets of the customers that are wanted.
func (all accounts) readBalances(ctx context.Context, s *store.Store, options Options, wanted func(ledger.Name) bool) (readings []ledger.Reading, problems []string, err error) {
	options.progress(Progress{Stage: "Reading the wallets"})
	for _, a := range all {
		if a.lumx == nil {
			continue
		}
		customers, listErr := a.Customers(ctx)
		read, failures := make([]ledger.Reading, len(customers)), make([]error, len(customers))
		var group errgroup.Group
		group.SetLimit(a.settings.Concurrency)
		for i, customer := range customers {
			if wanted(customer.ID) {
				group.Go(func() error {
					read[i].Balances, failures[i] = a.lumx.Balances(ctx, customer.ID)
					read[i].Customer, read[i].At = customer.ID, options.now()
					return a.fatal(ctx, failures[i])
				})
			}
		}
		if err := cmp.Or(group.Wait(), a.fatal(ctx, listErr)); err != nil {
			return nil, nil, err
		}
		if failure := cmp.Or(listErr, cmp.Or(failures...)); failure != nil {
			problems = append(problems, fmt.Sprintf("%s: Some wallets could not be read (%v).", a.name, failure))
		}
		for i, reading := range read {
			if reading.Balances != nil && failures[i] == nil {
				readings = append(readings, reading)
			}
		}
	}
	return readings, problems, s.AddReadings(ctx, readings)
}

// Imported is what came of a file of outside movements.
type Imported struct {
	Movements int           `json:"movements"`
	Fresh     int           `json:"new"` // or changed
	Strangers []ledger.Name `json:"unknown_customers,omitempty"`
}

// ImportOutside keeps movements that were made straight on the blockchain. One is known by
// its customer, hash and currency.
func (r *Results) ImportOutside(ctx context.Context, path, by string, options Options) (*Imported, error) {
	movements, err := books.ReadOutside(ctx, path, r.config.TableFormat())
	if err != nil {
		return nil, err
	}
	strangers, err := r.strangers(ctx, movements)
	if err != nil {
		return nil, err
	}
	release, err := r.store.LockTrail(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	stored, err := r.store.Outside(ctx)
	if err != nil {
		return nil, err
	}
	known := map[string]ledger.Outside{}
	for _, o := range stored {
		known[o.ID] = o
	}
	var decided store.Decided
	for _, o := range movements {
		text, _ := json.Marshal(o) // every field can be written
		if earlier, _ := json.Marshal(known[o.ID]); !bytes.Equal(text, earlier) {
			decided.Decisions = append(decided.Decisions, ledger.Decision{At: options.now(), By: by, Act: ledger.AddOutside, On: o.ID, Value: string(text)})
		}
	}
	return &Imported{len(movements), len(decided.Decisions), strangers}, r.store.Record(ctx, decided)
}

// strangers returns the movements' customers that have no reading and no payment in the store.
// A store that knows of no customer cannot tell.
func (r *Results) strangers(ctx context.Context, movements []ledger.Outside) (strangers []ledger.Name, err error) {
	readings, readingsErr := r.store.Readings(ctx, 0)
	registers, err := storedRegisters(ctx, r.config, r.store)
	seen := map[ledger.Name]bool{}
	for customer := range readings {
		seen[customer] = true
	}
	for _, register := range registers {
		if len(register.Payments) > 0 {
			seen[register.Provider] = true // its own wallet, where it shows no others
		}
		for _, p := range register.Payments {
			seen[p.Customer], seen[p.To] = true, true
		}
	}
	for _, o := range movements {
		if len(seen) > 0 && !seen[o.Customer] && !o.Amount.IsZero() {
			seen[o.Customer], strangers = true, append(strangers, o.Customer)
		}
	}
	return strangers, cmp.Or(readingsErr, err)
}

// setAside finds the outside movements among the ledger's lines, so that they are not taken
// for the lines of a row that is gone.
func (j *job) setAside(ctx context.Context, c *comparison) error {
	if c.books.Ledger == nil {
		return nil
	}
	outside, err := j.store.Outside(ctx)
	if err == nil {
		match.SetAside(&c.books.Books, outside, c.delivered, j.rules)
	}
	return err
}
