package provider

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ctx/engine/internal/project"
)

// FindChanged is Find for only those sources that a change of some files or
// folders may affect. All paths are absolute.
func (p *Provider) FindChanged(root string, changed []string) (sources []Source) {
	var folders []string
	for _, path := range changed {
		if database, ok := strings.CutSuffix(path, "-wal"); ok && isFile(database) {
			path = database
		}
		if !project.Within(path, root) {
			continue
		}
		if folders == nil {
			folders = p.Folders(root)
		}
		at := slices.IndexFunc(folders, func(folder string) bool { return project.Within(path, folder) })
		if at < 0 {
			continue
		}
		var found []Source
		inside, above := p.reach(folders[at], path)
		if inside {
			found, _ = p.findIn(root, folders, []string{path}) // Find reports what cannot be listed
		}
		if len(found) == 0 && (above || p.mayBeBeside(path)) {
			sources, _ = p.findIn(root, folders, folders)
			return sources
		}
		sources = append(sources, found...)
	}
	return sources
}

// Skips reports that Find, in a root that it narrows, never enters that folder.
func (p *Provider) Skips(root, folder string) bool {
	inside, above := p.reach(root, folder)
	return !inside && !above
}

// reach tells whether a path under root is inside what Find searches, or else on the way to it.
func (p *Provider) reach(root, path string) (inside, above bool) {
	inside = true
	for _, n := range p.Narrow {
		if !endsLike(n.Root, filepath.ToSlash(root)) {
			continue
		}
		pattern := n.To
		rest := strings.TrimPrefix(filepath.ToSlash(path[len(root):]), "/")
		for pattern != "" && rest != "" {
			element, morePattern, _ := strings.Cut(pattern, "/")
			name, moreRest, _ := strings.Cut(rest, "/")
			if !elementLike(element, name) {
				break
			}
			pattern, rest = morePattern, moreRest
		}
		if pattern == "" {
			return true, false
		}
		inside = false
		above = above || rest == ""
	}
	return inside, above
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// mayBeBeside reports that a file which is not a source itself may be a side file of one.
func (p *Provider) mayBeBeside(path string) bool {
	return !strings.HasSuffix(path, "-shm") && slices.ContainsFunc(p.Formats, func(f Format) bool { return f.Beside != nil })
}
