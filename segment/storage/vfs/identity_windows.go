package vfs

import (
	"io/fs"
	"syscall"
)

// fileNumber returns the time of a file's making, which a copy does not keep.
func fileNumber(info fs.FileInfo) uint64 {
	if data, ok := info.Sys().(*syscall.Win32FileAttributeData); ok {
		return uint64(data.CreationTime.Nanoseconds())
	}
	return 0
}
