package tool

import (
	"bytes"
	"strconv"
	"strings"
)

const patchStart = "*** Begin Patch"

// ParsePatch returns the edits of a unified diff or of an apply_patch envelope, one for each hunk.
func ParsePatch(patch string) []Edit { return parsePatch("", patch) }

// parsePatch reads a patch whose hunks are for file until it names another. It
// also knows SEARCH/REPLACE blocks.
func parsePatch(file, patch string) []Edit {
	if strings.Contains(patch, " SEARCH\n") && strings.Contains(patch, "\n=======") && file != "" && !strings.HasPrefix(patch, "@@") {
		return parseBlocks(file, patch)
	}
	p := patcher{file: Edit{Path: file}}
	envelope := false
	for rest := patch; rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		line = strings.TrimSuffix(line, "\r")
		switch {
		case strings.HasPrefix(line, "*** "):
			envelope = true
			p.directive(line[len("*** "):])
		case !envelope && strings.HasPrefix(line, "--- ") && strings.HasPrefix(rest, "+++ "):
			var next string
			next, rest, _ = strings.Cut(rest, "\n")
			p.header(diffPath(line, "a/"), diffPath(next, "b/"))
		case strings.HasPrefix(line, "@@"):
			p.flush()
			p.open, p.place = true, placeOf(line)
		case p.open:
			p.add(line)
		}
	}
	p.begin(Edit{})
	return p.edits
}

// A patcher gathers hunks.
type patcher struct {
	edits    []Edit
	file     Edit // what the hunks of the present file have in common
	listed   bool // the file has an edit already
	open     bool // inside a hunk
	place    Hunk
	lastSign byte
	old, new []byte
}

// placeOf reads a hunk's heading: "@@ -12,3 +14,4 @@" in a unified diff, and "@@ func main() {" in an envelope.
func placeOf(heading string) Hunk {
	rest := strings.TrimSpace(heading[len("@@"):])
	if words := strings.Fields(rest); len(words) >= 3 && words[0][0] == '-' && words[2] == "@@" {
		start, _, _ := strings.Cut(words[1], ",")
		line, _ := strconv.Atoi(start) // 0 if it is no number
		return Hunk{Line: max(line, 0)}
	}
	return Hunk{Below: rest}
}

func (p *patcher) directive(line string) {
	verb, path, _ := strings.Cut(line, ": ")
	path = strings.TrimSpace(path)
	switch verb {
	case "Add File":
		p.begin(Edit{Kind: Write, Path: path})
	case "Update File":
		p.begin(Edit{Path: path})
	case "Delete File":
		p.begin(Edit{Kind: Delete, Path: path})
	case "Move to":
		p.file.MovedTo = path
	case "End Patch":
		p.begin(Edit{})
	}
	p.open = p.file.Path != ""
}

func (p *patcher) header(from, to string) {
	if p.file.Path != "" && !p.listed && !p.open {
		p.file = Edit{} // the patch names its own file
	}
	switch {
	case from == "/dev/null":
		p.begin(Edit{Kind: Write, Path: to})
	case to == "/dev/null":
		p.begin(Edit{Kind: Delete, Path: from})
	case from != to:
		p.begin(Edit{Path: from, MovedTo: to})
	default:
		p.begin(Edit{Path: from})
	}
}

func diffPath(line, prefix string) string {
	path, _, _ := strings.Cut(line[len("--- "):], "\t")
	return strings.TrimPrefix(strings.TrimSpace(path), prefix)
}

func (p *patcher) add(line string) {
	if line == "" {
		line = " "
	}
	switch sign := line[0]; sign {
	case ' ', '-', '+':
		if sign != '+' {
			p.old = append(append(p.old, line[1:]...), '\n')
		}
		if sign != '-' {
			p.new = append(append(p.new, line[1:]...), '\n')
		}
		p.lastSign = sign
	case '\\': // "No newline at end of file"
		if p.lastSign != '+' {
			p.old = bytes.TrimSuffix(p.old, []byte("\n"))
		}
		if p.lastSign != '-' {
			p.new = bytes.TrimSuffix(p.new, []byte("\n"))
		}
	default:
		p.flush()
	}
}

// begin ends the present file, which is listed even if it is only moved or deleted.
func (p *patcher) begin(file Edit) {
	p.flush()
	if !p.listed && (p.file.Kind != Replace || p.file.MovedTo != "") {
		p.edits = append(p.edits, p.file)
	}
	p.file, p.listed = file, false
}

func (p *patcher) flush() {
	if len(p.old)+len(p.new) > 0 {
		hunk := p.file
		hunk.Old, hunk.New, hunk.Hunk = string(p.old), string(p.new), p.place
		hunk.Hunk.WholeLines = true
		p.edits, p.listed = append(p.edits, hunk), true
	}
	p.old, p.new = p.old[:0], p.new[:0]
	p.open, p.place = false, Hunk{}
}

func parseBlocks(file, patch string) (edits []Edit) {
	for _, block := range strings.Split(patch, " SEARCH\n")[1:] {
		old, rest, _ := strings.Cut(block, "=======\n")
		if end := strings.Index(rest, " REPLACE"); end >= 0 {
			edits = append(edits, Edit{Path: file, Old: old, New: strings.TrimRight(rest[:end], "+>")})
		}
	}
	return edits
}
