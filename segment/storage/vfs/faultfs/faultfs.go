// Package faultfs has filesystems for tests: FS fails one chosen operation, and
// WindowsRules refuses to change a file that is in use.
//
// A test moves the failure along, step by step, until a run ends without
// reaching it:
//
//	for step := 0; ; step++ {
//		fs := faultfs.New(faultfs.Crash, step)
//		work(fs)
//		if !fs.Fired() {
//			break
//		}
//		// reopen on vfs.OS and check the state
//	}
package faultfs

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"ctx/segment/storage/vfs"
)

// Mode says how the chosen operation fails.
type Mode string

// The ways to fail.
const (
	Error Mode = "error" // that operation fails and later ones work
	Full  Mode = "full"  // from then on nothing can be created or written
	Crash Mode = "crash" // power is lost: unsynced data and renames vanish, and nothing works
)

// Modes lists every Mode.
func Modes() []Mode { return []Mode{Error, Full, Crash} }

// FS works on the real filesystem until its step is reached.
type FS struct {
	mode Mode

	mu       sync.Mutex
	left     int
	unsynced map[string]bool // files with content that a crash would drop
	renames  []rename        // renames that a crash would undo
}

type rename struct {
	from, to string
	replaced []byte // what was at to, if anything
}

// New returns an FS whose operation number step, counted from 0, fails.
func New(mode Mode, step int) *FS {
	return &FS{mode: mode, left: step, unsynced: map[string]bool{}}
}

// Fired reports whether the failing step was reached.
func (f *FS) Fired() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.left < 0
}

func (f *FS) do(needsSpace bool, op func() error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.left--
	switch first := f.left == -1; {
	case f.left >= 0:
	case f.mode == Crash && first:
		return errors.Join(syscall.EIO, f.dropUnsynced())
	case f.mode == Crash, f.mode == Error && first:
		return syscall.EIO
	case f.mode == Full && (first || needsSpace):
		return syscall.ENOSPC
	}
	return op()
}

func (f *FS) dropUnsynced() error {
	var err error
	for path := range f.unsynced {
		err = errors.Join(err, os.Truncate(path, 0))
	}
	for _, r := range slices.Backward(f.renames) {
		if os.Rename(r.to, r.from) == nil && r.replaced != nil {
			err = errors.Join(err, os.WriteFile(r.to, r.replaced, 0o600))
		}
	}
	return err
}

// Create implements vfs.FS.
func (f *FS) Create(path string) (vfs.File, error) {
	out := &file{fs: f, path: path}
	err := f.do(true, func() (err error) {
		out.File, err = vfs.OS{}.Create(path)
		return err
	})
	if err != nil {
		return nil, err
	}
	return out, nil
}

// Rename implements vfs.FS.
func (f *FS) Rename(from, to string) error {
	return f.do(false, func() error {
		replaced, _ := os.ReadFile(to) // nil unless to is a file
		if err := (vfs.OS{}).Rename(from, to); err != nil {
			return err
		}
		if f.unsynced[from] {
			delete(f.unsynced, from)
			f.unsynced[to] = true
		}
		f.renames = append(f.renames, rename{from, to, replaced})
		return nil
	})
}

// Link implements vfs.FS.
func (f *FS) Link(from, to string) error {
	return f.do(true, func() error { return os.Link(from, to) })
}

// Remove implements vfs.FS. A removal survives a crash, which is the worse case.
func (f *FS) Remove(path string) error {
	return f.do(false, func() error {
		delete(f.unsynced, path)
		return vfs.OS{}.Remove(path)
	})
}

// MkdirAll implements vfs.FS.
func (f *FS) MkdirAll(path string) error {
	return f.do(true, func() error { return vfs.OS{}.MkdirAll(path) })
}

// SyncDir implements vfs.FS.
func (f *FS) SyncDir(dir string) error {
	return f.do(false, func() error {
		f.renames = slices.DeleteFunc(f.renames, func(r rename) bool { return filepath.Dir(r.to) == filepath.Clean(dir) })
		return nil
	})
}

type file struct {
	vfs.File
	fs   *FS
	path string
}

func (f *file) Write(p []byte) (n int, err error) {
	err = f.fs.do(true, func() (err error) {
		f.fs.unsynced[f.path] = true
		n, err = f.File.Write(p)
		return err
	})
	return n, err
}

func (f *file) Sync() error {
	return f.fs.do(false, func() error {
		delete(f.fs.unsynced, f.path)
		return nil
	})
}
