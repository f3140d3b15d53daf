package heap

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// cacheProgramOnHugePages asks Linux to hold this program's file in huge pages, for every
// process that runs it from now on. The linker, `cp` and a restart leave it in small ones, and then a
// search spends a quarter of its time on mapping its own code.
//
// It takes some 15 ms the first time and 0.2 ms after that, so it is left to commands that run long.
// It is only advice: older kernels refuse it, and so does one that is short of memory.
func cacheProgramOnHugePages() {
	program, err := os.Open("/proc/self/exe")
	if err != nil {
		return
	}
	defer program.Close()
	info, err := program.Stat()
	if err != nil {
		return
	}
	mapped, err := unix.Mmap(int(program.Fd()), 0, int(info.Size()), unix.PROT_READ|unix.PROT_EXEC, unix.MAP_PRIVATE)
	if err != nil {
		return
	}
	defer func() { _ = unix.Munmap(mapped) }() // fails only for an address that is not mapped
	for page := range slices.Chunk(mapped, hugePage) {
		if unix.Madvise(page, unix.MADV_COLLAPSE) != nil {
			return
		}
		_ = unix.Madvise(page, unix.MADV_DONTNEED) // it stays in the cache, and out of this process
	}
}
