package vfs

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
)

// WriteOutput replaces path, which is outside any store, with what write writes.
// Until write has succeeded the path stays as it was. Nothing removes leftovers there, so
// where the system allows, the file has no name meanwhile and even a kill leaves nothing.
func WriteOutput(path string, write func(io.Writer) error) error {
	if unnamed, ok := createUnnamed(path); ok {
		defer unnamed.Close()
		if err := errors.Join(write(unnamed), unnamed.Sync()); err != nil {
			return err
		}
		err := linkUnnamed(unnamed, path)
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
		draft := TempPath(filepath.Dir(path)) // only a rename replaces a file
		if err := linkUnnamed(unnamed, draft); err != nil {
			return err
		}
		return moveInto(OS{}, draft, path)
	}
	return writeNamedOutput(path, write)
}

func writeNamedOutput(path string, write func(io.Writer) error) error {
	draft := TempPath(filepath.Dir(path))
	err := writeNew(OS{}, draft, write)
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == draft {
		failure.Path = path // the temporary name would mean nothing to the user
	}
	if err != nil {
		return err
	}
	return moveInto(OS{}, draft, path)
}
