package early

import (
	"syscall"
	"unsafe"
)

const (
	hugePage = 2 << 20
	// spacerSize is the smallest size whose pages the runtime leaves untouched. Such objects
	// also use up the pages that it has put by for this core, which larger ones would not.
	spacerSize = 40 << 10
)

// spacer makes each allocation go to the heap.
var spacer []byte

// The range that the runtime has begun can no longer become a huge page, so this passes over it.
func init() {
	begun := allocate() / hugePage
	for range 2 * hugePage / spacerSize {
		if at := allocate(); at/hugePage != begun {
			_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, at&^(hugePage-1), hugePage, syscall.MADV_HUGEPAGE) // only advice
			return
		}
	}
}

func allocate() (address uintptr) {
	spacer = make([]byte, spacerSize)
	return uintptr(unsafe.Pointer(&spacer[0]))
}
