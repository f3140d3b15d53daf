package provider

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ctx/engine/internal/project"
)

// walker visits regular files only, so that nothing ever waits on a pipe.
type walker struct {
	visit   func(path string, chosen bool)
	narrow  []Narrowing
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
		if !slices.ContainsFunc(w.entered, func(seen string) bool { return project.Within(target, seen) || !root && project.Within(seen, target) }) {
			w.entered = append(w.entered, target)
			w.enter(path)
		}
	case root:
		w.failed(fmt.Errorf("%s: %w", path, errIrregular))
	}
}

// enter lists a root or a linked folder, or only its parts that can hold history.
func (w *walker) enter(folder string) {
	narrowed := false
	for _, n := range w.narrow {
		if endsLike(n.Root, filepath.ToSlash(folder)) {
			narrowed = true
			w.descend(folder, n.To)
		}
	}
	if !narrowed {
		w.list(folder)
	}
}

// descend visits what matches a pattern in a folder. Only a wildcard costs a listing.
func (w *walker) descend(path, pattern string) {
	switch element, rest, _ := strings.Cut(pattern, "/"); {
	case pattern == "":
		if info, err := os.Stat(path); err != nil {
			w.failed(err)
		} else if info.IsDir() {
			w.list(path)
		} else if info.Mode().IsRegular() {
			w.visit(path, false)
		}
	case strings.Contains(element, "*"):
		entries, err := os.ReadDir(path)
		w.failed(err)
		for _, entry := range entries {
			if elementLike(element, entry.Name()) && (rest == "" || !entry.Type().IsRegular()) {
				w.descend(filepath.Join(path, entry.Name()), rest)
			}
		}
	default:
		w.descend(filepath.Join(path, element), rest)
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
