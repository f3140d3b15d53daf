package provider

import (
	"os"
	"slices"
	"strings"
)

// FindChanged is Find for only those sources that a change of some files or
// folders may affect. All paths are absolute.
func (p *Provider) FindChanged(root string, changed []string) (sources []Source) {
	var folders []string
	for _, path := range changed {
		if database, ok := strings.CutSuffix(path, "-wal"); ok && isFile(database) {
			path = database
		}
		if !within(root, path) {
			continue
		}
		if folders == nil {
			folders = p.Folders(root)
		}
		if !slices.ContainsFunc(folders, func(folder string) bool { return within(folder, path) }) {
			continue
		}
		found, _ := p.findIn(root, folders, []string{path}) // Find reports what cannot be listed
		if len(found) == 0 && p.mayBeBeside(path) {
			sources, _ = p.findIn(root, folders, folders)
			return sources
		}
		sources = append(sources, found...)
	}
	return sources
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// mayBeBeside reports that a file which is no source may belong to one.
func (p *Provider) mayBeBeside(path string) bool {
	return !strings.HasSuffix(path, "-shm") && slices.ContainsFunc(p.Formats, func(f Format) bool { return f.Beside != nil })
}
