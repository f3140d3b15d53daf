package snapshot

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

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

// mostComplete returns the copy that holds the most of the first one's store. That is
// its newest copy, even if a wrong clock has named the others.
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

// Ledger returns every entry that can still be read in the root and its copies.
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

// exportsPath is the list of the backups written where the user chose, a path a
// line. Those inside the root are relative to it.
func (mg Manager) exportsPath() string { return filepath.Join(mg.Root, rootfiles.BackupList) }

func (mg Manager) exports() []string {
	list, _ := os.ReadFile(mg.exportsPath()) // as a rule there is none
	return append([]string{}, strings.FieldsFunc(string(list), func(r rune) bool { return r == '\n' })...)
}

// Exported returns where backups have been written outside the root. They may have moved since.
func (mg Manager) Exported() []string { return slices.DeleteFunc(mg.exports(), filepath.IsLocal) }

// exportedInside returns the backups inside the root that are not among its snapshots.
func (mg Manager) exportedInside() (all []Entry) {
	for _, name := range mg.exports() {
		path := filepath.Join(mg.Root, name)
		if _, listed := parse(mg.Dir(), filepath.Base(name)); !filepath.IsLocal(name) || listed && filepath.Dir(path) == mg.Dir() {
			continue
		}
		if info, err := os.Stat(path); err == nil {
			all = append(all, Entry{Name: name, Path: path, Kind: Backup, Taken: info.ModTime().UTC()})
		}
	}
	return all
}

// Inside returns a path relative to the root if it is inside it, by links or not, and else as it is.
func (mg Manager) Inside(path string) string {
	root, _ := os.Stat(mg.Root) // if it is missing, nothing is the same file
	for dir, below := filepath.Dir(path), filepath.Base(path); dir != filepath.Dir(dir); dir, below = filepath.Dir(dir), filepath.Join(filepath.Base(dir), below) {
		if target, err := filepath.EvalSymlinks(dir); err == nil {
			dir = target
		}
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, root) {
			return below
		}
	}
	return path
}

func (mg Manager) noteExport(path string) error {
	path = mg.Inside(path)
	paths := append(slices.DeleteFunc(mg.exports(), func(p string) bool { return p == path }), path)
	return vfs.WriteFile(mg.FS, mg.exportsPath(), strings.NewReader(strings.Join(paths, "\n")+"\n"))
}
