package snapshot

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/pack"
	"ctx/segment/storage/vfs"
)

// Take adds a snapshot of that kind and returns its path. The caller holds the lock.
func (mg Manager) Take(ctx context.Context, kind Kind) (string, error) {
	earlier, err := ListIn(mg.Dir())
	if err != nil {
		return "", err
	}
	path := NewPath(mg.Dir(), kind)
	return path, mg.build(vfs.TempPath(mg.Dir()), path, func(dir string) error { return mg.Store.CopyTo(ctx, dir, Paths(earlier)) })
}

// Export writes a backup at path that shares nothing with the root. The caller
// holds the lock, unless the root cannot be written.
func (mg Manager) Export(ctx context.Context, path string) error {
	// Export writes two notes in the root: one names the unfinished folder, and one lists the backup. A backup is
	// needed most when the root's disk is full or failing, so a backup outside the root succeeds without them.
	draft := vfs.TempPath(filepath.Dir(path))
	if vfs.WriteFile(mg.FS, mg.unfinishedPath(), strings.NewReader(draft)) == nil {
		defer func() { _ = mg.removeUnfinishedExport() }()
	}
	err := mg.build(draft, path, func(dir string) error { return mg.Store.CopyTo(ctx, dir, nil) })
	if err != nil {
		return err
	}
	err = mg.noteExport(path)
	if mg.Inside(path) == path {
		return nil
	}
	return err // without the note, a forget would miss a backup inside the root
}

// build has fill make a copy in the new folder dir, and moves it to path, which is on the same disk.
func (mg Manager) build(dir, path string, fill func(dir string) error) error {
	if err := mg.FS.MkdirAll(dir); err != nil {
		return err
	}
	err := fill(dir)
	if err == nil {
		err = mg.Extras(dir)
	}
	if err == nil {
		err = mg.FS.SyncDir(dir)
	}
	if err == nil {
		err = vfs.Patiently(func() error { return mg.FS.Rename(dir, path) })
	}
	if err != nil {
		_ = vfs.RemoveDir(mg.FS, dir) // the next holder of the lock tries again
		return err
	}
	return mg.FS.SyncDir(filepath.Dir(path))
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
func (mg Manager) Latest(m archive.Manifest) (latest Entry, current, ok bool) {
	all, _ := ListIn(mg.Dir()) // one that cannot be listed protects nothing
	for _, e := range futureLast(all) {
		if c, err := mg.Open(e); err == nil && !c.Partial && c.Store == m.Store && c.Records() > 0 {
			return e, c.Records() >= m.Records(), true
		}
	}
	return Entry{}, m.Records() == 0, false
}

// Due reports that the store has records that no snapshot holds, and that the
// last one is at least that old.
func (mg Manager) Due(interval time.Duration) (bool, error) {
	m, err := mg.Store.Manifest()
	if err != nil {
		return false, err
	}
	latest, current, ok := mg.Latest(m)
	return !current && (!ok || time.Since(latest.Taken).Abs() >= interval), nil
}

// Rotate removes the rolling snapshots beyond the newest keep. One goes only if
// a copy that stays holds all its records, so a store that was emptied or
// replaced never pushes out the last snapshot of the one before it. The caller
// holds the lock.
func (mg Manager) Rotate(ctx context.Context, keep int) error {
	all, err := mg.List()
	var kept []*archive.Copy
	for _, e := range futureLast(all) {
		c, unreadable := mg.Open(e)
		if unreadable != nil {
			continue
		}
		if e.Kind == Rolling {
			keep--
		}
		covers := func(other *archive.Copy) bool {
			return !c.Partial && other.Store == c.Store && other.Records() >= c.Records() && other.Verify(ctx, pack.Shallow) == nil
		}
		if e.Kind != Rolling || keep >= 0 || !slices.ContainsFunc(kept, covers) {
			kept = append(kept, c)
			continue
		}
		if failure := mg.remove(e); !vfs.InUse(failure) { // one that is being read goes next time
			err = errors.Join(err, failure)
		}
	}
	return err
}

// remove deletes a copy. It renames the folder first, so that a crash cannot leave half a copy under a valid name.
func (mg Manager) remove(e Entry) error {
	doomed := vfs.TempPath(mg.Dir())
	if err := mg.FS.Rename(e.Path, doomed); err != nil {
		return err
	}
	if err := mg.FS.SyncDir(filepath.Dir(e.Path)); err != nil {
		return err
	}
	return vfs.RemoveDir(mg.FS, doomed)
}
