package chunk

import (
	"path"
	"strings"
)

// Pasted cuts a text that is Markdown, unless it or its label says otherwise.
func Pasted(label, text string) []Chunk { return split(nameFor(label, text), text, (*cutter).markdown) }

// nameFor returns the name of a file that might hold a text. The label is only
// a hint: "Next.js" or "about config.yaml" names a subject, not a format.
func nameFor(label, text string) string {
	var fenced, headed, python bool
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \t\n")
		fenced = fenced || fenceOf(line) != ""
		headed = headed || strings.HasPrefix(line, "#") && strings.HasPrefix(strings.TrimLeft(line, "#"), " ")
		python = python || strings.HasPrefix(line, "def ") && strings.Contains(line, "(") && strings.HasSuffix(line, ":")
	}
	ext := strings.ToLower(path.Ext(label))
	lang := languageOf(ext)
	isCode := lang != nil || ext == ".json" || ext == ".jsonc"
	switch {
	case isCode && fenced:
		return ""
	case lang != nil && lang.comment == "#":
		return label
	case isCode && (headed || !strings.ContainsAny(text, "{[;=")):
		return ""
	case !isCode && python && !fenced && ext != ".md":
		return ".py"
	default:
		return label
	}
}
