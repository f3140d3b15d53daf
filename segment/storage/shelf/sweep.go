package shelf

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ctx/segment/storage/vfs"
)

// AbandonedAfter is the age at which a draft is assumed to be left over from a writer that died.
const AbandonedAfter = time.Hour

// unnamed returns the paths of the files that m does not name, except drafts younger than draftAge.
func (s Shelf) unnamed(m Manifest, draftAge time.Duration) (paths []string, err error) {
	names, err := s.list()
	keep := map[string]bool{lockName: true, filepath.Base(s.ManifestPath(m.Generation)): true}
	for _, name := range m.Files {
		keep[name] = true
	}
	for _, name := range names {
		if keep[name] || !Owns(name) {
			continue
		}
		if strings.HasPrefix(name, vfs.TempPrefix) {
			if info, err := os.Lstat(s.Path(name)); err != nil || max(time.Since(info.ModTime()), 0) < draftAge {
				continue
			}
		}
		paths = append(paths, s.Path(name))
	}
	return paths, err
}

// sweep removes the files that the current manifest m does not name, sparing
// drafts younger than draftAge. It returns those that are in use, which stay.
// The caller holds the lock.
func (s Shelf) sweep(m Manifest, draftAge time.Duration) (inUse []string, err error) {
	paths, err := s.unnamed(m, draftAge)
	for _, path := range paths {
		failure := s.FS.Remove(path)
		if vfs.InUse(failure) {
			inUse = append(inUse, path)
		} else if !errors.Is(failure, fs.ErrNotExist) { // a writer may discard its own draft
			err = errors.Join(err, failure)
		}
	}
	return inUse, err
}

// Scrub durably removes every file that the current manifest does not name,
// even the drafts of writers that are still at work. It skips those that
// are in use: Tidy tells which. The caller holds the lock.
func (s Shelf) Scrub() error {
	_, err := s.scrub(0)
	return err
}

func (s Shelf) scrub(draftAge time.Duration) (inUse []string, err error) {
	err = s.Read(func(m Manifest) (err error) {
		inUse, err = s.sweep(m, draftAge)
		return err
	})
	if err != nil {
		return nil, err
	}
	return inUse, s.FS.SyncDir(s.Dir)
}

// Tidy durably removes the files that were in use when a writer wanted them
// gone, and returns those that still are. It spares drafts younger than
// draftAge. It takes the lock only if there is something to remove.
func (s Shelf) Tidy(ctx context.Context, draftAge time.Duration) (inUse []string, err error) {
	var left []string
	err = s.Read(func(m Manifest) (err error) {
		if m.Generation > 0 { // if the manifest was lost, the files are all that is left
			left, err = s.unnamed(m, draftAge)
		}
		return err
	})
	if err != nil || len(left) == 0 {
		return nil, err
	}
	err = s.Locked(ctx, func() (err error) {
		inUse, err = s.scrub(draftAge)
		return err
	})
	return inUse, err
}
