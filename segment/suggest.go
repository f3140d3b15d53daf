package segment

import (
	"bytes"
	"cmp"
	"maps"
	"math/bits"
	"slices"

	"ctx/segment/analysis"
)

// The words dictionary holds tokens before stemming, because stems are neither
// readable nor near a misspelling. Its count is of occurrences, and its value
// the spelling: nothing, or uvarint capitals and uvarint underscores.
const (
	minSuggestible = 3
	maxSuggestible = 32
	// Very short words are not suggested, as each is one edit away from too many others.
	minCorrectable = 4
	minTwoEdits    = 8
)

func isSuggestible(word []byte) bool { return len(word) <= maxSuggestible && isListed(word) }

// isListed reports a token that belongs in the words dictionary. Holding relies
// on it to have every token that differs from its stem.
func isListed(word []byte) bool {
	return len(word) >= minSuggestible &&
		!slices.ContainsFunc(word, func(c byte) bool { return (c < 'a' || c > 'z') && (c < 0x80 || c >= 0xe0) })
}

// spelling is how an identifier was written: a bit for each letter that
// was a capital, and for each that followed an underscore.
type spelling struct{ capitals, underscores uint32 }

func spellingOf(written []byte) spelling {
	var s spelling
	bit, letters := uint32(1), uint32(0)
	for _, c := range written {
		switch {
		case c >= 0x80:
			return spelling{}
		case c == '_':
			s.underscores |= bit
			continue
		case c >= 'A' && c <= 'Z':
			s.capitals |= bit
		}
		letters, bit = letters|bit, bit<<1
	}
	if s.underscores&letters == 0 && (s.capitals == 1 || s.capitals == letters) {
		return spelling{} // a plain word
	}
	return s
}

// plainer returns the spelling with fewer marks. Keeping that one, rather than the
// first, makes a suggestion the same in whatever order the documents came.
func (s spelling) plainer(other spelling) spelling {
	marks := func(s spelling) int { return bits.OnesCount32(s.capitals) + bits.OnesCount32(s.underscores) }
	if cmp.Or(marks(other)-marks(s), cmp.Compare(other.capitals, s.capitals), cmp.Compare(other.underscores, s.underscores)) < 0 {
		return other
	}
	return s
}

func readSpelling(stored []byte) spelling {
	if len(stored) == 0 {
		return spelling{}
	}
	capitals, stored := uvarint(stored)
	underscores, _ := uvarint(stored)
	return spelling{uint32(capitals), uint32(underscores)}
}

func (s spelling) append(out []byte) []byte {
	if s == (spelling{}) {
		return out
	}
	return appendUvarints(out, int(s.capitals), int(s.underscores))
}

// spell writes a folded word in this spelling.
func (s spelling) spell(word string) string {
	var out []byte
	for i, c := range []byte(word) {
		if s.underscores>>i&1 != 0 {
			out = append(out, '_')
		}
		out = append(out, c-byte(s.capitals>>i&1)*('a'-'A'))
	}
	return string(out)
}

// suggestion is a word that may have been meant.
type suggestion struct {
	word     string
	spelling spelling
	edits    int // a completion counts as one
	count    int // of the word, in dead documents too
	stem     string
	docs     int // that have the stem
}

type suggestions map[string]*suggestion

func (all suggestions) add(s *Segment, word []byte, e entry, edits int) {
	if len(word) > maxSuggestible {
		return
	}
	spelt := readSpelling(s.words.value(e))
	known := all[string(word)]
	if known == nil {
		known = &suggestion{word: string(word), spelling: spelt, edits: edits}
		all[known.word] = known
	}
	known.count += e.count
	known.spelling = known.spelling.plainer(spelt)
}

// Suggest returns what may have been meant by a word that is found nowhere, for
// Query.WithCorrection, the likeliest first: the words that it begins or is one
// edit from, then two edits if it is long, each by frequency. An edit adds,
// drops or changes a letter, or swaps two.
func (ix *Index) Suggest(word string) []string {
	typed := analysis.AppendFolded(nil, []byte(word))
	if len(typed) < minCorrectable || !isSuggestible(typed) {
		return nil
	}
	all := suggestions{}
	for _, s := range ix.segments {
		all.addNear(s, typed)
	}
	if words := all.ranked(ix); len(words) > 0 {
		return words
	}
	for _, variant := range firstLetterEdits(typed) {
		for _, s := range ix.segments {
			if e := s.words.lookup(variant); e.count > 0 {
				all.add(s, variant, e, 1)
			}
		}
	}
	return all.ranked(ix)
}

