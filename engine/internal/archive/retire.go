package archive

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/rootfiles"
)

// Retire moves work.sqlite and its side files, which another program left in the root, to
// retired/. It does so only once every pack passes its checksums. The database may be someone's
// only copy, so it is never opened, and it never overwrites another file.
func (s *Store) Retire(ctx context.Context) error {
	const database = rootfiles.OldDatabase
	in := func(dir string) func(name string) bool {
		return func(name string) bool {
			_, err := os.Lstat(filepath.Join(dir, name))
			return err == nil
		}
	}
	family := func() []string {
		// The database goes last: should this be cut short, no side file is left to harm a new one.
		names := []string{database + "-wal", database + "-shm", database + "-journal", database}
		return slices.DeleteFunc(names, func(name string) bool { return !in(s.root)(name) })
	}
	if len(family()) == 0 {
		return nil
	}
	live, err := OpenCopy(s.shelf.FS, s.shelf.Dir)
	if err == nil {
		err = live.Verify(ctx, pack.Deep)
	}
	if err != nil {
		return err
	}
	return s.shelf.Locked(ctx, func() error {
		names, dir := family(), filepath.Join(s.root, rootfiles.Retired)
		for n := 2; len(names) > 0 && (in(dir)(database) || slices.ContainsFunc(names, in(dir))); n++ {
			dir = filepath.Join(s.root, rootfiles.Retired, strconv.Itoa(n))
		}
		if err := s.shelf.FS.MkdirAll(dir); err != nil {
			return err
		}
		for _, name := range names {
			if err := s.shelf.FS.Rename(filepath.Join(s.root, name), filepath.Join(dir, name)); err != nil {
				return err
			}
		}
		return s.shelf.FS.SyncDir(dir)
	})
}
