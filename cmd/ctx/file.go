package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"ctx/cmd/ctx/render"
)

// toFile runs write on the named file, or on stdout if there is no name.
func (a *app) toFile(name string, write func(io.Writer) error) error {
	if name == "" || name == "-" {
		return write(a.stdout)
	}
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(write(f), f.Close()); err != nil {
		return err
	}
	a.advise(func(p *render.Printer) { p.Linef("Wrote %s.", name) })
	return nil
}

// replaceFile is toFile for output that may be someone's only copy: a failure
// leaves the file as it was.
func (a *app) replaceFile(name string, write func(io.Writer) error) error {
	if name == "" || name == "-" {
		return write(a.stdout)
	}
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() { // a link, a pipe or a device
		return a.toFile(name, write)
	}
	draft, err := os.CreateTemp(filepath.Dir(name), filepath.Base(name)+".*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(write(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), name)
}
