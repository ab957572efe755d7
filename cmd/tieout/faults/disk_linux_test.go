package faults

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"testing"

	"tieout/internal/pgtest"
)

const diskBytes = 8 << 20

// disk is a small file system of its own under one of a world's folders.
type disk struct {
	w      *world
	filler string
}

func (w *world) mount(folder string) disk {
	if err := syscall.Mount("tmpfs", w.path(folder), "tmpfs", 0, fmt.Sprint("size=", diskBytes)); err != nil {
		w.Skipf("mounting is not permitted (%v); TestAFileSizeLimit stands in", err)
	}
	w.Cleanup(func() { w.must(syscall.Unmount(w.path(folder), syscall.MNT_DETACH)) })
	return disk{w, w.path(folder + "/filler")}
}

// fill takes all the room but so many bytes.
func (d disk) fill(but int64) {
	if err := os.WriteFile(d.filler, make([]byte, diskBytes+1), 0o600); !errors.Is(err, syscall.ENOSPC) {
		d.w.Fatalf("the disk did not fill: %v", err)
	}
	info, err := os.Stat(d.filler)
	d.w.must(err)
	d.w.must(os.Truncate(d.filler, info.Size()-but))
}

func (d disk) free() { d.w.must(os.Remove(d.filler)) }

func TestTheStoresDiskFills(t *testing.T) {
	t.Parallel()
	for name, room := range map[string]int64{"before the store is made": 0, "as the store is made": 128 << 10} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, sqlite)
			disk := w.mount("store")
			disk.fill(room)
			w.start("run").exits(exitFailed, "the store", "disk is full")
			disk.free()
			w.noReports()
			w.recovers()
		})
	}
	t.Run("during a sweep", func(t *testing.T) {
		w := newWorld(t, sqlite)
		disk, sweep, run := w.mount("store"), w.holdSweep(), w.start("run")
		run.until(sweep.reached)
		run.until(w.sweepSaved)
		disk.fill(0)
		sweep.open()
		run.exits(exitFailed, "the store", "disk is full")
		disk.free()
		w.noReports()
		w.recovers()
	})
	t.Run("during a posting", func(t *testing.T) {
		w := newWorld(t, sqlite)
		disk, ledger := w.mount("store"), w.endpoint(true)
		post := w.holdPosting(ledger)
		disk.fill(0)
		ledger.open()
		post.exits(exitFailed, "the store", "disk is full")
		disk.free()
		w.postingRecovers(ledger)
	})
}

func TestTheReportsDiskFills(t *testing.T) {
	t.Parallel()
	onBothStores(t, "with room for part of a workbook", func(w *world) {
		disk := w.mount("reports")
		disk.fill(4096)
		w.start("run").exits(exitFailed, "writing the workbook", "no space left")
		disk.free()
		w.noReports()
		w.recovers()
	})
}

// A limit on the size of files refuses writes as a full disk does, and needs no privilege.
// It is given in blocks of 512 bytes.
func TestAFileSizeLimit(t *testing.T) {
	t.Parallel()
	t.Run("store", func(t *testing.T) {
		w := newWorld(t, sqlite)
		w.startUnder("-f 256", "run").exits(exitFailed, "the store", "disk")
		w.noReports()
		w.recovers()
	})
	t.Run("reports", func(t *testing.T) {
		store, _ := pgtest.New(t) // out of the limit's reach
		w := newWorld(t, store)
		w.startUnder("-f 8", "run").exits(exitFailed, "writing the workbook", "file too large")
		w.noReports()
		w.recovers()
	})
}
