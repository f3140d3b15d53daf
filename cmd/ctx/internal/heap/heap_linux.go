package heap

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Many systems give huge pages only on request, and the runtime makes none. Asking
// spares a search a quarter of its page faults and an import half, which makes each
// about 4% quicker. All that this file does is only advice to the system.

// heapStep is how much of its heap the runtime maps at once.
const heapStep, hugePage = 4 << 20, 2 << 20

// startOnHugePages readies the few megabytes that a short command needs.
func startOnHugePages() {
	// Just over one step has the runtime map two, and leaves one to use.
	next := uintptr(unsafe.Pointer(&mapHuge(heapStep + 1)[heapStep]))
	go func() { // clearing a huge page takes as long as parsing the arguments
		advise(next, 1, unix.MADV_POPULATE_WRITE)
		advise(next+hugePage, 1, unix.MADV_POPULATE_WRITE)
	}()
}

// growOnHugePages readies as much as a large import will add to the heap.
func growOnHugePages() {
	// In pieces, since one that begins in used memory is cleared whole.
	var spacers [25][]byte
	for i := range spacers {
		spacers[i] = mapHuge(2 * heapStep)
	}
	runtime.KeepAlive(&spacers)
	runtime.GC() // frees them for use
}

// mapHuge has the runtime map more heap, by allocating a spacer that is never
// touched. Advice must follow the mapping, which would forget it.
func mapHuge(size int) (spacer []byte) {
	spacer = make([]byte, size)
	advise(uintptr(unsafe.Pointer(&spacer[0])), uintptr(size)+2*heapStep, unix.MADV_HUGEPAGE)
	return spacer
}

func advise(at, size, advice uintptr) { _, _, _ = unix.Syscall(unix.SYS_MADVISE, at, size, advice) }
