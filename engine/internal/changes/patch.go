package changes

import (
	"fmt"
	"slices"
	"strings"

	"ctx/engine/internal/mask"
)

// parts returns a file's change. If its first and last texts are both known, that is one section.
func (f *file) parts() (parts []section, isNet bool) {
	all := append(slices.Clone(f.sections), section{f.draft, !f.broken})
	first := all[0]
	if len(all) > 1 && first.applies && first.ended && !slices.Contains(first.before, "") && f.draft.isWhole() && !f.draft.shifted {
		return []section{{&draft{before: first.before, lines: f.draft.lines, ended: true, guessesNewline: first.guessesNewline || f.draft.guessesNewline && !f.isWritten}, true}}, true
	}
	return all, false
}

// A filePatch is a file's change in Git's format.
type filePatch struct {
	applicable string
	rest       string // what Git could not apply, or must not
}

// describe fills in a file's counts and doubts, and returns its patch.
func (f *file) describe(view *File, masker mask.Masker) (patch filePatch) {
	var found doubts
	found.add(f.changeDoubts...)
	parts, isNet := f.parts()
	if isNet { // how it got from one text to the other does not matter
		found.drop(notRecorded, notPlaced, oldUnknown)
	}
	found.add(f.textDoubts...)
	applies := !slices.Contains(view.Doubts, elsewhere)
	heading := view.heading(true)
	if f.deleted && !isNet && (len(parts) > 1 || f.broken) { // Git deletes a file only if it is shown all of it
		applies = false
	}
	for _, part := range parts {
		d := diffOf(part.draft)
		added, removed := d.counts()
		view.Added, view.Removed = view.Added+added, view.Removed+removed
		if part.guessesNewline && !d.avoidLastLine() {
			found.add(lastNewline)
		}
		hunks, isMasked := maskedHunks(d, masker)
		if isMasked {
			found.add(masked)
		}
		if !d.canApply() {
			found.add(notPlaced)
		}
		applies = applies && part.applies && d.canApply() && !isMasked
		switch {
		case hunks == "":
		case applies:
			patch.applicable += heading + hunks
			heading = view.heading(false)
		default:
			patch.rest += hunks
		}
	}
	view.netCounts()
	isBare := patch.applicable == "" && patch.rest == "" && view.Status != Modified // an empty file, or one that only moved
	if isBare && applies {
		patch.applicable, _, _ = strings.Cut(heading, "--- ")
	}
	found.add(view.Doubts...)
	view.Doubts = found
	return patch
}

// netCounts corrects the sum of a change's sections, in which a line that came and went counts on both sides.
func (f *File) netCounts() {
	switch f.Status {
	case Added:
		f.Added, f.Removed = max(0, f.Added-f.Removed), 0
	case Deleted:
		f.Added, f.Removed = 0, max(0, f.Removed-f.Added)
	}
}

// maskedHunks masks each side as a whole, since a credential may be known only by the lines around it.
func maskedHunks(d diff, masker mask.Masker) (hunks string, isMasked bool) {
	plain := d.String()
	if plain == "" {
		return "", false
	}
	d.before, d.after = maskedLines(d.before, masker), maskedLines(d.after, masker)
	hunks = masker.Mask(d.String())
	return hunks, hunks != plain
}

func maskedLines(lines []string, masker mask.Masker) []string {
	var whole strings.Builder
	for _, text := range lines {
		whole.WriteString(strings.TrimSuffix(text, "\n") + "\n")
	}
	if masker.Mask(whole.String()) == whole.String() {
		return lines
	}
	hidden := masker.MaskedLines(whole.String())
	out := make([]string, len(lines))
	for i, text := range lines {
		if i < len(hidden) {
			out[i] = hidden[i]
		}
		if strings.HasSuffix(text, "\n") {
			out[i] += "\n"
		}
	}
	return out
}

// heading returns the lines before a section's hunks. Only the first creates, moves or deletes the file.
func (f *File) heading(isFirst bool) string {
	from, to := quotePath("a/"+f.Path), quotePath("b/"+f.Path)
	old, replacement, extra := from, to, ""
	switch {
	case !isFirst:
	case f.Status == Added:
		old, extra = "/dev/null", "new file mode 100644\n"
	case f.Status == Deleted:
		replacement, extra = "/dev/null", "deleted file mode 100644\n"
	case f.Status == Renamed:
		from = quotePath("a/" + f.OldPath)
		old, extra = from, fmt.Sprintf("rename from %s\nrename to %s\n", quotePath(f.OldPath), quotePath(f.Path))
	}
	return fmt.Sprintf("diff --git %s %s\n%s--- %s\n+++ %s\n", from, to, extra, old, replacement)
}

// quotePath spells a path as Git does, so that no name can pass for a line of the patch.
func quotePath(path string) string {
	if !strings.ContainsFunc(path, func(r rune) bool { return r <= ' ' || r == '"' || r == '\\' || r == 0x7f }) {
		return path
	}
	var quoted strings.Builder
	for _, c := range []byte(path) {
		if c < ' ' || c == '"' || c == '\\' || c == 0x7f {
			fmt.Fprintf(&quoted, `\%03o`, c)
		} else {
			quoted.WriteByte(c)
		}
	}
	return `"` + quoted.String() + `"`
}

// text returns a file's patch, with its doubts and what cannot be applied as comments, which Git skips.
func (p filePatch) text(f *File) string {
	var out strings.Builder
	for _, doubt := range f.Doubts {
		fmt.Fprintf(&out, "# %s is not exact: %s\n", quotePath(f.Path), doubt)
	}
	out.WriteString(p.applicable)
	if p.rest != "" {
		fmt.Fprintf(&out, "# Not applied to %s:\n", quotePath(f.Path))
	}
	for text := range strings.Lines(p.rest) {
		out.WriteString("# " + text)
	}
	return out.String()
}
