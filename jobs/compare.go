package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"tieout/ledger"
	"tieout/ledger/books"
	"tieout/ledger/match"
	"tieout/ledger/posting"
)

// comparison is the books at one moment, matched against each provider in the job's order.
type comparison struct {
	now       ledger.Instant
	books     *books.Snapshot
	short     string // why the books look cut short, if they do
	elsewhere int    // rows that name no configured provider
	delivered []*ledger.Correction
	results   []match.Result
	showings  map[ledger.CorrectionID]ledger.Showing
}

// compare reads the books and matches them.
func (j *job) compare(ctx context.Context) (*comparison, error) {
	j.progress(Progress{Stage: "Reading the books"})
	c := &comparison{now: j.now(), showings: map[ledger.CorrectionID]ledger.Showing{}}
	var work ledger.Work
	var stored errgroup.Group
	stored.Go(func() (err error) {
		work, err = j.store.Work(ctx)
		return errors.Join(err, j.loadDelivered(ctx, c), j.store.IndexVersions(ctx))
	})
	var err error
	c.books, err = books.Read(ctx, j.source, j.registers...)
	if err = errors.Join(err, stored.Wait()); err != nil {
		return nil, err
	}
	if err := j.setAside(ctx, c); err != nil {
		return nil, err
	}

	var shares map[ledger.Name]ledger.Books
	shares, c.elsewhere = divide(c.books, j.accounts, j.registers, j.unseen)
	if c.short = shortBooks(c.books, j.earlier, j.AcceptSmallerBooks); c.elsewhere > 0 && c.elsewhere == len(c.books.Rows) {
		c.short = fmt.Sprintf("Every row in the books names another provider, such as %q. Set the provider's name in the configuration to the one that the books use.", c.books.Rows[0].Provider)
	}
	for _, s := range j.sweeps {
		s.rowless = c.short == "" && !j.AcceptSmallerBooks && len(shares[s.name].Rows) == 0 &&
			slices.ContainsFunc(s.saved.Register.Payments, func(p *ledger.Payment) bool { return p.MovesMoney() && p.Updated >= j.rules.Since })
		result, err := s.reconcile(ctx, match.Input{Books: shares[s.name], BooksShort: c.short != "" || s.rowless, Links: work.Links, Delivered: c.delivered, Now: c.now, Closing: j.closing})
		if err != nil {
			return nil, err
		}
		c.results = append(c.results, result)
		maps.Copy(c.showings, result.Showings)
	}
	return c, nil
}

// loadDelivered loads the corrections that have left tieout, with what is known about
// whether the books show them.
func (j *job) loadDelivered(ctx context.Context, c *comparison) error {
	delivered, deliveredErr := j.store.Corrections(ctx, append([]ledger.CorrectionStatus{ledger.Posted}, ledger.UnderWay...)...)
	rejected, err := j.store.Corrections(ctx, ledger.Rejected)
	denied := map[ledger.CorrectionID]bool{} // whoever rejects a reversal says that the books show what it reverses
	for _, r := range rejected {
		for _, id := range r.Basis.Reverses {
			denied[id] = true
		}
	}
	seen := map[ledger.Showing]bool{}
	for _, d := range delivered {
		if denied[d.ID] {
			d.Showing = ledger.Shown
		}
		seen[d.Showing] = true
	}
	// After an import, or a post that was cut off, a row that has moved may be the handler's
	// doing. It counts as the correction's only if these books have shown one before or, with
	// nothing to go by, if it went moments ago into a database that the books query may read.
	for _, d := range delivered {
		late := d.Status == ledger.Posted && d.Showing == "" && d.Sent < j.began
		likely := !seen[ledger.NotShown] && j.config.PostsIntoBooks() && strings.HasPrefix(d.Via, posting.DatabaseName) && c.now.Sub(d.Sent) < j.rules.Timing
		if late && !seen[ledger.Shown] && !likely {
			d.Showing, c.showings[d.ID] = ledger.Unseen, ledger.Unseen
		}
	}
	c.delivered = delivered
	return cmp.Or(deliveredErr, err)
}
