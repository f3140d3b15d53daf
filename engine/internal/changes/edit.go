package changes

import (
	"slices"
	"strings"
	"unicode/utf8"

	"ctx/engine/internal/project"
	"ctx/engine/internal/tool"
)

// applyEdits applies the edits of one call, whose relative paths start at folder.
func (r *replay) applyEdits(c *call, folder string, edits []tool.Edit) {
	for len(edits) > 0 {
		n := 1
		for n < len(edits) && edits[n].Path == edits[0].Path {
			n++
		}
		path := project.Join(folder, edits[0].Path)
		f := r.touch(c, path)
		if size, ok := c.sizeBefore(); ok {
			f.checkSize(size)
		}
		if n == 1 {
			r.seeSnippet(c, f, edits[0])
		}
		from, unedited := 0, (*version)(nil)
		if edits[0].MovedTo != "" {
			unedited = f.lastVersion()
		}
		for _, e := range edits[:n] {
			from = f.apply(c, e, from)
		}
		if len(c.Omitted) > 0 || c.wasAmended() {
			f.alter()
		}
		f.suspect(c.doubt)
		f.cited, f.editedUntil = c.cited, c.result.Time
		if edits[0].MovedTo != "" {
			r.move(c, path, project.Join(folder, edits[0].MovedTo))
			r.moved[path] = unedited // the edited text was never at this path
		}
		edits = edits[n:]
	}
}

// apply makes one edit. A patch's hunks come in order, so each is sought from the offset that the last returned.
func (f *file) apply(c *call, e tool.Edit, from int) (next int) {
	switch {
	case e.Kind == tool.Delete:
		if e.Old != "" {
			f.see(&reading{lines: splitLines(e.Old), ended: true})
		}
		f.remove()
	case e.Kind == tool.Write && (e.Hunk.WholeLines || strings.Contains(c.Tool, "patch")):
		f.write(e.New, wasAbsent)
	case e.Kind == tool.Write, e.Old == "" && c.origin() == wasAbsent:
		f.write(e.New, c.origin())
	case e.Old == "" && e.New == "": // it only moves the file
	case e.Old == "":
		f.addUnplaced(e)
	default:
		return f.replace(c, e, from)
	}
	return 0
}

func (f *file) replace(c *call, e tool.Edit, from int) (next int) {
	if f.deleted {
		f.alter()
	}
	if f.draft.usesCRLF() && !strings.Contains(e.Old, "\r") {
		e.Old, e.New = withCRLF(e.Old), withCRLF(e.New)
		if e.Hunk.WholeLines { // tools differ in the endings that they give a patch's lines
			f.textDoubts.add(lineEndings)
		}
	}
	if e.Hunk.Line > 0 && e.Hunk.Line <= furthestLine {
		f.see(hunkReading(e))
	}
	text := f.draft.text()
	places := placesOf(text, e, from)
	if len(places) == 0 {
		if f.draft.isWhole() && !f.draft.shifted {
			f.textDoubts.add(changedUnseen)
			f.changeDoubts.add(changedUnseen)
		}
		f.addUnplaced(e)
		return 0
	}
	switch {
	case e.Everywhere && !f.draft.isWhole(), !e.Everywhere && !e.Hunk.WholeLines && len(places) > 1:
		f.textDoubts.add(notPlaced)
		f.changeDoubts.add(notPlaced)
	case e.Hunk.WholeLines && e.Hunk.Line == 0 && f.draft.ended && !strings.HasSuffix(text, "\n"):
		f.textDoubts.add(lastNewline) // some versions of apply_patch add one
	}
	if !e.Everywhere {
		places = places[:1]
	}
	// Claude Code takes the newline too when it deletes text that ends a line.
	if c.provider == "claude" && e.New == "" && !strings.HasSuffix(e.Old, "\n") {
		for _, ending := range [...]string{"\n", "\r\n"} {
			if longer := placesOf(text, tool.Edit{Old: e.Old + ending}, 0); len(longer) > 0 && !strings.HasSuffix(e.Old, "\n") {
				places, e.Old = longer, e.Old+ending
			}
		}
	}
	if !f.replaceAt(text, places, e) {
		f.addUnplaced(e)
		return 0
	}
	f.markChanged()
	return places[0] + len(e.New)
}

