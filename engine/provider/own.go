package provider

import (
	"path/filepath"
	"slices"
	"strings"
)

// Own returns the sources without those that lie in another provider's own folder below root.
// Agents that share a format would otherwise each take the other's files.
func (p *Provider) Own(all []*Provider, root string, sources []Source) []Source {
	inAny := func(folder string, homes []string) bool {
		folder = filepath.ToSlash(folder) + "/"
		return slices.ContainsFunc(homes, func(home string) bool { return strings.Contains(folder, home) })
	}
	mine, foreign := p.homeFolders(), map[string]bool{}
	var theirs []string // listed only if needed
	return slices.DeleteFunc(sources, func(s Source) bool {
		folder := filepath.Dir(s.Path)
		if _, known := foreign[folder]; !known && !inAny(s.Path, mine) {
			if theirs == nil {
				theirs = []string{}
				for _, other := range all {
					theirs = append(theirs, other.homeFolders()...)
				}
				// If root is itself in such a folder, the user asked for it by name.
				theirs = slices.DeleteFunc(theirs, func(home string) bool { return inAny(root, []string{home}) })
			}
			foreign[folder] = inAny(folder, theirs)
		}
		return foreign[folder]
	})
}
