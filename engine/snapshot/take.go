package snapshot

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"ctx/engine/core"
	"ctx/segment/vfs"
)

// Take adds a snapshot of that kind and returns its path. The caller holds the lock.
func (k Keeper) Take(ctx context.Context, kind Kind) (string, error) {
	earlier, err := ListIn(k.Dir())
	if err != nil {
		return "", err
	}
	path := NewPath(k.Dir(), kind)
	return path, k.build(k.Dir(), path, func(dir string) error { return k.Store.CopyTo(ctx, dir, Paths(earlier)) })
}

// Export writes a backup at path that shares nothing with the root.
func (k Keeper) Export(ctx context.Context, path string) error {
	err := k.build(filepath.Dir(path), path, func(dir string) error { return k.Store.CopyTo(ctx, dir, nil) })
	if err != nil {
		return err
	}
	return k.noteExport(path)
}

// build has fill make a copy in a new folder under scratch, and moves it to path.
func (k Keeper) build(scratch, path string, fill func(dir string) error) error {
	dir := vfs.TempPath(scratch)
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
		err = k.FS.Rename(dir, path)
	}
	if err != nil {
		_ = vfs.RemoveDir(k.FS, dir) // the next holder of the lock tries again
		return err
	}
	return k.FS.SyncDir(filepath.Dir(path))
}

// Latest returns the newest snapshot that holds any of m's history, and whether it holds it all.
func (k Keeper) Latest(m core.Manifest) (latest Entry, current, ok bool) {
	all, _ := ListIn(k.Dir()) // one that cannot be listed protects nothing
	for _, e := range all {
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
	var kept []*core.Copy
	for _, e := range all {
		c, unreadable := k.Open(e)
		if unreadable != nil {
			continue
		}
		if e.Kind == Rolling {
			keep--
		}
		covers := func(other *core.Copy) bool {
			return !c.Partial && other.Store == c.Store && other.Records() >= c.Records() && other.Verify(ctx, core.Shallow) == nil
		}
		if e.Kind != Rolling || keep >= 0 || !slices.ContainsFunc(kept, covers) {
			kept = append(kept, c)
			continue
		}
		err = errors.Join(err, k.remove(e))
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
