//go:build !windows

package vfs

import (
	"io/fs"
	"syscall"
)

// fileNumber returns the number by which a filesystem knows a file.
func fileNumber(info fs.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ino
	}
	return 0
}
