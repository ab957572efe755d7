package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// roomyHeap is as far as the heap may grow just to spare the collector work.
const roomyHeap = 1300 << 20

// restrainHeap keeps a large run from taking twice the memory that it needs, as Go's
// collector would let it. After each collection it sets the soft limit a little above
// what is in use, so a run of any size still has room. GOMEMLIMIT overrides it.
func restrainHeap() {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(max(roomyHeap, int64(live[0].Value.Uint64())/100*118))
	runtime.AddCleanup(new(*byte), func(struct{}) { restrainHeap() }, struct{}{})
}
