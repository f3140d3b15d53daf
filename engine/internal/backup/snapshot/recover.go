package snapshot

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/redact"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/rootfiles"
	"ctx/segment/storage/vfs"
)

// Paths returns the folders of copies.
func Paths(entries []Entry) (paths []string) {
	for _, e := range entries {
		paths = append(paths, e.Path)
	}
	return paths
}

// Find returns the root's copy of that name, or else the one at path. That may
// also be a data root, or a folder of backups, which stands for its newest.
func (mg Manager) Find(name, path string) (Entry, bool) {
	own, _ := mg.List() // then only the path can match
	if at := slices.IndexFunc(own, func(e Entry) bool { return e.Name == name }); at >= 0 {
		return own[at], true
	}
	inside, _ := ListIn(path)
	if len(inside) > 0 {
		inside = slices.Insert(inside, 0, mg.mostComplete(inside))
	}
	for _, dir := range append([]string{path, rootfiles.StoreDir(path)}, Paths(inside)...) {
		info, err := os.Stat(dir)
		if err != nil || !info.IsDir() {
			continue
		}
		if _, err := archive.OpenCopy(mg.FS, dir); errors.Is(err, archive.ErrNoCopy) {
			continue
		}
		if e, ok := parse(filepath.Dir(dir), filepath.Base(dir)); ok {
			return e, true
		}
		return Entry{Name: filepath.Base(dir), Path: dir, Kind: Backup, Taken: info.ModTime().UTC()}, true
	}
	return Entry{}, false
}

// mostComplete returns the copy with the most records, among those of the same store as entries[0].
// That is the store's newest copy, even if a wrong clock has given the copies misleading names.
func (mg Manager) mostComplete(entries []Entry) Entry {
	best := entries[0]
	most, err := mg.Open(best)
	if err != nil {
		return best
	}
	for _, e := range entries[1:] {
		c, err := mg.Open(e)
		if err == nil && !c.Partial && c.Store == most.Store && c.Records() > most.Records() {
			best, most = e, c
		}
	}
	return best
}

// Ledger returns the ledger that a copy carries. A data root's is outside its store.
func Ledger(e Entry) (*ledger.Ledger, error) {
	return ledger.Load(rootfiles.SideFilesDir(e.Path))
}

// Ledger returns every ledger entry that can still be read in the root and its copies.
func (mg Manager) Ledger() *ledger.Ledger {
	entries, _ := mg.List()
	all := ledger.New()
	for _, dir := range append([]string{mg.Root}, Paths(entries)...) {
		if l, err := ledger.Load(dir); err == nil {
			all = all.Unite(l)
		}
	}
	return all
}

// SetAside keeps the store as a PreRestore copy. The caller holds this lock and the store's.
func (mg Manager) SetAside() (string, error) {
	path := NewPath(mg.Root, PreRestore)
	return path, mg.build(vfs.TempPath(mg.Root), path, mg.Store.SetAside)
}

// Erase applies a ledger to each of the root's copies. The caller holds the lock.
func (mg Manager) Erase(ctx context.Context, x *redact.Redactor) error {
	entries, err := mg.List()
	if err != nil {
		return err
	}
	for _, e := range entries {
		c, err := mg.Open(e)
		if err == nil {
			err = c.Erase(ctx, x)
		}
		if err != nil && !errors.Is(err, archive.ErrNoCopy) {
			return err
		}
	}
	return nil
}
