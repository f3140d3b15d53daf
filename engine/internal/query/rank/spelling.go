package rank

import (
	"slices"
	"strings"
	"unicode"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/segment/analysis"
)

// maxCorrections bounds the walks of the dictionary for a pasted text.
const maxCorrections = 8

// correct looks for what was meant by each word that occurs nowhere. It fills in
// q.Corrections and q.Missing, and returns parsed with the corrections made.
func (q *Query) correct(g *archive.Generation, among *roaring.Bitmap, parsed analysis.Query) analysis.Query {
	absent := slices.DeleteFunc(slices.Clone(q.words), func(w word) bool {
		return w.weight > 0 && slices.ContainsFunc(w.whole, q.occurs) && occursAmong(g.Index, among, w.typed)
	})
	foreign := parsed.Language == analysis.Foreign
	meant := make([]string, len(absent))
	unknown := 0 // plain words that are like none in the index
	for i, w := range absent[:min(len(absent), maxCorrections)] {
		if !mayBeTypo(w, foreign) {
			continue
		}
		meant[i] = firstAmong(g, among, g.Index.Suggest(w.typed))
		if meant[i] == "" && len(w.parts) == 0 {
			unknown++
		}
	}
	// A language whose stop words are not listed shows by being mostly unknown.
	foreign = foreign || parsed.Language == analysis.Unsure && unknown >= 2 && 2*len(absent) > len(q.words)
	for i, w := range absent {
		if meant[i] != "" && mayBeTypo(w, foreign) {
			parsed = parsed.WithCorrection(w.position, meant[i])
			q.Corrections = append(q.Corrections, Correction{w.typed, meant[i]})
		} else if len(w.parts) == 0 || !all(w.parts, q.occurs) {
			q.Missing = append(q.Missing, w.typed)
		}
	}
	return parsed
}

// mayBeTypo reports whether a word that occurs nowhere may be corrected. A number or
// a hash that is one character off is another one. A word of another language is
// spelt right, though an English one is near: "rejeté" is not "rejected" mistyped.
// So in a foreign query only identifiers, which have parts, are corrected.
func mayBeTypo(w word, foreign bool) bool {
	if strings.ContainsFunc(w.typed, func(r rune) bool { return unicode.IsDigit(r) || r > unicode.MaxASCII }) {
		return false
	}
	return !foreign || len(w.parts) > 0
}
