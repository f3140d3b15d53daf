package snapshot

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ctx/engine/internal/rootfiles"
	"ctx/segment/storage/vfs"
)

// exportsPath is the list of the backups written where the user chose, a path a
// line. Those inside the root are relative to it.
func (mg Manager) exportsPath() string { return filepath.Join(mg.Root, rootfiles.BackupList) }

func (mg Manager) exports() []string {
	list, _ := vfs.ReadFile(mg.exportsPath()) // as a rule there is none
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

// Inside returns path relative to the root if it lies inside the root, also by way of links.
// Otherwise it returns path unchanged.
func (mg Manager) Inside(path string) string {
	root, _ := os.Stat(mg.Root) // if it is missing, nothing is the same file
	below := filepath.Base(path)
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if target, err := filepath.EvalSymlinks(dir); err == nil {
			dir = target
		}
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, root) {
			return below
		}
		below = filepath.Join(filepath.Base(dir), below)
	}
	return path
}

func (mg Manager) noteExport(path string) error {
	path = mg.Inside(path)
	paths := append(slices.DeleteFunc(mg.exports(), func(p string) bool { return p == path }), path)
	return vfs.WriteFile(mg.FS, mg.exportsPath(), strings.NewReader(strings.Join(paths, "\n")+"\n"))
}
