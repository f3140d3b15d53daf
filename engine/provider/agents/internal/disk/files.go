// Package disk helps readers with the files that lie beside a transcript.
package disk

import (
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/goccy/go-yaml"

	"ctx/engine/provider"
)

// NextTo returns the path of a file, named from the folder that holds another.
func NextTo(path, name string) string { return provider.Under(filepath.Dir(path), name) }

// SideFile returns a Format's Beside for one file.
func SideFile(name string) func(string) []string {
	return func(path string) []string { return []string{NextTo(path, name)} }
}

// Kept returns a Format's Side for some files or folders next to the source.
func Kept(names ...string) func(path, native string) []string {
	return func(path, _ string) (paths []string) {
		for _, name := range names {
			paths = append(paths, NextTo(path, name))
		}
		return paths
	}
}

// FolderName returns the name of the folder that holds path.
func FolderName(path string) string { return filepath.Base(filepath.Dir(path)) }

// ContainsAll returns a Format's Sniff for text that has all the marks.
func ContainsAll(marks ...string) func(string) bool {
	return func(head string) bool {
		for _, mark := range marks {
			if !strings.Contains(head, mark) {
				return false
			}
		}
		return true
	}
}

// IndexEntry returns the flat object that names a session in an index of all of
// them. Parsing the whole index for each session would take quadratic time.
func IndexEntry(index, id string) provider.JSON {
	text, _ := provider.ReadText(index, 64<<20) // it is optional
	at := strings.LastIndex(text, `"`+id+`"`)
	start := strings.LastIndexByte(text[:max(0, at)], '{')
	// A title may hold braces.
	for end := at; start >= 0 && end < min(len(text), at+8<<10); end++ {
		if text[end] == '}' {
			if entry := provider.ParseJSON(text[start : end+1]); entry.Exists() {
				return entry
			}
		}
	}
	return provider.JSON{}
}

// ChangedAt returns when a file was last written, for sources that hold no time.
func ChangedAt(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixMilli()
}

// ObjectsIn yields the JSON objects of a log that is read whole, and reports the
// lines that are none. A last line with no end may still be being written.
func ObjectsIn(o *provider.Output, text string) iter.Seq[provider.JSON] {
	return func(yield func(provider.JSON) bool) {
		for line := range strings.Lines(text) {
			if object := provider.ParseJSON(line); object.IsObject() {
				if !yield(object) {
					return
				}
			} else if strings.HasSuffix(line, "\n") && strings.TrimSpace(line) != "" {
				o.Damaged("damaged line", line)
			}
		}
	}
}

// ReadYAML fills in what it can from a small side file, which is optional.
func ReadYAML[T any](path string, into *T) {
	if text, err := provider.ReadText(path, 1<<20); err == nil {
		_ = yaml.Unmarshal([]byte(text), into) // the agent reports its own damaged file
	}
}
