package archive

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/rootfiles"
	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs"
)

var (
	// ErrNoStore means that the root has never held a generation.
	ErrNoStore = errors.New("there is no ctx store")
	// ErrForeign means that the root holds another program's store.
	ErrForeign = errors.New("it holds a store that this ctx did not write")
	// ErrLost means that the root once held Core and no longer does.
	ErrLost = errors.New("its history is missing")
)

// markText is the content of rootfiles.Mark, a file outside search/ that is written after
// the first generation. It tells a lost store from one that was never made.
const markText = "This folder is a ctx data root. Its history is in search/lexical.\n"

func (s *Store) marked() bool {
	_, err := os.Lstat(filepath.Join(s.root, rootfiles.Mark))
	return err == nil
}

func (s *Store) mark() error {
	if s.marked() {
		return nil
	}
	return vfs.WriteFile(s.shelf.FS, filepath.Join(s.root, rootfiles.Mark), strings.NewReader(markText))
}

// whyEmpty returns the error for a root that has no manifest: ErrLost, ErrForeign or ErrNoStore.
func (s *Store) whyEmpty() error {
	lexical := namesIn(s.shelf.Dir)
	isStranger := func(name string) bool { return !shelf.Owns(name) && !strings.HasPrefix(name, ".") }
	switch {
	case s.marked() || s.hasSnapshots() || slices.ContainsFunc(lexical, pack.IsName):
		if number, _ := s.shelf.Latest(); number > 0 { // made just now: have Read look again
			return fs.ErrNotExist
		}
		return fmt.Errorf("%s was a ctx data root, but %w", s.root, ErrLost)
	case slices.ContainsFunc(lexical, isStranger),
		slices.ContainsFunc(namesIn(filepath.Dir(s.shelf.Dir)), func(name string) bool {
			return name != rootfiles.Lexical && isStranger(name)
		}),
		slices.Contains(namesIn(s.root), rootfiles.Usage):
		return fmt.Errorf("%s was left untouched: %w", s.root, ErrForeign)
	default:
		return fmt.Errorf("%w in %s", ErrNoStore, s.root)
	}
}

func namesIn(dir string) []string {
	entries, _ := os.ReadDir(dir) // a missing folder holds nothing
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// Check returns nil if the root holds a store, and otherwise says why not.
func (s *Store) Check() error {
	return s.shelf.Read(func(m shelf.Manifest) error {
		if m.Generation == 0 {
			return s.whyEmpty()
		}
		return nil
	})
}

// Init makes the root and an empty first generation, unless there is a store.
// It reports whether it made one.
func (s *Store) Init(ctx context.Context) (made bool, err error) {
	if err := s.Check(); !errors.Is(err, ErrNoStore) {
		return false, err
	}
	if err := s.makeFolders(); err != nil {
		return false, err
	}
	err = s.shelf.Locked(ctx, func() error {
		if err := s.Check(); !errors.Is(err, ErrNoStore) {
			return err
		}
		made = true
		return s.publish(&Manifest{
			Number:    1,
			Store:     rand.Text(),
			MinReader: storeVersion,
			MinWriter: storeVersion,
			Indexer:   schema.Version,
			Dead:      roaring.New(),
		}, nil)
	})
	return made, err
}

func (s *Store) makeFolders() error {
	// A folder that has other uses keeps its mode; what ctx puts in it is private anyway.
	dedicated := !slices.ContainsFunc(namesIn(s.root), func(name string) bool {
		return name != rootfiles.Config && !strings.HasPrefix(name, rootfiles.OldDatabase) &&
			!strings.HasPrefix(name, rootfiles.Snapshots)
	})
	err := s.shelf.FS.MkdirAll(s.shelf.Dir)
	if err == nil && dedicated {
		err = os.Chmod(s.root, 0o700)
	}
	if err != nil {
		return err
	}
	return s.shelf.FS.SyncDir(filepath.Dir(s.shelf.Dir))
}

// hasSnapshots reports that the root has a snapshot, which shows that it held a store even if its
// mark file is lost too.
func (s *Store) hasSnapshots() bool {
	dir := filepath.Join(s.root, rootfiles.Snapshots)
	return slices.ContainsFunc(namesIn(dir), func(name string) bool { return HoldsPacks(filepath.Join(dir, name)) })
}
