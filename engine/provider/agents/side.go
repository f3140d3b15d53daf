package agents

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ctx/engine/provider"
	"ctx/engine/record"
)

// matching returns the paths in a folder that match the patterns. It keeps a root
// narrow where an agent's folder holds much else.
func matching(folder string, patterns ...string) (paths []string) {
	for i := 0; folder != "" && i < len(patterns); i++ {
		names, _ := fs.Glob(os.DirFS(folder), patterns[i]) // the patterns are valid
		for _, name := range names {
			paths = append(paths, provider.Under(folder, name))
		}
	}
	return paths
}

// nextTo returns the path of a file, named from the folder that holds another.
func nextTo(path, name string) string { return provider.Under(filepath.Dir(path), name) }

// sideFile returns a Format's Beside for one file.
func sideFile(name string) func(string) []string {
	return func(path string) []string { return []string{nextTo(path, name)} }
}

// folderName returns the name of the folder that holds path.
func folderName(path string) string { return filepath.Base(filepath.Dir(path)) }

// mentions returns a Format's Sniff for text that has all the marks.
func mentions(marks ...string) func(string) bool {
	return func(head string) bool {
		for _, mark := range marks {
			if !strings.Contains(head, mark) {
				return false
			}
		}
		return true
	}
}

// indexEntry returns the flat object that names a session in an index of all of
// them. Parsing the whole index for each session would take quadratic time.
func indexEntry(index, id string) provider.JSON {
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

// addCopyable adds an event that forks copy under the same key. The content counts
// too, since unrelated sessions may have equal keys.
func addCopyable(o *provider.Output, key string, e record.Event) {
	e.Origin = copyOrigin(o, key, &e)
	o.Event(key, e)
}

func copyOrigin(o *provider.Output, key string, e *record.Event) record.ID {
	return o.Origin(key + provider.Hash(e.Text) + provider.Hash(e.Arguments))
}

// localTime reads a time as Python's datetime.now writes it: local, with no zone.
func localTime(value provider.JSON) int64 {
	if t, err := time.ParseInLocation("2006-01-02T15:04:05", value.Str(), time.Local); err == nil {
		return max(0, t.UnixMilli())
	}
	return value.Time()
}
