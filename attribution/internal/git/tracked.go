package git

import (
	"slices"
	"strings"
)

// Tracked lists the regular files of the index under dir, relative to it: no links and no submodules.
func (r *Repository) Tracked(dir string) (files []string, err error) {
	listing, err := r.run("-C", dir, "ls-files", "-z", "--stage")
	for entry := range strings.SplitSeq(listing, "\x00") { // mode, id and stage, a tab, and the path
		_, path, _ := strings.Cut(entry, "\t")
		if strings.HasPrefix(entry, "100") {
			files = append(files, path)
		}
	}
	return slices.Compact(files), err // a file in conflict has several entries
}
