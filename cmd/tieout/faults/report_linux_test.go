package faults

import (
	"os"
	"syscall"
	"testing"
)

// The events of F_NOTIFY, from fcntl.h.
const (
	fileWritten = 0x02
	fileCreated = 0x04
	fileRenamed = 0x10
)

// killOn has the kernel send SIGKILL when something happens in a folder. A workbook is
// written too quickly for a watcher to be sure of catching it; this signal is there before
// the system call returns.
func (p *process) killOn(event int, folder string) {
	dir, err := os.Open(p.w.path(folder))
	p.w.must(err)
	p.w.Cleanup(func() { _ = dir.Close() }) // it was only watched
	for _, call := range [][2]int{{syscall.F_SETOWN, p.command.Process.Pid}, {syscall.F_SETSIG, int(syscall.SIGKILL)}, {syscall.F_NOTIFY, event}} {
		if _, _, errno := syscall.Syscall(syscall.SYS_FCNTL, dir.Fd(), uintptr(call[0]), uintptr(call[1])); errno != 0 {
			p.w.Skipf("this kernel has no F_NOTIFY: %v", errno)
		}
	}
}

func TestKilledWhileWritingTheReport(t *testing.T) {
	t.Parallel()
	for name, event := range map[string]int{"created": fileCreated, "written": fileWritten, "renamed": fileRenamed} {
		onBothStores(t, name, func(w *world) {
			sweep, run := w.holdSweep(), w.start("run")
			run.killOn(event, "reports")
			sweep.open()
			run.killed()
			if names := w.reports(); len(names) != 1 {
				w.Errorf("the kill left %v", names)
			}
			w.recovers()
		})
	}
}
