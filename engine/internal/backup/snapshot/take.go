package snapshot

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ctx/engine/internal/archive"
	"ctx/segment/storage/vfs"
)

// Take adds a snapshot of that kind and returns its path. The caller holds the lock.
func (k Keeper) Take(ctx context.Context, kind Kind) (string, error) {
	earlier, err := ListIn(k.Dir())
	if err != nil {
		return "", err
	}
	path := NewPath(k.Dir(), kind)
	return path, k.build(vfs.TempPath(k.Dir()), path, func(dir string) error { return k.Store.CopyTo(ctx, dir, Paths(earlier)) })
}

// Export writes a backup at path that shares nothing with the root. The caller
// holds the lock, unless the root cannot be written.
func (k Keeper) Export(ctx context.Context, path string) error {
	// A backup is needed most when the root's disk is full or failing, so neither note is worth failing for.
	draft := vfs.TempPath(filepath.Dir(path))
	if vfs.WriteFile(k.FS, k.unfinishedPath(), strings.NewReader(draft)) == nil {
		defer func() { _ = k.removeUnfinishedExport() }()
	}
	err := k.build(draft, path, func(dir string) error { return k.Store.CopyTo(ctx, dir, nil) })
	if err != nil {
		return err
	}
	err = k.noteExport(path)
	if k.Inside(path) == path {
		return nil
	}
	return err // without the note, a forget would miss a backup inside the root
}

// build has fill make a copy in the new folder dir, and moves it to path, which is on the same disk.
func (k Keeper) build(dir, path string, fill func(dir string) error) error {
	if err := k.FS.MkdirAll(dir); err != nil {
		return err
	}
	err := fill(dir)
	if err == nil {
		err = k.Extras(dir)
	}
	if err == nil {
		err = k.FS.SyncDir(dir)
	}
	if err == nil {
		err = vfs.Patiently(func() error { return k.FS.Rename(dir, path) })
	}
	if err != nil {
		_ = vfs.RemoveDir(k.FS, dir) // the next holder of the lock tries again
		return err
	}
	return k.FS.SyncDir(filepath.Dir(path))
}

// futureLast moves the copies that are dated in the future to the end of a list
// that has the newest first. A wrong clock named them, and they are older than
// any that is taken now.
func futureLast(all []Entry) []Entry {
	horizon := time.Now().Add(time.Minute) // NewPath may run a few seconds ahead
	future := 0
	for future < len(all) && all[future].Taken.After(horizon) {
		future++
	}
	return slices.Concat(all[future:], all[:future])
}

// Latest returns the newest snapshot that holds any of m's history, and whether it holds it all.
func (k Keeper) Latest(m archive.Manifest) (latest Entry, current, ok bool) {
	all, _ := ListIn(k.Dir()) // one that cannot be listed protects nothing
	for _, e := range futureLast(all) {
		if c, err := k.Open(e); err == nil && !c.Partial && c.Store == m.Store && c.Records() > 0 {
			return e, c.Records() >= m.Records(), true
		}
	}
	return Entry{}, m.Records() == 0, false
}

// Due reports that the store has records that no snapshot holds, and that the
// last one is at least that old.
func (k Keeper) Due(interval time.Duration) (bool, error) {
	m, err := k.Store.Manifest()
	if err != nil {
		return false, err
	}
	latest, current, ok := k.Latest(m)
	return !current && (!ok || time.Since(latest.Taken).Abs() >= interval), nil
}

// Rotate removes the rolling snapshots beyond the newest keep. One goes only if
// a copy that stays holds all its records, so a store that was emptied or
// replaced never pushes out the last snapshot of the one before it. The caller
// holds the lock.
func (k Keeper) Rotate(ctx context.Context, keep int) error {
	all, err := k.List()
	var kept []*archive.Copy
	for _, e := range futureLast(all) {
		c, unreadable := k.Open(e)
		if unreadable != nil {
			continue
		}
		if e.Kind == Rolling {
			keep--
		}
		covers := func(other *archive.Copy) bool {
			return !c.Partial && other.Store == c.Store && other.Records() >= c.Records() && other.Verify(ctx, archive.Shallow) == nil
		}
		if e.Kind != Rolling || keep >= 0 || !slices.ContainsFunc(kept, covers) {
			kept = append(kept, c)
			continue
		}
		if failure := k.remove(e); !vfs.InUse(failure) { // one that is being read goes next time
			err = errors.Join(err, failure)
		}
	}
	return err
}

// remove takes a copy's name away first, so that a crash leaves no half of one.
func (k Keeper) remove(e Entry) error {
	doomed := vfs.TempPath(k.Dir())
	if err := k.FS.Rename(e.Path, doomed); err != nil {
		return err
	}
	if err := k.FS.SyncDir(filepath.Dir(e.Path)); err != nil {
		return err
	}
	return vfs.RemoveDir(k.FS, doomed)
}
