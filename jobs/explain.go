package jobs

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"tieout/ledger"
	"tieout/ledger/store"
	"tieout/provider/lumx"
)

// Version is one stored version of a payment.
type Version = store.Version

// Story is all that is known about one payment, or about a books row that has none.
type Story struct {
	ledger.About
	Versions    []*Version      // oldest first
	Events      []*ledger.Event // on it, and the holds on its customer
	Booking     store.Booking
	Payout      *ledger.Payout // nil unless it is one that was sent
	Claims      []ledger.Claim
	Findings    []*ledger.Finding
	Corrections []*ledger.Correction
	Decisions   []*ledger.Decision
}

// Latest returns the current version, or nil where there is no payment.
func (s *Story) Latest() *Version {
	if len(s.Versions) == 0 {
		return nil
	}
	return s.Versions[len(s.Versions)-1]
}

// Explain returns the story of each payment that a key names: a reference, the provider's
// or the books' id, or the id of a finding or a correction.
func (r *Results) Explain(ctx context.Context, key string) ([]*Story, error) {
	t := telling{Results: r, asked: map[string]bool{"": true}}
	key = ledger.Key(key)
	err := t.ask(ctx, key)
	if err == nil && len(t.stories) == 0 && key != "" {
		var ids []string
		ids, err = r.store.PaymentsOfRow(ctx, key)
		for _, id := range ids {
			err = cmp.Or(err, t.ask(ctx, id))
		}
	}
	for i := 0; i < len(t.stories) && err == nil; i++ { // asking may add stories
		s := t.stories[i]
		err = cmp.Or(t.ask(ctx, cmp.Or(s.ProviderID, s.Reference, s.BooksID)), t.conclude(ctx, s), t.decisions(ctx, s))
	}
	if err == nil && len(t.stories) == 0 {
		err = fmt.Errorf("nothing in the store has the reference or id %q. Letter case counts, except in a UUID", key)
	}
	return t.stories, err
}

// telling gathers stories.
type telling struct {
	*Results
	asked   map[string]bool
	stories []*Story
}

func (t *telling) story(about ledger.About) *Story {
	i := slices.IndexFunc(t.stories, func(s *Story) bool {
		return s.Provider == about.Provider && s.ProviderID == about.ProviderID && (about.ProviderID != "" || s.BooksID == about.BooksID)
	})
	if i < 0 {
		i, t.stories = len(t.stories), append(t.stories, &Story{About: about})
	}
	return t.stories[i]
}

// ask adds whatever the store has under a key. Versions are taken only when asked for by
// the payment's id, since an early one may lack the reference.
func (t *telling) ask(ctx context.Context, key string) error {
	if t.asked[key] {
		return nil
	}
	t.asked[key] = true
	versions, err := t.store.Versions(ctx, key)
	if err != nil {
		return err
	}
	for _, v := range versions {
		s := t.story(ledger.About{Provider: v.Provider.String(), ProviderID: v.ID})
		if v.ID == key {
			s.Versions, s.Reference, s.Customer = append(s.Versions, v), v.Reference, v.Customer.String()
		}
	}
	events, err := t.store.EventsOn(ctx, key)
	if err != nil {
		return err
	}
	for _, e := range events {
		s := t.story(ledger.About{Provider: e.Provider.String(), ProviderID: e.Payment})
		s.Events = append(s.Events, e)
	}
	findings, err := t.store.FindingsAbout(ctx, key)
	if err != nil {
		return err
	}
	for _, f := range findings {
		if s := t.story(f.About); !slices.ContainsFunc(s.Findings, func(g *ledger.Finding) bool { return g.ID == f.ID && g.FirstSeen == f.FirstSeen }) {
			s.Findings = append(s.Findings, f)
		}
	}
	corrections, err := t.store.CorrectionsAbout(ctx, key)
	for _, c := range corrections {
		if s := t.story(c.About); !slices.ContainsFunc(s.Corrections, func(d *ledger.Correction) bool { return d.ID == c.ID }) {
			s.Corrections = append(s.Corrections, c)
		}
	}
	return err
}

// conclude adds what the evidence and the last run say about a story's payment.
func (r *Results) conclude(ctx context.Context, s *Story) (err error) {
	p := s.Latest()
	if p == nil {
		return nil
	}
	if s.Booking, err = r.store.Booking(ctx, p.Provider, p.Place); err != nil {
		return err
	}
	for _, kind := range []string{lumx.CustomerHeld, lumx.AccountHeld} {
		holds, err := r.store.CustomerEvents(ctx, p.Provider, kind)
		if err != nil {
			return err
		}
		s.Events = append(s.Events, slices.DeleteFunc(holds, func(e *ledger.Event) bool {
			return e.Customer != s.Customer || p.State != ledger.Pending && (e.Received < p.Created || e.Received > p.Updated)
		})...)
	}
	s.Subject, s.BooksID = ledger.PaymentSubject(p.Provider, p.ID), cmp.Or(s.Booking.BooksID, s.BooksID)
	if p.Type == ledger.OffRamp && (p.State == ledger.Sent || p.Undone()) {
		s.Claims, err = r.store.Claims(ctx, s.Subject)
		s.Payout = p.Payout(s.About, r.rails.Credit(&p.Payment, s.Claims, r.Last.Finished))
	}
	return err
}

// decisions adds what people have decided about a story's findings and corrections.
func (r *Results) decisions(ctx context.Context, s *Story) (err error) {
	ids := []string{string(ledger.RowSubject(ledger.NameOf(s.Provider), s.BooksID))}
	for _, f := range s.Findings {
		ids = append(ids, string(f.ID))
	}
	for _, c := range s.Corrections {
		ids = append(ids, string(c.ID))
	}
	s.Decisions, err = r.store.TrailOn(ctx, ids)
	work := ledger.NewWork(s.Decisions)
	for _, f := range s.Findings {
		work.Attach(f, r.Last.Finished.Day(r.config.Timezone.Location))
	}
	return err
}
