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
	"tieout/provider"
	"tieout/provider/lumx"
	"tieout/provider/mapped"
	"tieout/provider/rest"
	"tieout/provider/sim"
)

// account is a connection to one provider.
type account struct {
	provider.Reader
	finder   provider.Finder // nil where it only lists
	lumx     *lumx.Client    // nil unless it is Lumx
	export   *mapped.Export  // nil unless it is one
	name     ledger.Name
	settings *config.Provider
	alone    bool   // there is no other provider
	stop     func() // the simulator, if it is one
}

type accounts []*account

func connect(c *config.Config) (all accounts, err error) {
	for i := range c.Providers {
		a, err := connectTo(c, &c.Providers[i])
		if err != nil {
			all.close()
			return nil, err
		}
		all = append(all, a)
	}
	return all, nil
}

func connectTo(c *config.Config, p *config.Provider) (*account, error) {
	a := &account{name: ledger.NameOf(p.Name), settings: p, alone: len(c.Providers) == 1, stop: func() {}}
	options, err := c.Options(p)
	if err == nil && p.Kind == config.Simulated {
		options.BaseURL, a.stop, err = simulate(c.Path(p.File))
	}
	switch {
	case err != nil:
		return nil, err
	case p.Kind != config.Mapped:
		a.lumx = lumx.New(options, p.ReferenceKey)
		a.Reader, a.finder = a.lumx, a.lumx
	case p.File != "":
		a.export = c.ExportOf(p)
		a.Reader = a.export
	default:
		api := p.API(options)
		a.Reader, a.finder = api, api.Finder()
	}
	return a, nil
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

// fatal returns the error that ends a run, if err is one: being told to stop, or the only
// provider refusing its key. Any other failure to read only makes the run incomplete.
func (a *account) fatal(ctx context.Context, err error) error {
	if a.alone && errors.Is(err, rest.ErrKeyRefused) {
		return fmt.Errorf("%s: %w", a.name, err)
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
	err := s.Claim(ctx, c.Environment)
	if errors.Is(err, store.ErrMixed) {
		return config.Errorf("%w", err)
	}
	return err
}
