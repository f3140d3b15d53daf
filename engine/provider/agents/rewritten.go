package agents

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"

	"ctx/engine/provider"
	"ctx/engine/record"
)

// add keys by its content an event of a session that is rewritten whole and has no
// ids. Keyed by their place, the turns after a rewind would replace those before it.
func (r repeats) add(o *provider.Output, e record.Event) { o.Event(r.key(contentKey(&e)), e) }

func contentKey(e *record.Event) string {
	kind := e.Role.String() + "/" + e.Type.String()
	if e.Flags.Has(record.Injected) {
		kind += "/injected"
	}
	if e.CallID != "" {
		return kind + "/" + e.CallID
	}
	return kind + "/" + provider.Hash(e.Text+e.Arguments)
}

// changedAt returns when a file was last written, for sources that hold no time.
func changedAt(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixMilli()
}

// attached returns base as text that the agent's program attached to a prompt.
func attached(base record.Event, text string) record.Event {
	base.Flags |= record.Injected
	return provider.Said(base, record.System, record.Notice, text)
}

// speaker returns the role that an agent's word for one stands for.
func speaker(word string) record.Role {
	switch strings.ToLower(word) {
	case "user", "human":
		return record.User
	case "assistant":
		return record.Assistant
	case "tool":
		return record.Tool
	}
	return record.System
}

// fileEdit is the arguments of an edit that an agent records in some other form.
type fileEdit struct {
	Path    string `json:"path"`
	Old     string `json:"old_string,omitempty"`
	New     string `json:"new_string,omitempty"`
	Content string `json:"content,omitempty"`
	Diff    string `json:"diff,omitempty"`
}

// editBetween returns the edit that turns one text of a file into another, less
// the lines that they share at either end.
func editBetween(path, before, after string) fileEdit {
	if before == "" {
		return fileEdit{Path: path, Content: after}
	}
	from, to := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	for len(from) > 0 && len(to) > 0 && from[0] == to[0] {
		from, to = from[1:], to[1:]
	}
	for len(from) > 0 && len(to) > 0 && from[len(from)-1] == to[len(to)-1] {
		from, to = from[:len(from)-1], to[:len(to)-1]
	}
	return fileEdit{Path: path, Old: strings.Join(from, ""), New: strings.Join(to, "")}
}

// asArguments returns plain data as JSON.
func asArguments[T any](data T) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(data) // plain data cannot fail
	return strings.TrimSpace(text.String())
}

// laterSecond moves a mark, in Unix seconds, up to a row's time. A wrong clock
// must not take it into the future, where it would hide later changes.
func laterSecond(mark, milliseconds int64) int64 {
	return max(mark, min(milliseconds/1000, time.Now().Unix()))
}
