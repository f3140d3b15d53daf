package grep

import (
	"cmp"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/segment"
	"ctx/segment/analysis"
)

const (
	// These bound the work for a pattern of many words, in pieces. The first few rule out the most.
	mostLookUps   = 256
	longestPhrase = 8
	// fewEvents are read sooner than the index could rule them out.
	fewEvents = 8
)

// narrower asks the index which events may meet a need.
type narrower struct {
	index *segment.Index
	// thorough also seeks pieces inside words, and checks the order of words.
	// Otherwise it only looks up the pieces that start a word, which costs next to nothing.
	thorough bool
	lookUps  int
}

// narrow returns those of docs that may meet n. It may return docs itself.
func (w *narrower) narrow(docs *roaring.Bitmap, n need) *roaring.Bitmap {
	if n.one != nil {
		either := roaring.New()
		for _, each := range n.one {
			either.Or(w.narrow(docs, each))
		}
		return either
	}
	phrases, choices := partsOf(n)
	if !w.thorough {
		phrases = startingPieces(phrases)
	}
	// Order is dearer to check than presence. Of single pieces the longest is likely the rarest, and may spare the others.
	slices.SortStableFunc(phrases, func(a, b []analysis.Piece) int { return cmp.Or(len(a)-len(b), len(b[0].Text)-len(a[0].Text)) })
	for _, phrase := range phrases {
		if docs.GetCardinality() > fewEvents && w.lookUps < mostLookUps {
			phrase = phrase[:min(len(phrase), longestPhrase)]
			w.lookUps += len(phrase)
			docs = w.index.Holding(docs, phrase...)
		}
	}
	for _, choice := range choices {
		docs = w.narrow(docs, choice)
	}
	return docs
}

// startingPieces returns each piece that starts a word, as a phrase of its own.
func startingPieces(phrases [][]analysis.Piece) (singles [][]analysis.Piece) {
	for _, p := range slices.Concat(phrases...) {
		if p.Starts {
			singles = append(singles, []analysis.Piece{p})
		}
	}
	return singles
}

// partsOf returns the pieces of the literals that n needs all of, in runs that
// follow each other word by word, and the choices that it needs too.
func partsOf(n need) (phrases [][]analysis.Piece, choices []need) {
	if n.one != nil {
		return nil, []need{n}
	}
	if n.literal != nil {
		return analysis.Phrases(n.literal.text), nil
	}
	for _, each := range n.all {
		morePhrases, moreChoices := partsOf(each)
		phrases, choices = append(phrases, morePhrases...), append(choices, moreChoices...)
	}
	return phrases, choices
}
