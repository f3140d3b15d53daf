package excerpt

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Ellipsis stands where text was left out.
const Ellipsis = "…"

// Head returns the start of text on one line of at most n characters.
func Head(text string, n int) string {
	var line strings.Builder
	count := 0
	for word := range strings.FieldsSeq(text) {
		if count > 0 {
			line.WriteByte(' ')
		}
		word = Prefix(word, n+1)
		line.WriteString(word)
		count += 1 + utf8.RuneCountInString(word)
		if count > n+1 {
			return atWord(Prefix(line.String(), n-1)) + Ellipsis
		}
	}
	return line.String()
}

// Prefix returns the first n characters of text.
func Prefix(text string, n int) string {
	for at := range text {
		if n <= 0 {
			return text[:at]
		}
		n--
	}
	return text
}

// WordReach is how far, in bytes, a cut moves to fall between words.
const WordReach = 16

// atWord drops a word that a cut has broken, unless it is long.
func atWord(text string) string {
	if at := strings.LastIndexFunc(text, unicode.IsSpace); at > 0 && len(text)-at < WordReach {
		return text[:at]
	}
	return text
}

// Mark is a place in a text where a query matched.
type Mark struct {
	Start, End int     // bytes
	Term       int     // marks of one term count once
	Weight     float64 // higher for a rarer term
}

// Around returns one line of at most n characters, from the part of text that
// holds the most weight of marks, which are in order.
func Around(text string, marks []Mark, n int) string {
	start := focus(text, marks, n)
	if start == 0 {
		return Head(text, n)
	}
	return Ellipsis + Head(text[start:], n-1)
}

// Passage is Around with the lines kept.
func Passage(text string, marks []Mark, n int) string {
	start, lead := focus(text, marks, n), ""
	if start > 0 {
		lead = Ellipsis
	}
	if cut := Prefix(text[start:], n); len(cut) < len(text)-start {
		return lead + atWord(cut) + Ellipsis
	}
	return lead + text[start:]
}

// focus returns where in text to start reading n characters.
func focus(text string, marks []Mark, n int) int {
	if len(marks) == 0 || len(Prefix(text, n)) == len(text) {
		return 0
	}
	first, last := densest(marks, n*3/4)
	if marks[last].End <= len(Prefix(text, n-WordReach)) {
		return 0
	}
	// Lead in with a third of the room left over, or more near the end of the text.
	start := marks[first].Start
	room := max(0, n-WordReach-utf8.RuneCountInString(text[start:marks[last].End]))
	unused := n - 1 - utf8.RuneCountInString(Prefix(text[start:], n))
	from := start
	for lead := max(room/3, unused); lead > 0 && from > 0; lead-- {
		_, width := utf8.DecodeLastRuneInString(text[:from])
		from -= width
	}
	if from == 0 {
		return 0
	}
	for _, boundary := range []string{"\n", ". ", " "} {
		if at := strings.Index(text[from:start], boundary); at >= 0 {
			return from + at + len(boundary)
		}
	}
	return from
}

// densest returns the run of marks within width bytes whose distinct terms
// weigh most. Of equal runs it takes the first.
func densest(marks []Mark, width int) (first, last int) {
	counts := map[int]int{}
	var weight, best float64
	from := 0
	for to, m := range marks {
		counts[m.Term]++
		if counts[m.Term] == 1 {
			weight += m.Weight
		}
		for from < to && (m.End-marks[from].Start > width || counts[marks[from].Term] > 1) {
			counts[marks[from].Term]--
			if counts[marks[from].Term] == 0 {
				weight -= marks[from].Weight
			}
			from++
		}
		if weight > best+1e-9 {
			best, first, last = weight, from, to
		}
	}
	return first, last
}

// RarestFirst makes the rarest word outweigh all the others together.
func RarestFirst(marks []Mark) []Mark {
	var most float64
	for _, m := range marks {
		most = max(most, m.Weight)
	}
	for i, m := range marks {
		if m.Weight == most {
			marks[i].Weight *= 1000
		}
	}
	return marks
}
