package git

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Has reports whether the working tree has a file or folder, without following links that lead out of it.
func (r *Repository) Has(path string) bool {
	has, asked := r.paths[path]
	if !asked {
		if root, err := os.OpenRoot(r.Top); err == nil {
			_, err = root.Lstat(filepath.FromSlash(path))
			has = errors.Join(err, root.Close()) == nil
		}
		r.paths[path] = has
	}
	return has
}

// LinksTo returns the links beside a file that lead to it, as CLAUDE.md may to AGENTS.md.
func (r *Repository) LinksTo(file string) (names []string) {
	dir := filepath.Join(r.Top, path.Dir(file))
	entries, _ := os.ReadDir(dir) // then there are none
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 {
			continue
		}
		if target, _ := os.Readlink(filepath.Join(dir, entry.Name())); filepath.Clean(target) == path.Base(file) {
			names = append(names, path.Join(path.Dir(file), entry.Name()))
		}
	}
	return names
}

// Worktrees returns the folders of the repository's worktrees.
func (r *Repository) Worktrees() (folders []string) {
	listing, _ := r.run("worktree", "list", "--porcelain") // without them, other evidence decides
	for text := range strings.SplitSeq(listing, "\n") {
		if folder, ok := strings.CutPrefix(text, "worktree "); ok {
			folders = append(folders, folder)
		}
	}
	return folders
}
