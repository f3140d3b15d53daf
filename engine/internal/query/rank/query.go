package rank

import (
	"slices"
	"strings"
	"unicode"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/segment"
	"ctx/segment/analysis"
)

// Query is what the user typed, bound to an index.
type Query struct {
	*segment.Plan
	Corrections []Correction
	Missing     []string // words that occur nowhere

	text    string // as typed
	finder  *analysis.Finder
	words   []word
	whole   int  // the index of the phrase that is the entire query, or -1
	anyOf   bool // it lists alternatives
	foreign bool // it is not in English, and so perhaps not in the language of the history
	literal bool // it is one identifier, hash or path
}

// Correction is a word that occurs nowhere, and the one searched in its place.
type Correction struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// word is a word of the query with the terms that stand for it.
type word struct {
	typed        string
	position     int
	whole, parts []int // indexes of terms
	weight       float64
}

// NewQuery reads text. Each of alternatives is one more thing that may match.
func NewQuery(g *archive.Generation, text string, alternatives []string) *Query {
	return NewQueryAmong(g, nil, text, alternatives)
}

// NewQueryAmong is NewQuery that spells by the words of some documents alone, or of all if among is nil.
func NewQueryAmong(g *archive.Generation, among *roaring.Bitmap, text string, alternatives []string) *Query {
	ix := g.Index
	parsed := analysis.Parse(strings.Join(append([]string{text}, alternatives...), " "))
	q := &Query{Plan: ix.Prepare(parsed), text: text, whole: -1, anyOf: len(alternatives) > 0}
	q.words = q.groupWords()
	parsed = q.correct(g, among, parsed)
	if !q.anyOf {
		q.literal = isLiteral(text)
		if with := parsed.WithWholePhrase(); len(with.Phrases) > len(parsed.Phrases) {
			parsed, q.whole = with, len(with.Phrases)-1
			// A pasted error must be among the candidates even if its words are
			// common and its output is long. A question is rarely a quotation.
			if !isQuestion(text) {
				parsed.Phrases[q.whole].Kind = analysis.Joined
			}
		}
	}
	if q.whole >= 0 || len(q.Corrections) > 0 {
		q.Plan = ix.Prepare(parsed)
		q.words = q.groupWords()
	}
	q.foreign = parsed.Language == analysis.Foreign || parsed.Language == analysis.Unsure && q.knownShare() <= 0.5
	q.finder = parsed.Finder()
	return q
}

// Weight adds up the weights of the query's words, as Marks gives them.
func (q *Query) Weight() (sum float64) {
	for _, w := range q.words {
		sum += w.weight
	}
	return sum
}

// knownShare is the share of the query's words that occur somewhere.
func (q *Query) knownShare() float64 {
	return 1 - float64(len(q.Missing))/float64(max(len(q.words), 1))
}

func (q *Query) occurs(term int) bool { return q.Terms[term].Docs > 0 }

func all(terms []int, pass func(int) bool) bool {
	return !slices.ContainsFunc(terms, func(term int) bool { return !pass(term) })
}

func (q *Query) groupWords() (words []word) {
	for i, term := range q.Query.Terms {
		at := slices.IndexFunc(words, func(w word) bool { return w.position == term.Position })
		if at < 0 {
			at, words = len(words), append(words, word{typed: term.Word, position: term.Position})
		}
		w := &words[at]
		if term.Part {
			w.parts = append(w.parts, i)
		} else {
			w.whole = append(w.whole, i)
		}
		if q.occurs(i) {
			w.weight = max(w.weight, float64(q.Terms[i].IDF))
		}
	}
	return words
}

// HasMeaning reports whether a vector of the query is worth comparing. That of
// bare symbols, or of a hash or a number that occurs nowhere, is near to noise.
func (q *Query) HasMeaning() bool {
	return len(q.words) > 0 && (!q.literal || !strings.ContainsFunc(strings.Join(q.Missing, ""), unicode.IsDigit) || len(q.Missing) < len(q.words))
}

// isLiteral reports text that is one token of code rather than a word of prose.
func isLiteral(text string) bool {
	text = strings.Trim(text, " \t\n\"'`?.,")
	if len(text) < 4 || strings.ContainsFunc(text, unicode.IsSpace) {
		return false
	}
	camel := strings.ContainsFunc(text[1:], unicode.IsUpper)
	return camel || strings.ContainsAny(text, "_./:-0123456789")
}

func isQuestion(text string) bool {
	first, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(text)), " ")
	return strings.HasSuffix(strings.TrimSpace(text), "?") ||
		slices.Contains([]string{"how", "what", "when", "where", "which", "who", "why", "did", "does", "is"}, first)
}

// Marks returns where the query matches in text, each weighed by its rarity.
func (q *Query) Marks(text string) []excerpt.Mark {
	matches := q.finder.Find([]byte(text))
	marks := make([]excerpt.Mark, len(matches))
	for i, m := range matches {
		marks[i] = excerpt.Mark{Start: m.Start, End: m.End, Term: m.Term, Weight: float64(q.Terms[m.Term].IDF)}
	}
	return marks
}
