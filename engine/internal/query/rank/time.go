package rank

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/record"
	"ctx/segment"
	"ctx/segment/analysis"
)

// Latest is Search for the newest events that match by keyword. With no score
// to push weak matches down, it keeps those that have every word and quoted
// phrase, unless there are none.
func Latest(g *archive.Generation, req Request) (hits []Hit, more bool) {
	hits = latestOf(g, req, req.Query.withEveryWord(g), true)
	if len(hits) == 0 {
		hits = latestOf(g, req, req.Query.Matches(segment.Filter{}), false)
	}
	return hits[:min(len(hits), req.Limit)], len(hits) > req.Limit
}

// Newest is Latest for a search without words, of the given events.
func Newest(g *archive.Generation, req Request, events *roaring.Bitmap) (hits []Hit, more bool) {
	hits = latestOf(g, req, events, true)
	return hits[:min(len(hits), req.Limit)], len(hits) > req.Limit
}

// withEveryWord returns the documents that have each word, or for alternatives
// any. An identifier counts whole, or if it occurs nowhere by all its parts.
func (q *Query) withEveryWord(g *archive.Generation) *roaring.Bitmap {
	having := func(terms []int) (lists []*roaring.Bitmap) {
		for _, term := range terms {
			one := analysis.Query{Terms: []analysis.Term{q.Query.Terms[term]}}
			lists = append(lists, g.Index.Prepare(one).Matches(segment.Filter{}))
		}
		return lists
	}
	each := make([]*roaring.Bitmap, len(q.words))
	for i, w := range q.words {
		if slices.ContainsFunc(w.whole, q.occurs) {
			each[i] = roaring.FastOr(having(w.whole)...)
		} else {
			each[i] = roaring.FastAnd(having(w.parts)...)
		}
	}
	if q.anyOf {
		return roaring.FastOr(each...)
	}
	return roaring.FastAnd(each...)
}

// wholeShare says when all documents are checked for a phrase: once a round would take one in this many.
const wholeShare = 16

func latestOf(g *archive.Generation, req Request, docs *roaring.Bitmap, strict bool) (hits []Hit) {
	docs.AndNot(req.Filter.Deny)
	if req.Filter.Allow != nil {
		docs.And(req.Filter.Allow)
	}
	quoted := strict && slices.ContainsFunc(req.Query.Query.Phrases, func(p analysis.Phrase) bool { return p.Kind == analysis.Quoted })
	dropInexact := func(among *roaring.Bitmap) {
		if quoted {
			docs.AndNot(roaring.AndNot(among, req.Query.WithQuoted(among)))
		}
	}
	accept := func(doc uint32) bool { return g.Class(doc).Kind() == record.KindEvent && req.Filter.Passes(doc) }
	for n := max(depth, req.Limit+1); len(hits) <= req.Limit; n = min(4*n, int(g.Records())) {
		// A rare phrase would have most of docs put in order, which costs more than to check them all.
		if quoted && n > int(docs.GetCardinality())/wholeShare {
			docs = req.Query.WithQuoted(docs)
			quoted = false
		}
		newest := g.Newest(docs, req.Period, accept, n)
		if len(newest) == 0 {
			break
		}
		dropInexact(roaring.BitmapOf(newest...))
		for _, doc := range newest {
			if !docs.CheckedRemove(doc) || len(hits) > req.Limit {
				continue
			}
			if original := g.Original(doc); original != doc && req.Filter.Passes(original) {
				continue
			}
			hit := Hit{Doc: doc, Session: g.SessionKey(doc), Complete: strict, Fits: strict}
			if !req.Events {
				others := roaring.And(docs, g.EventsOf(hit.Session))
				dropInexact(others)
				hit.More = int(others.AndCardinality(docs))
				docs.AndNot(others)
			}
			hits = append(hits, hit)
		}
	}
	return hits
}
