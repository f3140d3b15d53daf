package vfs

import (
	"io/fs"
	"syscall"
)

// fileNumber returns a file's creation time, which a copy does not keep.
func fileNumber(info fs.FileInfo) uint64 {
	if data, ok := info.Sys().(*syscall.Win32FileAttributeData); ok {
		return uint64(data.CreationTime.Nanoseconds())
	}
	return 0
}
