package changes

import (
	"slices"
	"strings"
)

// A draft is what is known of a file, as it was and as it is now. A line holds its
// own ending, so an empty one stands for a line that is unknown.
type draft struct {
	before []string
	lines  []line
	ended  bool // the last line is the file's last
	// guessesNewline says that the last line may be the file's last, and lack its newline.
	guessesNewline bool
	// shifted says that an edit could not be placed, so line numbers may be off.
	shifted bool
}

type line struct {
	text string
	was  int // its index in before; -1 for one that was written since
}

// unknownLine stands for an unknown line where a draft is searched.
const unknownLine = "\x00\n"

func splitLines(text string) []string { return slices.Collect(strings.Lines(text)) }

// draftOf returns the draft of a file that has those lines, and has not changed yet.
func draftOf(texts []string, ended bool) *draft {
	d := &draft{before: texts, lines: make([]line, len(texts)), ended: ended}
	for i, text := range texts {
		d.lines[i] = line{text, i}
	}
	return d
}

// next returns a draft that starts from what d has come to.
func (d *draft) next() *draft {
	next := draftOf(d.texts(), d.ended)
	next.shifted, next.guessesNewline = d.shifted, d.guessesNewline
	return next
}

func (d *draft) texts() []string {
	texts := make([]string, len(d.lines))
	for i, l := range d.lines {
		texts[i] = l.text
	}
	return texts
}

func (d *draft) isWhole() bool {
	return d.ended && !slices.ContainsFunc(d.lines, func(l line) bool { return l.text == "" })
}

func (d *draft) isBlank() bool { return !d.ended && len(d.lines) == 0 }

// text returns the present text, with unknownLine for each line that is unknown.
func (d *draft) text() string {
	var text strings.Builder
	for _, l := range d.lines {
		if l.text == "" {
			l.text = unknownLine
		}
		text.WriteString(l.text)
	}
	return text.String()
}

// agrees reports whether a reading fits all that is known.
func (d *draft) agrees(r *reading) bool {
	end := r.first + len(r.lines)
	if d.ended && end > len(d.lines) || r.ended && end < len(d.lines) {
		return false
	}
	for i, seen := range r.lines {
		if r.first+i >= len(d.lines) {
			break
		}
		known := d.lines[r.first+i]
		if d.guessesNewline && r.first+i == len(d.lines)-1 && known.was >= 0 && r.same(known.text, seen+"\n") {
			continue
		}
		if known.text != "" && seen != "" && !r.same(known.text, seen) {
			return false
		}
	}
	return true
}

// fill takes the unknown lines from a reading that agrees, and reports whether there were any.
func (d *draft) fill(r *reading) (learnt bool) {
	switch last := len(d.lines) - 1; {
	case r.first+len(r.lines) > len(d.lines):
		d.guessesNewline = r.hidesNewline
	case r.first+len(r.lines) == len(d.lines) && len(r.lines) > 0 && d.guessesNewline && !r.hidesNewline && d.lines[last].was >= 0:
		d.guessesNewline, d.lines[last].text = false, "" // the line is taken anew below
	}
	for len(d.lines) < r.first+len(r.lines) {
		d.lines = append(d.lines, line{was: len(d.before)})
		d.before = append(d.before, "")
	}
	for i, seen := range r.lines {
		if l := &d.lines[r.first+i]; l.text == "" && seen != "" {
			l.text, d.before[l.was], learnt = seen, seen, true
		}
	}
	d.ended = d.ended || r.ended
	return learnt
}

// replace puts with in the place of a range of d.text(), which holds only known lines.
// It fails if that would join a line to one that is unknown.
func (d *draft) replace(text string, from, to int, with string) bool {
	start := strings.LastIndexByte(text[:from], '\n') + 1
	head := text[start:from] + with
	end := to
	if midLine := to > 0 && text[to-1] != '\n'; midLine || head != "" && !strings.HasSuffix(head, "\n") {
		rest, _, hasNewline := strings.Cut(text[to:], "\n")
		if rest+"\n" == unknownLine || !hasNewline && !d.ended {
			return false
		}
		end = min(to+len(rest)+1, len(text))
	}
	first := strings.Count(text[:start], "\n")
	count := len(splitLines(text[start:end]))
	d.lines = slices.Replace(d.lines, first, first+count, written(head+text[to:end])...)
	return true
}

func written(text string) (lines []line) {
	for text := range strings.Lines(text) {
		lines = append(lines, line{text, -1})
	}
	return lines
}

// usesCRLF reports whether the first known line ends with a carriage return and a newline.
func (d *draft) usesCRLF() bool {
	at := slices.IndexFunc(d.lines, func(l line) bool { return l.text != "" })
	return at >= 0 && strings.HasSuffix(d.lines[at].text, "\r\n")
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func withCRLF(text string) string { return strings.ReplaceAll(withLF(text), "\n", "\r\n") }
