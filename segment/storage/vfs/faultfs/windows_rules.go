package faultfs

import (
	"os"
	"strings"
	"syscall"

	"ctx/segment/storage/vfs"
)

// WindowsRules is a filesystem with the rules of Windows: a file that a
// process has open or mapped cannot be removed, renamed or replaced, under any
// of its names, and its folder cannot be renamed.
//
// It finds what is in use in /proc, for this process and its children.
// Without /proc it adds nothing: see HasWindowsRules.
type WindowsRules struct{ vfs.FS }

// Rename implements vfs.FS.
func (w WindowsRules) Rename(from, to string) error {
	if inUse(from, to) {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: syscall.EBUSY}
	}
	return w.FS.Rename(from, to)
}

// Remove implements vfs.FS.
func (w WindowsRules) Remove(path string) error {
	if inUse(path) {
		return &os.PathError{Op: "remove", Path: path, Err: syscall.EBUSY}
	}
	return w.FS.Remove(path)
}

func inUse(paths ...string) bool {
	for _, held := range heldFiles() {
		heldInfo, _ := os.Stat(held) // nil, for one that is gone, is the same as nothing
		for _, path := range paths {
			info, err := os.Stat(path)
			if err == nil && os.SameFile(info, heldInfo) || strings.HasPrefix(held, path+"/") {
				return true
			}
		}
	}
	return false
}