// replaceAt replaces an edit's old text at some offsets of the draft's text.
func (f *file) replaceAt(text string, places []int, e tool.Edit) bool {
	if len(places) > 1 && f.draft.isWhole() {
		f.draft.lines = written(strings.ReplaceAll(text, e.Old, e.New))
		return true
	}
	for i, at := range slices.Backward(places) {
		if !f.draft.replace(text, at, at+len(e.Old), e.New) {
			return false
		}
		if i > 0 {
			text = f.draft.text()
		}
	}
	return true
}

// placesOf returns the offsets in a draft's text where an edit may go, the likeliest first.
func placesOf(text string, e tool.Edit, from int) (places []int) {
	if !e.Hunk.WholeLines {
		from = 0
	}
	from = min(from, len(text))
	if e.Hunk.Line > 0 {
		from = 0
		for range min(e.Hunk.Line-1, len(text)) {
			from += strings.IndexByte(text[from:], '\n') + 1
		}
	} else if below := strings.Index(text[from:], e.Hunk.Below+"\n"); below >= 0 && e.Hunk.Below != "" {
		from += below
	}
	for {
		at := strings.Index(text[from:], e.Old)
		if at < 0 {
			return places
		}
		at += from
		isLineStart := at == 0 || text[at-1] == '\n'
		if e.Hunk.WholeLines && isLineStart {
			return []int{at}
		}
		if e.Hunk.WholeLines || at > 0 && text[at-1] == unknownLine[0] {
			from = at + 1
			continue
		}
		places, from = append(places, at), at+len(e.Old)
	}
}

// hunkReading returns the lines that a hunk of a unified diff shows. One that ends
// with a change is at the end of the file, or it would have a line of context there.
func hunkReading(e tool.Edit) *reading {
	old, replacement := splitLines(e.Old), splitLines(e.New)
	hasLeading := len(replacement) > 0 && old[0] == replacement[0]
	hasTrailing := len(replacement) > 0 && old[len(old)-1] == replacement[len(replacement)-1]
	return &reading{first: e.Hunk.Line - 1, lines: old, ended: hasLeading && !hasTrailing}
}

// addUnplaced adds an edit that is not among the known lines. A patch's hunk has
// whole lines around it, by which Git can find its place. Any other may begin in mid-line.
func (f *file) addUnplaced(e tool.Edit) {
	if !e.Hunk.WholeLines {
		e.Old, e.New = endLine(e.Old), endLine(e.New)
	}
	change := draftOf(append([]string{""}, splitLines(e.Old)...), false)
	change.lines = append(change.lines[:1], written(e.New)...)
	f.addLoose(change)
	if !e.Hunk.WholeLines {
		f.sections[len(f.sections)-1].applies, f.broken = false, true
	}
}

func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

// seeSnippet learns the lines around an edit from a result that shows them as they are after it.
func (r *replay) seeSnippet(c *call, f *file, e tool.Edit) {
	if e.Kind != tool.Replace || e.New == "" || e.Everywhere || f.draft.isWhole() || !strings.Contains(c.result.Text, "`cat -n`") {
		return
	}
	shown, _ := numberedLines(c.result.Text)
	if shown == nil || slices.Contains(shown.lines, "") {
		return
	}
	shown.dropShownNewline()
	if after := strings.Join(shown.lines, ""); strings.Count(after, e.New) == 1 {
		shown.lines = splitLines(strings.Replace(after, e.New, e.Old, 1))
		r.see(f, shown)
	}
}

// checkSize compares the draft with the size that an agent recorded for the file just before an edit.
func (f *file) checkSize(size int) {
	if !f.draft.isWhole() || f.deleted {
		return
	}
	if plain, escaped := sizesAsJSON(withLF(f.draft.text())); size == plain || size == escaped {
		f.textDoubts.drop(mayBeSwept, betweenRuns)
	} else {
		f.textDoubts.add(changedUnseen)
	}
}

// sizesAsJSON returns the length of a text inside a JSON string, with letters beyond ASCII as they are and as escapes.
func sizesAsJSON(text string) (plain, escaped int) {
	const escape = len(`\u0000`)
	for _, r := range text {
		switch {
		case r >= utf8.RuneSelf:
			plain += utf8.RuneLen(r)
			escaped += escape * (1 + min(int(r>>16), 1))
		case r >= ' ' && r != '"' && r != '\\':
			plain, escaped = plain+1, escaped+1
		case strings.ContainsRune("\"\\\b\f\n\r\t", r):
			plain, escaped = plain+2, escaped+2
		default:
			plain, escaped = plain+escape, escaped+escape
		}
	}
	return plain, escaped
}
