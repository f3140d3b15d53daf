package rank

import (
	"cmp"
	"slices"
	"strings"

	"ctx/engine/excerpt"
)

const (
	gistLength = 70 // characters
	// tellingWord is the fewest bytes of a word that is kept for its rarity. Shorter rare ones are mostly pieces of a path or an id.
	tellingWord = 4
)

// Gist returns a short form of the query: its words as corrected, in the order
// typed. Of a long query it keeps the rarest that fit.
func (q *Query) Gist() string {
	if q.foreign { // its words may be pairs of characters, and are sought by meaning
		return strings.TrimSuffix(excerpt.Head(q.text, gistLength), excerpt.Ellipsis)
	}
	words := slices.Clone(q.words)
	for i, w := range words {
		if at := slices.IndexFunc(q.Corrections, func(c Correction) bool { return c.From == w.typed }); at >= 0 {
			words[i].typed = q.Corrections[at].To
		}
		if len(w.typed) < tellingWord {
			words[i].weight = 0
		}
	}
	slices.SortStableFunc(words, func(a, b word) int { return cmp.Compare(b.weight, a.weight) })
	kept, length := 0, 0
	for kept < len(words) && (kept == 0 || length+len(words[kept].typed) <= gistLength) {
		length += len(words[kept].typed) + 1
		kept++
	}
	words = words[:kept]
	slices.SortFunc(words, func(a, b word) int { return a.position - b.position })
	typed := make([]string, len(words))
	for i, w := range words {
		typed[i] = w.typed
	}
	return strings.Join(typed, " ")
}
