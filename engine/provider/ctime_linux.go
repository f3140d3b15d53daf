package provider

import (
	"io/fs"
	"syscall"
)

// statusChanged returns when the file last changed in any way, in Unix
// nanoseconds. Unlike the modification time, no program can set it.
func statusChanged(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctim.Nano() }
