package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/gofrs/flock"
)

// A lock is a file lock or an advisory lock, never a transaction: other commands write
// during a run, and a process that dies leaves nothing behind.
type lockName string

const (
	runLock       lockName = "run"
	versionsLock  lockName = "versions"
	migrationLock lockName = "migration"
	evidenceLock  lockName = "evidence"
	scheduleLock  lockName = "schedule"
	trailLock     lockName = "trail"
)

// ErrBusy is a lock that another process holds.
var ErrBusy = errors.New("another run is using this store. Wait for it to finish")

// LockRun takes the store's one run lock. Unless it may wait, it returns ErrBusy.
func (s *Store) LockRun(ctx context.Context, wait bool) (release func(), err error) {
	releaseRun, err := s.lock(ctx, runLock, wait)
	if err != nil {
		return nil, err
	}
	releaseVersions, err := s.lock(ctx, versionsLock, true) // whoever has it without the run lock has it for a moment
	if err != nil {
		releaseRun()
		return nil, err
	}
	return func() { releaseVersions(); releaseRun() }, nil
}

// LockSchedule takes the lock under which a host does what is due, or returns ErrBusy.
func (s *Store) LockSchedule(ctx context.Context) (release func(), err error) {
	return s.lock(ctx, scheduleLock, false)
}

func (s *Store) lock(ctx context.Context, name lockName, wait bool) (release func(), err error) {
	for {
		if release, err = s.tryLock(ctx, name); !wait || !errors.Is(err, ErrBusy) {
			return release, err
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (s *Store) tryLock(ctx context.Context, name lockName) (release func(), err error) {
	var held bool
	if s.file != "" {
		lock := flock.New(s.file + "-" + string(name) + ".lock")
		held, err = lock.TryLock()
		release = func() { _ = lock.Close() } // the lock goes with the process in any case
	} else {
		conn, connErr := s.db.Connx(ctx)
		if connErr != nil {
			return nil, connErr
		}
		const key = `(hashtext('tieout ' || $1), hashtext(coalesce(current_schema(), '')))`
		err = conn.GetContext(ctx, &held, `SELECT pg_try_advisory_lock`+key, name)
		s.locks.Store(name, conn)
		release = func() {
			if s.locks.CompareAndDelete(name, conn); held {
				_, _ = conn.ExecContext(context.WithoutCancel(ctx), `SELECT pg_advisory_unlock`+key, name)
			}
			_ = conn.Close()
		}
	}
	if err == nil && !held {
		err = ErrBusy
	}
	if err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// stillLocked checks that the connections that hold this process's locks are alive. When
// PostgreSQL restarts it forgets them, and the pool would carry on as if nothing had happened.
func (s *Store) stillLocked(ctx context.Context) (err error) {
	for name, conn := range s.locks.Range {
		if conn.(*sqlx.Conn).PingContext(ctx) != nil {
			return cmp.Or(ctx.Err(), fmt.Errorf("the connection that held the %s lock was lost, as when PostgreSQL restarts. Try again", name))
		}
	}
	return nil
}
