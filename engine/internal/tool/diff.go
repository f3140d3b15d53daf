package tool

import (
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"ctx/engine/excerpt"
)

// Diff returns an editing call as a diff: each file's path, and then its lines
// after "-", "+" or a space, with "@@" between changes that lie apart. It has no
// line numbers, which a call does not give. It returns "" for any other call, and
// for one whose arguments are a patch already.
//
// Each text passes through mask before its lines are marked, as a credential may span several.
func Diff(name, arguments string, mask func(string) string) string {
	if !edits(name) || !isJSON(arguments) || strings.Contains(arguments, patchStart) {
		return ""
	}
	var out strings.Builder
	var file string
	for _, e := range Parse(name, arguments).Edits {
		if e.Path == file {
			out.WriteString("@@\n")
		} else {
			out.WriteString(e.heading() + "\n")
		}
		file = e.Path
		writeChange(&out, mask(e.Old), mask(e.New))
	}
	if out.Len() == 0 {
		return ""
	}
	for _, m := range scan(nil, arguments) {
		if m.key == keyOther && strings.Contains(m.raw, " ") && !isNumbered(m.name) { // such as the reason for the edit
			out.Write(m.append(nil))
		}
	}
	return mask(strings.TrimSuffix(out.String(), "\n"))
}

// isNumbered knows the keys of a call that lists its edits as old_str_1, new_str_1 and so on.
func isNumbered(key string) bool { return excerpt.HasAnyPrefix(key, "old_str_", "new_str_") }

func (e Edit) heading() string {
	switch {
	case e.Kind == Delete:
		return e.Path + " (deleted)"
	case e.MovedTo != "":
		return e.Path + " → " + e.MovedTo
	default:
		return e.Path
	}
}

func writeChange(out *strings.Builder, before, after string) {
	const headerLines = 4 // up to and with the first "@@"
	before, after = asLines(before), asLines(after)
	if before == after { // they differ in a credential, or in the last newline
		writeLines(out, "-", before)
		writeLines(out, "+", after)
		return
	}
	number := 0
	for line := range strings.Lines(string(diff.Diff("", []byte(before), "", []byte(after)))) {
		number++
		if strings.HasPrefix(line, "@@") {
			line = "@@\n"
		}
		if number > headerLines {
			out.WriteString(line)
		}
	}
}

func asLines(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

func writeLines(out *strings.Builder, sign, text string) {
	for line := range strings.Lines(text) {
		out.WriteString(sign + line)
	}
}
