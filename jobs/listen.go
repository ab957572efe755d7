package jobs

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"sync"

	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/store"
	"tieout/provider/lumx"
	"tieout/provider/webhook"
)

// Listen receives the providers' events until it is told to stop, and reads the payments
// that they name. ready is told the address once events can come.
func Listen(ctx context.Context, c *config.Config, address string, options Options, ready func(net.Addr, []string) error) error {
	secrets, err := c.WebhookSecrets()
	if err != nil {
		return err
	}
	// Each has the store to itself, so that no trouble in reading holds up an answer.
	var stores [2]*store.Store
	for i := range stores {
		if stores[i], err = openStore(ctx, c); err != nil {
			return err
		}
		defer stores[i].Close()
	}
	if err := claim(ctx, c, stores[0]); err != nil {
		return err
	}
	f := &follower{Options: options, config: c, store: stores[1]}
	defer func() { f.accounts.close() }()
	for i, p := range c.Providers {
		if secrets[p.Name] == nil {
			continue
		}
		a, err := connectTo(c, &c.Providers[i])
		if err != nil {
			return err
		}
		f.accounts = append(f.accounts, a)
	}

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("%w. Name another address with --addr", err)
	}
	if err := ready(listener.Addr(), slices.Sorted(maps.Keys(secrets))); err != nil {
		return errors.Join(err, listener.Close())
	}
	writer := &eventWriter{Options: options, store: stores[0], arrivals: make(chan arrival)}
	var workers sync.WaitGroup
	defer workers.Wait()
	working, stop := context.WithCancel(context.WithoutCancel(ctx)) // until the last request is answered
	defer stop()
	workers.Go(func() { writer.write(working) })
	workers.Go(func() { f.follow(working) })
	return (&webhook.Receiver{Secrets: secrets, Keep: writer.keep, Log: options.log()}).Serve(ctx, listener)
}

// eventWriter stores events. All that arrive during one commit share the next.
type eventWriter struct {
	Options
	store    *store.Store
	arrivals chan arrival
}

type arrival struct {
	event  ledger.Event
	stored chan error
}

// keep returns nil only once an event is committed.
func (b *eventWriter) keep(ctx context.Context, provider ledger.Name, id string, body []byte) error {
	a := arrival{lumx.ReadEvent(body), make(chan error, 1)}
	a.event.Provider, a.event.ID, a.event.Received = provider, id, b.now()
	for arrivals := b.arrivals; ; arrivals = nil {
		select {
		case arrivals <- a:
		case err := <-a.stored:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (b *eventWriter) write(ctx context.Context) {
	for {
		var batch []arrival
		select {
		case a := <-b.arrivals:
			batch = append(batch, a)
		case <-ctx.Done():
			return
		}
		for waiting := true; waiting; { // no more can wait than there are connections
			select {
			case a := <-b.arrivals:
				batch = append(batch, a)
			default:
				waiting = false
			}
		}
		events := make([]ledger.Event, len(batch))
		for i, a := range batch {
			events[i] = a.event
		}
		err := b.store.AddEvents(ctx, events)
		for _, a := range batch {
			a.stored <- err
		}
	}
}
