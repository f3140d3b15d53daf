package query

import (
	"slices"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/derived"
	"ctx/engine/internal/query/rank"
	"ctx/segment"
	"ctx/segment/storage/blob"
)

// What the parts of a page take when printed, in characters.
const (
	briefLine    = 135 // a result of one line, and as much for the heading and command of a longer one
	briefSnippet = 100
	leastQuotes  = 250 // room for a whole sentence or two
	fullSnippet  = 320
	fullQuotes   = 3 * fullSnippet // a snippet, a conclusion and a last word
)

// withOutcome is how many results have an Outcome. Each walks its turn, which may hold all the others.
const withOutcome = 1000

// shareBudget returns how many characters each result's quotes may take, or 0 for a
// result of one line. A reader seldom gets past the first few, so they get all the
// room that there is, in shares of 1, 1/2, 1/3 and so on.
func shareBudget(budget, results int) []int {
	rooms := make([]int, results)
	if budget == 0 {
		return slices.Repeat([]int{fullQuotes}, results)
	}
	if results == 0 {
		return rooms
	}
	spare := max(budget-results*briefLine, min(budget, leastQuotes))
	quoted := min(results, max(1, spare/(2*leastQuotes)))
	spare -= quoted * leastQuotes
	var shares float64
	for i := range quoted {
		shares += 1 / float64(i+1)
	}
	for i := range quoted {
		rooms[i] = min(fullQuotes, leastQuotes+int(float64(spare)/float64(i+1)/shares))
	}
	return rooms
}

// respond reads the text of a ranking's hits.
func (rd *Reader) respond(g *archive.Generation, req SearchRequest, found ranking) SearchResponse {
	q := found.query
	resp := SearchResponse{
		Query: rd.Mask(req.text()), Results: make([]Result, len(found.hits)), Retrieval: found.retrieval,
		Window: Window{req.Limit, len(found.hits), found.more}, Unsearched: unsearched(req.text(), q.Query), Confidence: Weak,
	}
	// The words of a query that holds a credential would give it away.
	mayRepeat := resp.Query == req.text()
	if mayRepeat {
		resp.Missing, resp.Corrections, resp.Gist = q.Missing, q.Corrections, q.Gist()
	}
	rooms := shareBudget(req.MaxChars, len(found.hits))
	if req.MaxChars > 0 && len(rooms) > 1 && !slices.ContainsFunc(found.hits, func(h rank.Hit) bool { return h.Fits }) {
		clear(rooms[1:]) // one quotation is enough to show that the rest are about something else
	}
	// Reading the hits' text is a third of a search, and each hit stands alone.
	blob.Each(len(found.hits), func(i int) {
		resp.Results[i] = rd.visibleResult(g, found, found.hits[i], wanted{room: rooms[i], outcome: i < withOutcome, snippet: req.Events || req.Sort == "time"})
		if req.Explain {
			resp.Results[i].Explain = &found.hits[i].Parts
		}
	})
	for i, hit := range found.hits {
		if hit.Fits && !resp.Results[i].hidden {
			resp.Confidence = Strong
		}
	}
	resp.Results = slices.DeleteFunc(resp.Results, func(r Result) bool { return r.hidden })
	for i := range resp.Results {
		resp.Results[i].Rank = i + 1
	}
	resp.Window.Returned = len(resp.Results)
	resp.Partial = len(resp.Results) > 0 && found.retrieval.EffectiveMode != derived.Semantic &&
		!slices.ContainsFunc(found.hits, func(h rank.Hit) bool { return h.Complete })
	if req.Explain {
		resp.Work = &found.work
	}
	return resp
}

// visibleResult is the result for a hit or, if that is hidden, for the next best match in its session.
func (rd *Reader) visibleResult(g *archive.Generation, found ranking, hit rank.Hit, want wanted) Result {
	if !g.Class(hit.Doc).IsEvent() {
		hit = inPlaceOfTitle(g, hit, found.filter)
	}
	r := rd.result(g, found.query, hit, want)
	for r.hidden && len(hit.Others) > 0 {
		next := hit.Others[0]
		hit.Doc, hit.Window, hit.More, hit.Others = next.Doc, next.Window, max(hit.More-1, 0), hit.Others[1:]
		if g.Class(hit.Doc).IsEvent() {
			r = rd.result(g, found.query, hit, want)
		}
	}
	return r
}

// inPlaceOfTitle turns a hit on a session's title into one on its best match, or its first words that pass f.
func inPlaceOfTitle(g *archive.Generation, hit rank.Hit, f segment.Filter) rank.Hit {
	if len(hit.Others) > 0 {
		hit.Doc, hit.Window, hit.More = hit.Others[0].Doc, hit.Others[0].Window, hit.More-1
		return hit
	}
	timeline := g.Timeline(hit.Session)
	hit.Doc = timeline[len(timeline)-1] // the title passed f with this one's time
	if at := slices.IndexFunc(timeline, func(doc uint32) bool { return g.Class(doc).IsSaid() && f.Passes(doc) }); at >= 0 {
		hit.Doc = timeline[at]
	}
	return hit
}
