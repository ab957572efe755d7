package jobs

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/books"
	"tieout/ledger/match"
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
