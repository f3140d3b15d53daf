package git

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Attributes can make Git store a file in another form than the working tree has.
// Git itself converts line ends, $Id$ and encodings. A filter is a program, and is never run.

// attribute returns the value of a file's attribute, or "" if it has none.
func (r *Repository) attribute(path, name string) string {
	listing, _ := r.run("check-attr", "-z", name, "--", path) // then it has none
	fields := strings.Split(listing, "\x00")                  // path, name, value
	if len(fields) < 3 || slices.Contains([]string{"unspecified", "unset", "set"}, fields[2]) {
		return ""
	}
	return fields[2]
}

// Filter returns the name of the configured filter that Git would store a file through, or "".
func (r *Repository) Filter(path string) string {
	if !r.hasFilters {
		return ""
	}
	return r.attribute(path, "filter")
}

// Decoded returns a working file as UTF-8, if it has a working-tree-encoding that Git can convert from.
func (r *Repository) Decoded(path string) (content string, ok bool) {
	if r.attribute(path, "working-tree-encoding") == "" {
		return "", false
	}
	// A patch that adds the file shows it as Git would store it. That they differ is exit status 1.
	patch, _ := r.run("diff", "--no-index", "--text", "--no-color", "--no-textconv", "--no-ext-diff", "--", "/dev/null", "./"+path)
	_, hunk, ok := strings.Cut(patch, "\n@@ ")
	var text strings.Builder
	for line := range strings.Lines(hunk) {
		if added, isAdded := strings.CutPrefix(line, "+"); isAdded {
			text.WriteString(added)
		}
	}
	return text.String(), ok
}

// IsUntouched reports whether a working file is still the one that HEAD's version was made
// from. It goes by the size and time in Git's index, as comparing contents would need the filter.
func (r *Repository) IsUntouched(path string) bool {
	info, statErr := os.Stat(filepath.Join(r.Top, path))
	entry, err := r.run("ls-files", "--stage", "--debug", "--", path)
	_, blob := r.File("HEAD", path)
	if statErr != nil || err != nil || blob == "" || !strings.Contains(entry, " "+blob+" 0\t") {
		return false
	}
	changed := info.ModTime()
	hasTime := func(nanoseconds int) bool {
		return strings.Contains(entry, fmt.Sprintf(" mtime: %d:%d\n", changed.Unix(), nanoseconds))
	}
	// Some builds of Git keep whole seconds only.
	return (hasTime(changed.Nanosecond()) || hasTime(0)) && strings.Contains(entry, fmt.Sprintf(" size: %d\t", info.Size()))
}

// IsBinary reports whether Git would take content for binary, if no attribute said otherwise.
func IsBinary(content string) bool {
	return strings.Contains(content[:min(len(content), 8000)], "\x00")
}
