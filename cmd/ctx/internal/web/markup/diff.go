package markup

import (
	"html/template"
	"strings"

	"ctx/engine/excerpt"
)

const (
	patchStart = "*** Begin Patch"
	renameFrom = "rename from "
	renameTo   = "rename to "
)

// IsPatch reports the text of a call that applies a patch in Codex's form.
func IsPatch(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), patchStart) }

// Diff renders an edit as the engine gives it, a patch in Codex's form or a unified diff, and counts its lines.
func Diff(text string) (diff template.HTML, added, removed int) {
	var out strings.Builder
	var l *language
	heading := func(file string) {
		l = languageOf(file)
		out.WriteString(`<span class="file">` + colour(file, nil) + "</span>")
	}
	out.WriteString(`<pre class="diff"><code>`)
	lines := strings.Split(strings.Trim(text, "\n"), "\n")
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		isHeader := strings.HasPrefix(line, "--- ") && i+1 < len(lines) && strings.HasPrefix(lines[i+1], "+++ ")
		isRename := strings.HasPrefix(line, renameFrom) && i+1 < len(lines) && strings.HasPrefix(lines[i+1], renameTo)
		switch {
		case isHeader:
			i++
			heading(fileOfHeader(line, lines[i]))
		case isRename:
			i++
			heading(line[len(renameFrom):] + " → " + lines[i][len(renameTo):])
			if i+2 < len(lines) && strings.HasPrefix(lines[i+1], "--- ") && strings.HasPrefix(lines[i+2], "+++ ") {
				i += 2
			}
		case line == patchStart, isIndexLine(line), excerpt.HasAnyPrefix(line, "*** End ", "diff --git ", "new file mode ", "deleted file mode ", "similarity index "):
		case line != "" && line[0] == '#':
			out.WriteString(`<span class="remark">` + colour(line[1:], nil) + "</span>")
		case strings.HasPrefix(line, "+"):
			added++
			out.WriteString("<ins>" + colour(line[1:], l) + "\n</ins>")
		case strings.HasPrefix(line, "-"):
			removed++
			out.WriteString("<del>" + colour(line[1:], l) + "\n</del>")
		case line == "" || line[0] == ' ':
			out.WriteString(`<span class="same">` + colour(strings.TrimPrefix(line, " "), l) + "\n</span>")
		case strings.HasPrefix(line, "@@"), line[0] == '\\':
			out.WriteString(`<span class="gap">` + colour(strings.TrimPrefix(line, "@@"), nil) + "\n</span>")
		default:
			heading(strings.TrimPrefix(strings.TrimPrefix(line, "*** "), "Update File: "))
		}
	}
	out.WriteString("</code></pre>")
	return template.HTML(out.String()), added, removed
}

// fileOfHeader reads the lines "--- a/old" and "+++ b/new".
func fileOfHeader(before, after string) string {
	if file := strings.TrimPrefix(after[len("+++ "):], "b/"); file != "/dev/null" {
		return file
	}
	return strings.TrimPrefix(before[len("--- "):], "a/") + " (deleted)"
}

// isIndexLine reports Git's "index 1a2b3c4..5d6e7f8 100644".
func isIndexLine(line string) bool {
	return strings.HasPrefix(line, "index ") && strings.Contains(line, "..")
}
