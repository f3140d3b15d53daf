package grep

import (
	"cmp"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/segment"
	"ctx/segment/analysis"
)

const (
	// mostLookUps bounds the work for a pattern of many words. The first few rule out the most.
	mostLookUps = 64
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
	pieces := slices.Concat(phrases...)
	// The longest is likely the rarest, and may spare the others.
	slices.SortStableFunc(pieces, func(a, b analysis.Piece) int { return cmp.Compare(len(b.Text), len(a.Text)) })
	for _, p := range pieces {
		if p.Starts != w.thorough {
			docs = w.holding(docs, p)
		}
	}
	for _, phrase := range phrases {
		if w.thorough && len(phrase) > 1 {
			docs = w.holding(docs, phrase...)
		}
	}
	for _, choice := range choices {
		docs = w.narrow(docs, choice)
	}
	return docs
}

func (w *narrower) holding(docs *roaring.Bitmap, pieces ...analysis.Piece) *roaring.Bitmap {
	if docs.GetCardinality() <= fewEvents || w.lookUps >= mostLookUps {
		return docs
	}
	w.lookUps += len(pieces)
	return w.index.Holding(docs, pieces...)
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
