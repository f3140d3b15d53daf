package snapshot

import (
	"io/fs"
	"path/filepath"
	"strings"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/rootfiles"
	"ctx/segment/storage/vfs"
)

// unlisted returns the copies inside the root that the user has renamed, moved or
// copied there. They count as backups, so they are never rotated away.
func (mg Manager) unlisted(known []Entry) (found []Entry) {
	seen := map[string]bool{}
	for _, dir := range append(Paths(known), mg.Store.Dir()) {
		seen[resolve(dir)] = true
	}
	for _, top := range []string{mg.Root, mg.Dir()} { // either may be a link
		resolved := resolve(top)
		_ = filepath.WalkDir(resolved, func(path string, entry fs.DirEntry, err error) error { // what cannot be listed is passed over
			if err != nil || !entry.IsDir() {
				return nil
			}
			if seen[path] || strings.HasPrefix(entry.Name(), vfs.TempPrefix) {
				return fs.SkipDir
			}
			seen[path] = true
			below, _ := filepath.Rel(resolved, path)
			path = filepath.Join(top, below)
			if info, err := entry.Info(); err == nil && below != "." && archive.HoldsPacks(path) {
				name, _ := filepath.Rel(mg.Root, path)
				found = append(found, Entry{
					Name:  strings.TrimPrefix(name, rootfiles.Snapshots+string(filepath.Separator)),
					Path:  path,
					Kind:  Backup,
					Taken: info.ModTime().UTC(),
				})
			}
			return nil
		})
	}
	return found
}

func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
