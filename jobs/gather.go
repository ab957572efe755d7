package jobs

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"
)

// A sweep commits this often, or after this many new versions, whichever is first.
const (
	commitEvery    = 500 * time.Millisecond
	commitVersions = 10_000
)

// recorder hands a change to the one goroutine that may touch the sweep's state.
type recorder func(change func()) error

// gather runs read on every item, several at once, and commits what they record as it
// goes, even when it is told to stop.
func gather[T any](ctx context.Context, s *sweep, stage string, items []T, read func(context.Context, T, recorder) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changes := make(chan func(), 2*s.settings.Concurrency)
	record := func(change func()) error {
		changes <- change
		return ctx.Err()
	}
	var readErr error
	done := 0
	go func() {
		defer close(changes)
		group, groupCtx := errgroup.WithContext(ctx)
		group.SetLimit(s.settings.Concurrency)
		for _, item := range items {
			if groupCtx.Err() == nil {
				group.Go(func() error { return cmp.Or(read(groupCtx, item, record), record(func() { done++ })) })
			}
		}
		readErr = cmp.Or(group.Wait(), context.Cause(ctx))
	}()

	var saveErr error
	commit := func() {
		if saveErr == nil {
			if saveErr = s.saved.Commit(context.WithoutCancel(ctx), s.now()); saveErr != nil {
				cancel()
			}
		}
	}
	ticker := time.NewTicker(commitEvery)
	defer ticker.Stop()
	for {
		select {
		case change, more := <-changes:
			if !more {
				commit()
				return cmp.Or(saveErr, readErr)
			}
			if change(); s.saved.Pending() >= commitVersions {
				commit()
				ticker.Reset(commitEvery)
			}
			s.progress(Progress{Stage: stage, Done: done, Total: len(items)})
		case <-ticker.C:
			commit()
		}
	}
}