// Completions returns the words that begin with prefix, the commonest first.
func (ix *Index) Completions(prefix string) []string {
	const mostRanked = 16 // ranking looks each word up in every segment, and a short prefix begins thousands
	typed := analysis.AppendFolded(nil, []byte(prefix))
	all := suggestions{}
	for _, s := range ix.segments {
		for word, e := range s.words.withPrefix(typed) {
			all.add(s, word, e, 1)
		}
	}
	byCount := slices.SortedFunc(maps.Values(all), func(a, b *suggestion) int { return cmp.Or(b.count-a.count, cmp.Compare(a.word, b.word)) })
	for _, rare := range byCount[min(len(byCount), mostRanked):] {
		delete(all, rare.word)
	}
	return all.ranked(ix)
}

// Containing returns the longer words that have part in them, the commonest first. It reads every word.
func (ix *Index) Containing(part string) []string {
	typed := analysis.AppendFolded(nil, []byte(part))
	if len(typed) < minCorrectable || !isSuggestible(typed) {
		return nil
	}
	all := suggestions{}
	for _, s := range ix.segments {
		for word, e := range s.words.withPrefix(nil) {
			if len(word) > len(typed) && bytes.Contains(word, typed) {
				all.add(s, word, e, 1)
			}
		}
	}
	return all.ranked(ix)
}

// ranked orders words by the live documents that they find, and leaves out those
// that find none. Of equals the longer is likelier, as a dropped letter is the commonest
// slip. A word's own count only decides among words that find the same documents.
func (all suggestions) ranked(ix *Index) (words []string) {
	docs := map[string]int{}
	for _, s := range all {
		s.stem = string(analysis.AppendStem(nil, []byte(s.word)))
		if _, counted := docs[s.stem]; !counted {
			docs[s.stem] = ix.lookupLive(s.stem).docs
		}
		s.docs = docs[s.stem]
	}
	for _, s := range slices.SortedFunc(maps.Values(all), func(a, b *suggestion) int {
		return cmp.Or(a.edits-b.edits, b.docs-a.docs, len(b.stem)-len(a.stem), cmp.Compare(a.stem, b.stem), b.count-a.count, cmp.Compare(a.word, b.word))
	}) {
		if s.docs > 0 {
			words = append(words, s.spelling.spell(s.word))
		}
	}
	return words
}

// addNear adds the near words that have the same first letter as typed.
func (all suggestions) addNear(s *Segment, typed []byte) {
	limit, letters := 1+count(len(typed) >= minTwoEdits), letterSet(typed)
	for word, e := range s.words.withPrefix(typed[:1]) {
		if len(word) > len(typed) && bytes.HasPrefix(word, typed) {
			all.add(s, word, e, 1)
		} else if bits.OnesCount32(letterSet(word)^letters) <= 2*limit && isNear(word, typed, limit) && !bytes.Equal(word, typed) {
			all.add(s, word, e, 2-count(isNear(word, typed, 1)))
		}
	}
}

// letterSet has a bit for each letter of word. An edit changes at most two of
// them, which rules out most words far sooner than isNear does.
func letterSet(word []byte) (set uint32) {
	for _, c := range word {
		set |= 1 << (c % 32)
	}
	return set
}

// isNear reports whether at most this many edits turn a into b.
func isNear(a, b []byte, edits int) bool {
	if len(a) > len(b)+edits || len(b) > len(a)+edits {
		return false
	}
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) == 0 || len(b) == 0 {
		return true
	}
	return edits > 0 && (isNear(a[1:], b[1:], edits-1) || isNear(a[1:], b, edits-1) || isNear(a, b[1:], edits-1) ||
		len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && isNear(a[2:], b[2:], edits-1))
}

// firstLetterEdits returns the words that are one edit from typed, at its start.
func firstLetterEdits(typed []byte) [][]byte {
	variants := [][]byte{typed[1:], append([]byte{typed[1], typed[0]}, typed[2:]...)}
	for c := byte('a'); c <= 'z'; c++ {
		variants = append(variants, append([]byte{c}, typed...), append([]byte{c}, typed[1:]...))
	}
	return slices.DeleteFunc(variants, func(v []byte) bool { return v[0] == typed[0] })
}
