package emit

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// FileEdit is the arguments of an edit that an agent records in some other form.
type FileEdit struct {
	Path    string `json:"path"`
	Old     string `json:"old_string,omitempty"`
	New     string `json:"new_string,omitempty"`
	Content string `json:"content,omitempty"`
	Diff    string `json:"diff,omitempty"`
}

// EditBetween returns the edit that turns one text of a file into another, less
// the lines that they share at either end.
func EditBetween(path, before, after string) FileEdit {
	if before == "" {
		return FileEdit{Path: path, Content: after}
	}
	from, to := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	for len(from) > 0 && len(to) > 0 && from[0] == to[0] {
		from, to = from[1:], to[1:]
	}
	for len(from) > 0 && len(to) > 0 && from[len(from)-1] == to[len(to)-1] {
		from, to = from[:len(from)-1], to[:len(to)-1]
	}
	return FileEdit{Path: path, Old: strings.Join(from, ""), New: strings.Join(to, "")}
}

// AsArguments returns plain data as JSON.
func AsArguments[T any](data T) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(data) // plain data cannot fail
	return strings.TrimSpace(text.String())
}

// CommandArguments returns the arguments of a call that runs a command line.
func CommandArguments(line string) string { return `{"command":` + AsArguments(line) + "}" }
