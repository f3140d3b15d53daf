package attribution

import (
	"cmp"
	"slices"
	"strings"

	"ctx/attribution/internal/git"
)

// A version is a file's text, with the origin of each line that is asked about.
type version struct {
	path      string
	links     []string // symbolic links that lead to it
	tip       string   // the latest commit of its history
	texts     []string
	origins   []*git.Origin
	wholeFile bool // the question is about the file, not about what one commit added
}

func newVersion(path, tip, content string) *version {
	v := &version{path: path, tip: tip}
	if content != "" {
		v.texts = strings.Split(strings.TrimSuffix(content, "\n"), "\n")
	}
	v.origins = make([]*git.Origin, len(v.texts))
	return v
}

func (v *version) distinctOrigins() (origins []*git.Origin) {
	seen := map[*git.Origin]bool{nil: true}
	for _, o := range v.origins {
		if !seen[o] {
			seen[o], origins = true, append(origins, o)
		}
	}
	return origins
}

// names returns the file's names, past and present, as far as its origins show them.
func (v *version) names() []string {
	names := append([]string{v.path}, v.links...)
	for _, o := range v.distinctOrigins() {
		names = append(names, o.Path, cmp.Or(o.ParentPath, o.Path))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// assign sets the origin of count lines from first, which is counted from 1.
func (v *version) assign(first, count int, o *git.Origin) {
	for i := max(first-1, 0); i < min(first-1+count, len(v.origins)); i++ {
		v.origins[i] = o
	}
}
