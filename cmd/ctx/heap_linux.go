package main

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// askForHugePages has the heap's next megabytes come as two or three pages and
// not a thousand, whose faults took a fifth of a search. Many systems give huge
// pages only on request, and the runtime makes none.
//
// The advice reaches past the spacer, which would end a build with -race.
//
//go:nocheckptr
func askForHugePages() {
	// The runtime maps its heap in steps of 4 MB, and mapping forgets advice. Asking
	// for just over one step, which is never touched, has it map two right now.
	const step = 4 << 20
	spacer = make([]byte, step+1)
	_ = unix.Madvise(unsafe.Slice(&spacer[0], 3*step), unix.MADV_HUGEPAGE) // only advice
	spacer = nil
}

var spacer []byte // on the heap
