package jobs

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/match"
	"tieout/ledger/period"
	"tieout/reports"
)

// Closing says which month to close, and whether for good.
type Closing struct {
	Month ledger.Month
	By    string
	Lock  bool
}

// Closed is a month as a close left it.
type Closed struct {
	*period.Figures
	Workbook  string
	Problems  []string
	Obstacles []string // to locking it
}

// Close sweeps and matches as Run does, proves the month, and writes its pack. A month
// that is locked is not worked out again: its pack is written as it was sealed.
func Close(ctx context.Context, c *config.Config, closing Closing, options Options) (*Closed, error) {
	j, err := begin(ctx, c, options, false)
	if err != nil {
		return nil, err
	}
	defer j.end()
	k := &closer{job: j, Closing: closing}
	if slices.Contains(j.locked, k.Month) {
		return k.again(ctx)
	}
	if err := k.prepare(ctx); err != nil {
		return nil, err
	}
	if err := j.recorded(ctx, func(run ledger.Run) error { return k.run(ctx, run) }); err != nil {
		return nil, err
	}
	return k.write(ctx)
}

type closer struct {
	*job
	Closing
	in   period.Input
	pack reports.Close
}

// prepare reads all that needs no provider, so that a mistake shows before a long sweep.
func (k *closer) prepare(ctx context.Context) (err error) {
	in := &k.in
	*in = period.Input{Month: k.Month, Now: k.now(), Rules: k.rules, Terms: k.config.CloseTerms(), Sealing: k.Lock}
	if k.pack.Rates, err = k.config.ReadRates(ctx); err != nil {
		return err
	}
	if in.Opening, err = k.config.ReadOpening(ctx); err != nil {
		return err
	}
	switch {
	case in.Start() > in.Now:
		return config.Errorf("%s has not begun", k.Month)
	case k.Month < in.Opening.Month:
		return config.Errorf("%s is before the opening balances, which are those of %s", k.Month, in.Opening.Month)
	case k.Lock && len(k.locked) > 0 && slices.Max(k.locked) != k.Month-1:
		return fmt.Errorf("months are locked in order, and the last one locked is %s", slices.Max(k.locked))
	}
	if k.pack.Since = in.Start(); slices.Contains(k.locked, k.Month-1) {
		previous, err := k.sealed(ctx, k.Month-1)
		if err != nil {
			return err
		}
		in.Previous, in.Opening, k.pack.Since = previous.Figures, previous.Figures.Opening, previous.Figures.LockedAt
		if in.Sealed, err = k.store.Sealed(ctx, slices.DeleteFunc(slices.Clone(k.locked), func(m ledger.Month) bool { return m > k.Month }), k.versions); err != nil {
			return err
		}
	}
	if k.closing = true; k.source.Balances != nil {
		k.source.Month = k.Month
	}
	standing, findingsErr := k.store.Findings(ctx)
	in.Standing = slices.DeleteFunc(standing, func(f *ledger.Finding) bool { return f.Kind != ledger.BalanceDiffers })
	in.Outside, err = k.store.Outside(ctx)
	return cmp.Or(findingsErr, err)
}

func (k *closer) run(ctx context.Context, run ledger.Run) error {
	in := &k.in
	// The wallets come first, and the sweep is a whole one, so that it sees every payment that they show.
	kept, err := k.store.Readings(ctx, in.CutOff())
	if err != nil {
		return err
	}
	_, problems, err := k.accounts.readBalances(ctx, k.store, k.Options, func(customer ledger.Name) bool {
		return kept[customer].At.Sub(in.CutOff()).Abs() > in.Now.Sub(in.CutOff())
	})
	if err != nil {
		return err
	}
	c, err := k.read(ctx, func(ctx context.Context, a *account) (*sweep, error) { return k.sweep(ctx, a, 0) })
	if err != nil {
		return err
	}
	night := k.report(run, c)
	night.Problems = append(night.Problems, problems...)

	k.progress(Progress{Stage: "Proving the balances"})
	if err := k.gather(ctx, c); err != nil {
		return err
	}
	for _, s := range k.sweeps {
		if span, _ := s.coverage.Span(in.Start(), 0); s.coverage.Spans != nil && span.To < in.CutOff() && in.CutOff() < in.Now {
			night.Problems = append(night.Problems, fmt.Sprintf("%s: Its exports cover %s, and so not all of %s.", s.name, reports.Spans(s.coverage.Spans, k.rules.Zone), k.Month))
		}
	}
	k.pack.Pack, k.pack.Night, k.pack.Lines = period.Close(in), night, c.books.Ledger != nil
	if len(night.Problems) == 0 { // else a difference may only be what was not read
		c.results = append(c.results, match.Result{Findings: k.pack.Findings, Proves: k.Month})
	}
	in.Providers, in.Sealed, in.Ledger = nil, nil, nil
	return k.finish(ctx, night, c)
}

// gather adds to the input what the sweep and the books have brought.
func (k *closer) gather(ctx context.Context, c *comparison) (err error) {
	in := &k.in
	in.Now, in.Balances, in.Ledger = c.now, c.books.Balances, c.books.Ledger
	if in.Readings, err = k.store.Readings(ctx, in.CutOff()); err != nil {
		return err
	}
	var customers []ledger.Name
	for i, s := range k.sweeps {
		provider, straddles := period.Provider{Name: s.name, Result: &c.results[i], Customers: s.coverage.Lists, Pooled: s.lumx == nil}, in.Straddles()
		var ids []string
		for _, p := range s.saved.Register.Payments {
			if straddles(p) {
				ids = append(ids, p.ID)
			}
		}
		if provider.Earlier, err = k.store.Earlier(ctx, s.name, ids); err != nil {
			return err
		}
		if provider.Hashes, err = k.store.Hashes(ctx, s.name, in.Start(), in.CutOff()); err != nil {
			return err
		}
		in.Providers = append(in.Providers, provider)
		for _, list := range s.coverage.Lists {
			if list.Customer.ID != 0 && !provider.Pooled {
				customers = append(customers, list.Customer.ID)
			}
		}
		if provider.Pooled {
			customers = append(customers, s.name)
		}
		if held, err := k.config.ReadHeld(ctx, s.settings, k.Month); err != nil {
			return err
		} else if held != nil && in.CutOff() < in.Now {
			in.Readings[s.name] = ledger.Reading{Customer: s.name, At: in.CutOff(), Balances: held}
		}
	}
	for i, b := range in.Opening.Balances {
		if b.Customer == 0 && len(customers) != 1 {
			return config.Errorf("an opening balance in %s names no customer, and each wallet is proved by itself. Give close.opening a customer_id for each", b.Currency)
		} else if b.Customer == 0 {
			in.Opening.Balances[i].Customer = customers[0]
		}
	}
	return nil
}
