package rank

import (
	"strings"
	"unicode"

	"ctx/engine/internal/archive"
	"ctx/segment"
	"ctx/segment/analysis"
)

// shortestPrefix is the fewest letters that are worth completing.
const shortestPrefix = 2

// Complete finishes the last word of a text that is being typed, unless a document that passes f has
// that word as it is. Of the words that it begins, it takes the commonest that such a document has.
func Complete(g *archive.Generation, f segment.Filter, text string) string {
	before := strings.TrimRightFunc(text, unicode.IsLetter)
	last := text[len(before):]
	if len(last) < shortestPrefix || passes(g, f, last) {
		return text
	}
	for _, word := range g.Index.Completions(last) {
		if passes(g, f, word) && g.Shows(word) {
			return before + word
		}
	}
	return text
}

// passes reports that a document which passes f has a word.
func passes(g *archive.Generation, f segment.Filter, word string) bool {
	plan := g.Index.Prepare(analysis.Parse(word))
	if len(plan.Terms) == 0 || plan.Terms[0].Docs > commonWord {
		return true
	}
	return !plan.Matches(f).IsEmpty()
}
