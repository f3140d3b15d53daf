package rank

import (
	"slices"
	"strings"
	"unicode"

	"ctx/engine/record"
)

const (
	headingWeight  = 1.0 // of a word's IDF, for standing in a chunk's heading
	maxDefinitions = 20
)

// inHeading is what a chunk earns for the words of the query that its heading has.
func (s *search) inHeading(c *candidate, places [][]uint32) (sum float64) {
	if c.class.Type() != record.Note {
		return 0
	}
	words := s.g.HeadingWords(c.Doc)
	for i, at := range places {
		if len(at) > 0 && at[0] < words {
			sum += headingWeight * c.words[i]
		}
	}
	return sum
}

// liftDefinitions puts the chunks that declare the name asked for above all that use it.
func (s *search) liftDefinitions() {
	if s.Definition == "" || !s.byKeyword() {
		return
	}
	var docs []uint32
	for _, h := range s.Query.Top(maxDefinitions, narrowed(s.Filter, s.g.Defining(s.Definition)), &s.stats) {
		docs = append(docs, s.add(h.Doc).Doc)
	}
	slices.Sort(docs)
	s.Query.Inspect(docs, s.weigh)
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
