// Package jobs is the order of steps in each thing that tieout does: it reads through
// provider and ledger/books, decides through ledger/match, keeps through ledger/store,
// and tells through reports. It holds no rules of money.
package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"

	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/store"
	"tieout/provider/lumx"
	"tieout/provider/rest"
	"tieout/provider/sim"
)

// account is a connection to one provider.
type account struct {
	*lumx.Client
	name     ledger.Name
	settings *config.Provider
	stop     func() // the simulator, if it is one
}

type accounts []*account

func connect(c *config.Config) (accounts, error) {
	var all accounts
	for i := range c.Providers {
		a := &account{name: ledger.NameOf(c.Providers[i].Name), settings: &c.Providers[i], stop: func() {}}
		options, err := c.Options(a.settings)
		if err == nil && a.settings.Kind == config.Simulated {
			options.BaseURL, a.stop, err = simulate(c.Path(a.settings.File))
		}
		if err != nil {
			all.close()
			return nil, err
		}
		a.Client = lumx.New(options, a.settings.ReferenceKey)
		all = append(all, a)
	}
	return all, nil
}

func (all accounts) close() {
	for _, a := range all {
		a.Close()
		a.stop()
	}
}

// simulate serves the account in a file on loopback.
func simulate(path string) (url string, stop func(), err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", nil, err
	}
	var held sim.Account
	if err := json.Unmarshal(content, &held); err != nil {
		return "", nil, fmt.Errorf("%s: %w", path, err)
	}
	handler, err := sim.NewServer(held)
	if err != nil {
		return "", nil, fmt.Errorf("%s: %w", path, err)
	}
	server := httptest.NewServer(handler)
	return server.URL, server.Close, nil
}

// fatal returns the error that ends a run, if err is one: a refused key, or being told to
// stop. Any other failure to read only makes the run incomplete.
func (a *account) fatal(ctx context.Context, err error) error {
	if errors.Is(err, rest.ErrKeyRefused) {
		return fmt.Errorf("%s: %w.\nCheck %s, and that the key is for %s", a.name, err, a.settings.KeyName(), a.settings.BaseURL)
	}
	return context.Cause(ctx)
}

func openStore(ctx context.Context, c *config.Config) (*store.Store, error) {
	location, err := c.StoreLocation()
	if err != nil {
		return nil, err
	}
	return store.Open(ctx, location)
}

// claim refuses a store that holds another environment's records.
func claim(ctx context.Context, c *config.Config, s *store.Store) error {
	err := s.Claim(ctx, string(c.Providers[0].Environment))
	if errors.Is(err, store.ErrMixed) {
		return config.Errorf("%w", err)
	}
	return err
}
