package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// paceCollector lets the heap grow by about 64 MB between collections, or by an
// eighth if that is more. So a search never collects, and an import's large
// buffers are not doubled. A fixed memory limit would thrash on a large input.
func paceCollector() {
	const headroom, smallestHeap = 64 << 20, 4 << 20
	if os.Getenv("GOGC") != "" {
		return
	}
	var pace func(live uint64)
	pace = func(live uint64) {
		debug.SetGCPercent(int(max(12, 100*headroom/max(live, smallestHeap))))
		// The cleanup of an unreachable object runs after the next collection.
		runtime.AddCleanup(new([64]byte), func(struct{}) {
			var stats runtime.MemStats // runtime/metrics would add 0.1 ms to every start
			runtime.ReadMemStats(&stats)
			pace(stats.HeapAlloc)
		}, struct{}{})
	}
	pace(0)
}
