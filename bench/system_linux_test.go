package bench

import (
	"os"
	"runtime/debug"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// evict drops a file from the page cache, unless it is mapped.
func evict(b *testing.B, f *os.File) {
	noError(b, f.Sync())
	noError(b, unix.Fadvise(int(f.Fd()), 0, 0, unix.FADV_DONTNEED))
}

// resetPeak must come before a process whose peak matters, since a child's peak
// starts from its parent's.
func resetPeak(b *testing.B) {
	debug.FreeOSMemory()
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
		b.Logf("the peak may be this program's own: %v", err)
	}
}

// peakMB is a process's largest resident size, mapped pages included.
func peakMB(state *os.ProcessState) float64 {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
}
