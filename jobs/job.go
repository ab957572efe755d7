package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/books"
	"tieout/ledger/match"
	"tieout/ledger/posting"
	"tieout/ledger/store"
)

// Options vary a run.
type Options struct {
	AcceptSmallerBooks bool
	Progress           func(Progress)   // may be nil
	Log                *slog.Logger     // may be nil
	Clock              func() time.Time // nil for the real one
}

// Progress is how far a stage has got. Total is 0 where that cannot be known.
type Progress struct {
	Stage       string
	Done, Total int
}

// job is one reading of both sides, under the run lock.
type job struct {
	Options
	config   *config.Config
	rules    *match.Rules
	source   books.Source
	accounts accounts
	store    *store.Store
	release  func()
	began    ledger.Instant
	versions map[ledger.Month]int // how often each month was locked
	locked   []ledger.Month
	closing  bool
	earlier  []ledger.Run

	sweeps           []*sweep
	registers        []*ledger.Register
	evidence         ledger.Evidence
	hasEntries       bool
	evidenceProblems []string
}

func (o Options) now() ledger.Instant {
	if o.Clock == nil {
		return ledger.At(time.Now())
	}
	return ledger.At(o.Clock())
}

func (o Options) log() *slog.Logger { return cmp.Or(o.Log, slog.New(slog.DiscardHandler)) }

var progressing sync.Mutex // providers are swept at once

func (o Options) progress(p Progress) {
	if o.Progress != nil {
		progressing.Lock()
		defer progressing.Unlock()
		o.Progress(p)
	}
}

// begin connects to everything and takes the run lock. The job must be ended.
func begin(ctx context.Context, c *config.Config, options Options, wait bool) (_ *job, err error) {
	j := &job{Options: options, config: c, rules: c.Rules(), release: func() {}}
	if j.source, err = c.BooksSource(); err != nil {
		return nil, err
	}
	if j.accounts, err = connect(c); err != nil {
		return nil, err
	}
	if j.store, err = openStore(ctx, c); err != nil {
		j.accounts.close()
		return nil, err
	}
	release, err := j.store.LockRun(ctx, wait)
	if err == nil {
		j.release, j.began = release, j.now()
		err = claim(ctx, c, j.store)
	}
	if err == nil {
		j.earlier, err = j.store.Runs(ctx)
	}
	if err == nil {
		j.versions, j.locked, err = j.store.Locks(ctx)
	}
	if len(j.locked) > 0 {
		j.rules.ClosedThrough = max(j.rules.ClosedThrough, slices.Max(j.locked).Last())
	}
	if err != nil {
		j.end()
		return nil, err
	}
	return j, nil
}

func (j *job) end() {
	j.release()
	j.accounts.close()
	_ = j.store.Close() // all that was written is committed
}

// read reads each provider in some way, then the evidence, and compares the books. Those
// come last, so that they have had every chance to hear of what the provider showed.
func (j *job) read(ctx context.Context, way func(context.Context, *account) (*sweep, error)) (*comparison, error) {
	if err := books.Try(ctx, j.source); err != nil {
		return nil, err
	}
	j.sweeps = make([]*sweep, len(j.accounts))
	group, groupCtx := errgroup.WithContext(ctx)
	for i, a := range j.accounts {
		group.Go(func() (err error) {
			j.sweeps[i], err = way(groupCtx, a)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, s := range j.sweeps {
		s.complete, j.registers = s.coverage.Complete(), append(j.registers, s.saved.Register)
	}
	imports, problems, err := j.readFolder(ctx)
	if j.evidenceProblems = problems; err == nil {
		err = j.joinEvidence(ctx, imports)
	}
	if err != nil {
		return nil, err
	}
	return j.compare(ctx)
}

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
