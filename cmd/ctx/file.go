package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

func isStdout(name string) bool { return name == "" || name == "-" }

// toFile runs write on the file that --out names. That may be someone's only
// copy, so a failure leaves it as it was.
func (a *app) toFile(name string, write func(io.Writer) error) error {
	if isStdout(name) {
		return write(a.stdout)
	}
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() { // a link, a pipe or a device
		f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return err
		}
		return errors.Join(write(f), f.Close())
	}
	draft, err := os.CreateTemp(filepath.Dir(name), filepath.Base(name)+".*.tmp")
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		failure.Path = name // the draft's would puzzle
	}
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(write(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), name)
}
