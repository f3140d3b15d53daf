// Package heap fits Go's heap and collector, and the pages that hold the program, to the command that the process runs.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	_ "ctx/cmd/ctx/internal/heap/early" // which must run before other packages start
)

// Tune spends memory on speed, but less in a server, which holds it all day.
func Tune(args []string) {
	if isWeb(args) || isServer(args) || isImport(args) {
		go cacheProgramOnHugePages()
	}
	switch {
	case os.Getenv("GOGC") != "": // the user has chosen
	case isWeb(args): // it keeps next to nothing between requests
		paceCollector(12 << 20)
	case isServer(args):
		paceCollector(32 << 20)
	case len(args) > 0 && (args[0] == "grep" || args[0] == "stats"): // they read much and keep little, so memory is best used again soon
		paceCollector(16 << 20)
		startOnHugePages()
	default:
		paceCollector(56 << 20)
		startOnHugePages()
		if isImport(args) { // others would not fill them
			debug.SetGCPercent(400) // the first collection comes at 16 MB, which only a large import reaches
			afterCollection(growOnHugePages)
		}
	}
}

func isImport(args []string) bool {
	return slices.Contains(args, "setup") || slices.Contains(args, "import")
}

// isWeb also knows the command after flags such as --data-root.
func isWeb(args []string) bool {
	at := slices.Index(args, "web")
	return at == 0 || at > 0 && strings.HasPrefix(args[0], "-")
}

// isServer reads the arguments itself, because parsing them already uses the heap.
func isServer(args []string) bool {
	for i := 1; i < len(args); i++ {
		if args[i-1] == "daemon" && args[i] == "run" || args[i-1] == "mcp" && args[i] == "serve" {
			return true
		}
	}
	return false
}

// paceCollector lets the heap grow by about headroom between collections, or by an
// eighth if that is more. So a search never collects, and an import's large
// buffers are not doubled. A fixed memory limit would thrash on a large input.
func paceCollector(headroom uint64) {
	const smallestHeap = 4 << 20
	var pace func(live uint64)
	pace = func(live uint64) {
		debug.SetGCPercent(int(max(12, 100*headroom/max(live, smallestHeap))))
		afterCollection(func() {
			var stats runtime.MemStats // runtime/metrics would add 0.1 ms to every start
			runtime.ReadMemStats(&stats)
			pace(stats.HeapAlloc)
		})
	}
	pace(0)
}

// afterCollection runs f after the next one, as the cleanup of an unreachable object.
func afterCollection(f func()) {
	runtime.AddCleanup(new([64]byte), func(f func()) { f() }, f)
}
