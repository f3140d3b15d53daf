// Package vfs is the one interface through which ctx changes stored files, so that
// tests can fail any step. Reads do not go through it.
package vfs

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
)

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
	return makeAt(path, IsTemp(filepath.Base(path)), func() (*os.File, error) {
		return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	})
}

// Rename implements FS.
func (OS) Rename(from, to string) error {
	return takeFrom(from, func() error { return os.Rename(from, to) })
}

// Link implements FS.
func (OS) Link(from, to string) error {
	_, err := makeAt(to, IsTemp(filepath.Base(to)), func() (*os.File, error) { return nil, os.Link(from, to) })
	return err
}

// Remove implements FS.
func (OS) Remove(path string) error {
	return takeFrom(path, func() error { return os.Remove(path) })
}

// MkdirAll implements FS.
func (OS) MkdirAll(path string) error {
	_, err := makeAt(path, IsTemp(filepath.Base(path)) && !Exists(path), func() (*os.File, error) { return nil, os.MkdirAll(path, 0o700) })
	return err
}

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

// WriteFile durably replaces path with what r holds. After a crash the path
// has its old content or the new, never a part.
func WriteFile(fs FS, path string, r io.Reader) error {
	dir := filepath.Dir(path)
	temp := TempPath(dir)
	if err := writeNew(fs, temp, copying(r)); err != nil {
		return err
	}
	if err := moveInto(fs, temp, path); err != nil {
		return err
	}
	return fs.SyncDir(dir)
}

// moveInto renames a temporary file, or else removes it.
func moveInto(fs FS, temp, path string) error {
	err := Patiently(func() error { return fs.Rename(temp, path) })
	if err != nil {
		_ = fs.Remove(temp) // a leftover is swept later
	}
	return err
}

// CopyFile makes a new, synced file with another's content, inside the kernel
// where that is possible. The caller syncs its folder.
func CopyFile(fs FS, from, to string) error {
	source, err := Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return writeNew(fs, to, copying(source))
}

func copying(r io.Reader) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.Copy(w, r)
		return err
	}
}

func writeNew(fs FS, path string, write func(io.Writer) error) error {
	f, err := fs.Create(path)
	if err != nil {
		return err
	}
	if err = write(f); err == nil {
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
