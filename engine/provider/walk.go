package provider

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// walker visits regular files only, so that nothing ever waits on a pipe.
type walker struct {
	visit   func(path string, chosen bool)
	entered []string // the real paths of the roots and linked folders
	errs    []error
}

// follow visits a root or the target of a link.
func (w *walker) follow(path string, root bool) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		w.failed(err)
	case info.Mode().IsRegular():
		w.visit(path, root)
	case info.IsDir():
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			target = path
		}
		if !slices.ContainsFunc(w.entered, func(seen string) bool { return within(seen, target) || !root && within(target, seen) }) {
			w.entered = append(w.entered, target)
			w.list(path)
		}
	case root:
		w.failed(fmt.Errorf("%s: %w", path, errIrregular))
	}
}

func (w *walker) list(folder string) {
	entries, err := os.ReadDir(folder)
	w.failed(err)
	prefix := strings.TrimSuffix(folder, string(filepath.Separator)) + string(filepath.Separator)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.Type().IsRegular():
			w.visit(prefix+name, false)
		case name == ".git" || name == "node_modules":
		case entry.IsDir():
			w.list(prefix + name)
		default:
			w.follow(prefix+name, false)
		}
	}
}

func (w *walker) failed(err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		w.errs = append(w.errs, err)
	}
}
