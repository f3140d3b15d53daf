package rank

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/core"
	"ctx/engine/record"
	"ctx/segment"
	"ctx/segment/analysis"
)

// Latest is Search for the newest events that match by keyword. With no score
// to push weak matches down, it keeps those that have every word and quoted
// phrase, unless there are none.
func Latest(g *core.Generation, req Request) (hits []Hit, more bool) {
	matches := req.Query.Matches(segment.Filter{Allow: req.Filter.Allow, Deny: req.Filter.Deny})
	tries := []*roaring.Bitmap{matches}
	if strict := req.Query.withEveryWord(g, matches); strict != nil {
		tries = slices.Insert(tries, 0, strict)
	}
	for i, docs := range tries {
		if hits = latestOf(g, req, docs, i < len(tries)-1); len(hits) > 0 {
			break
		}
	}
	return hits[:min(len(hits), req.Limit)], len(hits) > req.Limit
}

// Newest is Latest for a search without words, of the given events.
func Newest(g *core.Generation, req Request, events *roaring.Bitmap) (hits []Hit, more bool) {
	hits = latestOf(g, req, events, false)
	return hits[:min(len(hits), req.Limit)], len(hits) > req.Limit
}

// withEveryWord returns nil where it would be no narrower than matches.
func (q *Query) withEveryWord(g *core.Generation, matches *roaring.Bitmap) *roaring.Bitmap {
	if q.anyOf || len(q.words) < 2 {
		return nil
	}
	docs := matches.Clone()
	for _, w := range q.words {
		var one analysis.Query
		for _, term := range w.whole {
			one.Terms = append(one.Terms, q.Query.Terms[term])
		}
		docs.And(g.Index.Prepare(one).Matches(segment.Filter{}))
	}
	return docs
}

func latestOf(g *core.Generation, req Request, docs *roaring.Bitmap, strict bool) (hits []Hit) {
	quoted := strict && slices.ContainsFunc(req.Query.Query.Phrases, func(p analysis.Phrase) bool { return p.Kind == analysis.Quoted })
	accept := func(doc uint32) bool {
		ok := g.Class(doc).Kind() == record.KindEvent && Passes(req.Filter, doc)
		if ok && quoted {
			req.Query.Inspect([]uint32{doc}, func(ev segment.Evidence) { ok = req.Query.isExact(ev) })
		}
		return ok
	}
	for len(hits) <= req.Limit {
		newest := g.Newest(docs, accept, max(depth, req.Limit+1))
		if len(newest) == 0 {
			break
		}
		for _, doc := range newest {
			if !docs.CheckedRemove(doc) || len(hits) > req.Limit {
				continue
			}
			if original := g.Original(doc); original != doc && Passes(req.Filter, original) {
				continue
			}
			hit := Hit{Doc: doc, Session: g.SessionKey(doc), Complete: strict || req.Query.anyOf || len(req.Query.words) < 2}
			if !req.Events {
				others := roaring.And(docs, g.EventsOf(hit.Session))
				hit.More = int(others.GetCardinality())
				docs.AndNot(others)
			}
			hits = append(hits, hit)
		}
	}
	return hits
}
