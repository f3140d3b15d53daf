// Package vfs is the one seam through which ctx changes stored files, so that
// tests can fail any step. Reads go straight to the operating system.
package vfs

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// TempPrefix starts the name of every file that is still being written.
const TempPrefix = "tmp-"

// FS is the set of operations that change a store. What it creates is private
// to the user. It is safe for concurrent use.
type FS interface {
	// Create makes a new file and fails if the path exists.
	Create(path string) (File, error)
	Rename(from, to string) error
	// Link gives a file a second name. Some filesystems cannot.
	Link(from, to string) error
	Remove(path string) error
	MkdirAll(path string) error
	// SyncDir makes earlier creations, renames and removals in dir durable.
	SyncDir(dir string) error
}

// File is a file that is written once, front to back.
type File interface {
	io.WriteCloser
	Sync() error
}

// OS is the real filesystem.
type OS struct{}

// Create implements FS.
func (OS) Create(path string) (File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// Rename implements FS.
func (OS) Rename(from, to string) error { return os.Rename(from, to) }

// Link implements FS.
func (OS) Link(from, to string) error { return os.Link(from, to) }

// Remove implements FS.
func (OS) Remove(path string) error { return os.Remove(path) }

// MkdirAll implements FS.
func (OS) MkdirAll(path string) error { return os.MkdirAll(path, 0o700) }

// SyncDir implements FS.
func (OS) SyncDir(dir string) error {
	if runtime.GOOS == "windows" { // Windows cannot flush a directory handle.
		return nil
	}
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}

// TempPath returns an unused path in dir.
func TempPath(dir string) string { return filepath.Join(dir, TempPrefix+rand.Text()) }

// IsTemp reports whether TempPath could have given that name. The prefix alone
// does not tell in a folder that others write to.
func IsTemp(name string) bool {
	const base32, shortest = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 26 // what rand.Text gives
	random, ok := strings.CutPrefix(name, TempPrefix)
	return ok && len(random) >= shortest && strings.Trim(random, base32) == ""
}

// WriteFile durably replaces path with what r holds. After a crash the path
// has its old content or the new, never a part.
func WriteFile(fs FS, path string, r io.Reader) error {
	dir := filepath.Dir(path)
	temp := TempPath(dir)
	if err := writeNew(fs, temp, r); err != nil {
		return err
	}
	if err := fs.Rename(temp, path); err != nil {
		_ = fs.Remove(temp) // a leftover is swept later
		return err
	}
	return fs.SyncDir(dir)
}

// CopyFile makes a new, synced file with another's content, inside the kernel
// where that is possible. The caller syncs its folder.
func CopyFile(fs FS, from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return writeNew(fs, to, source)
}

func writeNew(fs FS, path string, r io.Reader) error {
	f, err := fs.Create(path)
	if err != nil {
		return err
	}
	if _, err = io.Copy(f, r); err == nil {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err != nil {
		_ = fs.Remove(path) // a leftover is swept later
	}
	return err
}

// RemoveDir removes a folder that holds only files.
func RemoveDir(fs FS, dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		err = errors.Join(err, fs.Remove(filepath.Join(dir, entry.Name())))
	}
	if err != nil {
		return err
	}
	return fs.Remove(dir)
}

// Exists reports whether there is a file or folder at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
