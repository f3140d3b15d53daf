package rank

import (
	"slices"
	"strings"
	"unicode"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/segment"
	"ctx/segment/analysis"
)

const (
	maxDefinitions = 20
	commonWord     = 2000 // documents; a word in so many is no typo, and costly to look for
	maxTried       = 30   // suggestions
)

// liftDefinitions puts the chunks that declare the name asked for above all that use it.
func (s *search) liftDefinitions() {
	if s.Definition == "" || !s.byKeyword() {
		return
	}
	var docs []uint32
	for _, h := range s.Query.Top(maxDefinitions, s.Filter.Within(s.g.Notes.Defining(s.Definition)), &s.stats) {
		docs = append(docs, s.add(h.Doc).Doc)
	}
	s.scoreKeywords(docs)
	var best float64
	for _, c := range s.candidates {
		best = max(best, c.keyword)
	}
	for _, doc := range docs {
		c := s.candidates[doc]
		c.keyword, c.Parts.Exact, c.Complete = c.keyword+best, true, true
	}
}

// NameIn returns the name in code that a query asks for, if that is all it
// does: sync.WaitGroup, "func Open", "Vec::push()". A plain word is no such name.
func NameIn(query string) (name string) {
	declared := false
	for word := range strings.FieldsSeq(query) {
		switch word {
		case "func", "def", "fn", "function", "method", "class", "type", "struct", "interface", "trait", "enum", "const", "var",
			"definition", "declaration", "defined":
			declared = true
		case "where", "is", "of", "the":
		default:
			if name != "" {
				return ""
			}
			name = strings.ReplaceAll(strings.Trim(word, "\"'`()?."), "::", ".")
		}
	}
	if declared || strings.ContainsAny(name, "._") || strings.ContainsFunc(name, unicode.IsUpper) {
		return name
	}
	return ""
}

// occursAmong reports whether a word of the index is in one of some documents.
// A typo that is somewhere in history must still be corrected in a project's notes.
func occursAmong(ix *segment.Index, among *roaring.Bitmap, word string) bool {
	if among == nil {
		return true
	}
	q := analysis.Parse(word)
	q.Terms = slices.DeleteFunc(q.Terms, func(t analysis.Term) bool { return t.Part })
	plan := ix.Prepare(q)
	return len(q.Terms) == 0 || plan.Terms[0].Docs > commonWord || !plan.Matches(segment.Filter{Allow: among}).IsEmpty()
}

// firstAmong returns the first word that may be suggested, or "".
func firstAmong(g *archive.Generation, among *roaring.Bitmap, words []string) string {
	for _, word := range words[:min(len(words), maxTried)] {
		if occursAmong(g.Index, among, word) && g.Shows(word) {
			return word
		}
	}
	return ""
}
