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
		customers, listErr := a.Customers(ctx)
		read, failures := make([]ledger.Reading, len(customers)), make([]error, len(customers))
		var group errgroup.Group
		group.SetLimit(a.settings.Concurrency)
		for i, customer := range customers {
			if wanted(customer.ID) {
				group.Go(func() error {
					read[i].Balances, failures[i] = a.Balances(ctx, customer.ID)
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

// ImportOutside keeps movements that were made straight on the blockchain, and returns them
// with how many are new or changed. One is known by its customer, hash and currency.
func (r *Results) ImportOutside(ctx context.Context, path, by string, options Options) (movements []ledger.Outside, fresh int, err error) {
	if movements, err = books.ReadOutside(ctx, path, r.config.TableFormat()); err != nil {
		return nil, 0, err
	}
	release, err := r.store.LockTrail(ctx)
	if err != nil {
		return nil, 0, err
	}
	defer release()
	stored, err := r.store.Outside(ctx)
	if err != nil {
		return nil, 0, err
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
	return movements, len(decided.Decisions), r.store.Record(ctx, decided)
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
