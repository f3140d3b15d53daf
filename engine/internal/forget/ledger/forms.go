package ledger

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"ctx/engine/excerpt"
	"ctx/engine/internal/tool"
	"ctx/engine/record"
)

// This file finds a forgotten text in its other forms, by its fold.

const (
	// shortFold is the length from which equal folds are surely the same text. A
	// shorter one must also have the same words, and be no part of a longer word.
	shortFold = 20
	// leastUnframed is the shortest fold that Unframed returns. Below it the frame may be part of
	// the text: forgetting "Wait…" must not erase every "Wait".
	leastUnframed = 12
)

// foldedEntry returns the entry that finds a text by its fold, if that is safe.
func foldedEntry(text string) (Entry, bool) {
	folded := fold(text)
	if len(folded) < window || len(folded) > 2*MaxText || strings.Contains(Mark, folded) {
		return Entry{}, false
	}
	t := newText(folded)
	t.Folded = true
	if len(folded) < shortFold {
		t.Words = t.sum(foldWords(text))
	}
	return Entry{Text: t}, true
}

// Unframed returns a text less what ctx prints around stored text: code fences,
// the prompt of a command, and the ellipses of a cut.
func Unframed(text string) string {
	bare := text
	if first, rest, _ := strings.Cut(bare, "\n"); strings.HasPrefix(first, "```") &&
		strings.HasSuffix(rest, "\n"+strings.TrimRightFunc(first, unicode.IsLetter)) {
		bare = rest[:strings.LastIndexByte(rest, '\n')]
	}
	bare = strings.TrimSpace(strings.Trim(strings.TrimPrefix(bare, "$ "), excerpt.Ellipsis))
	if len(fold(bare)) < leastUnframed {
		return text
	}
	return bare
}

// buffers spare an import an allocation for each field.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// findFolded returns where s holds a text of a Folded entry.
func (m *matcher) findFolded(s string) (found []span) {
	if m == nil || len(s) == 0 {
		return nil
	}
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = appendFold((*buffer)[:0], s)
	folded := stringOf(*buffer)
	matches := m.matches(folded)
	if len(matches) == 0 {
		return nil
	}
	var offsets []int
	for _, at := range matches {
		offsets = append(offsets, max(at.from-1, 0), at.from, at.to-1, at.to)
	}
	unitOf := origins(s, offsets)
	splitsWord := func(at int) bool {
		before, _ := utf8.DecodeLastRuneInString(folded[:at])
		after, _ := utf8.DecodeRuneInString(folded[at:])
		return isWordRune(before) && isWordRune(after) && unitOf[at-1].to >= unitOf[at].from
	}
	for _, at := range matches {
		whole := span{excerpt.EscapeStart(s, unitOf[at.from].from), unitOf[at.to-1].to}
		t := at.entry
		if t.Words.IsZero() || !splitsWord(at.from) && !splitsWord(at.to) && t.sum(foldWords(s[whole.from:whole.to])) == t.Words {
			found = append(found, whole)
		}
	}
	return found
}

// isWordRune leaves out the scripts that are written without spaces.
func isWordRune(r rune) bool {
	const firstCJK = 0x2e80
	return r < firstCJK && unicode.In(r, unicode.L, unicode.N, unicode.M)
}

// findAcross is findFolded for a text that was cut into parts. It returns the spans of each part.
func (m *matcher) findAcross(parts []string) [][]span {
	found := make([][]span, len(parts))
	for _, joint := range [...]string{"\n", ""} { // a cut may fall inside a word
		starts := make([]int, len(parts))
		for i := 1; i < len(parts); i++ {
			starts[i] = starts[i-1] + len(parts[i-1]) + len(joint)
		}
		for _, at := range m.findFolded(strings.Join(parts, joint)) {
			after, _ := slices.BinarySearch(starts, at.from+1)
			for i := after - 1; i < len(parts) && starts[i] < at.to; i++ {
				if from, to := max(at.from-starts[i], 0), min(at.to-starts[i], len(parts[i])); from < to {
					found[i] = append(found[i], span{from, to})
				}
			}
		}
	}
	return found
}

// redactCall returns a call's arguments less a text that only shows when the call
// is made readable, because it runs over the tool's name or several arguments.
func (l *Ledger) redactCall(call *record.Event) string {
	arguments := call.Arguments
	if l.folded == nil || arguments == "" {
		return arguments
	}
	lines := l.linesInCall(call.Tool, arguments)
	if len(lines) == 0 {
		return arguments
	}
	var pieces *matcher
	whole := fold(arguments)
	for _, line := range lines {
		// The name of a credential is printed before its value.
		if _, value, named := strings.Cut(line, `="`); named && !strings.Contains(whole, fold(line)) {
			line = strings.TrimSuffix(value, `"`)
		}
		if entry, ok := foldedEntry(line); ok {
			entry.Text.Words = record.ID{} // the text may start or end inside a word
			pieces = pieces.with(entry.Text)
		}
	}
	arguments = replaceSpans(arguments, pieces.findFolded(arguments), justMark)
	if len(l.linesInCall(call.Tool, arguments)) > 0 {
		return Mark
	}
	return arguments
}

// linesInCall returns the lines of forgotten text in a readable call, less the tool's name.
func (l *Ledger) linesInCall(name, arguments string) (lines []string) {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = tool.AppendText(append(append((*buffer)[:0], name...), ' '), name, arguments)
	for _, at := range l.folded.findFolded(stringOf(*buffer)) {
		if from := max(at.from, len(name)+1); from < at.to {
			lines = append(lines, strings.Split(string((*buffer)[from:at.to]), "\n")...)
		}
	}
	return lines
}

// redactHeaded erases a forgotten text that starts in a chunk's heading and ends in its text. The
// two are printed and indexed one after the other.
func (l *Ledger) redactHeaded(chunk *record.Event) (heading, text string) {
	if l.folded == nil || chunk.Heading == "" {
		return chunk.Heading, chunk.Text
	}
	found := l.folded.findAcross([]string{chunk.Heading, chunk.Text})
	return replaceSpans(chunk.Heading, found[0], justMark), replaceSpans(chunk.Text, found[1], markWithLines)
}
