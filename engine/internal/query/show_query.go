package query

import (
	"cmp"
	"slices"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/query/rank"
	"ctx/engine/record"
)

const (
	// matchesWeighed is how many of a session's best events decide its best exchanges.
	matchesWeighed = 40
	// exchangeRoom is the fewest characters that make an exchange worth showing.
	exchangeRoom = 700
	// neighbourRoom is how many characters of budget admit one more event around a match.
	neighbourRoom = 400
	// exchangesUnbounded is how many are shown when there is no budget.
	exchangesUnbounded = 10
)

// exchange is a request and all that followed it up to the next.
type exchange struct {
	events []uint32
	best   uint32 // its best match
	score  float64
	said   float64 // the score of its best message
}

func marksOf(g *archive.Generation, query string) func(string) []excerpt.Mark {
	if query == "" {
		return nil
	}
	return rank.NewQuery(g, query, nil).Marks
}

// showMatching fills t with the exchanges that match the query best, in the session's order.
func (rd *Reader) showMatching(s *selection, req ShowRequest, t *Transcript) error {
	settings, err := rd.Settings()
	if err != nil {
		return err
	}
	found, err := rd.find(s, SearchRequest{Query: req.Query, Events: true, Limit: matchesWeighed}, settings.Semantic)
	if err != nil {
		return err
	}
	if len(found.hits) == 0 && len(found.query.Marks(t.Session.Title)) > 0 { // a search sent the reader here for the title
		rd.showPage(s.g, stepsOf(s.g, s.g.Timeline(s.only), req.Mode), req, t)
		return nil
	}
	matching, room := exchangesOf(s.g, s.only, found.hits), exchangesUnbounded
	if req.MaxChars > 0 {
		room = max(1, req.MaxChars/exchangeRoom)
	}
	shown := choose(s.g, matching, room)
	t.OtherExchanges = len(matching) - len(shown)
	var weights []int
	for _, x := range shown {
		weight, neighbours := 1, len(x.events)
		if req.MaxChars > 0 {
			neighbours = req.MaxChars / len(shown) / neighbourRoom
		}
		steps, skipped := x.steps(s.g, req.Mode, neighbours)
		t.Skipped += skipped
		if x == matching[0] {
			weight = 2
		}
		for _, st := range steps {
			event := rd.eventView(s.g, st.doc)
			event.FoldedCalls = st.folded
			// Answers are what the reader came for.
			t.Events, weights = append(t.Events, event), append(weights, weight)
			if s.g.Class(st.doc).IsAnswer() {
				weights[len(weights)-1] *= 3
			}
		}
	}
	if req.MaxEvents > 0 && len(t.Events) > req.MaxEvents {
		t.Events, t.Skipped = t.Events[:req.MaxEvents], t.Skipped+len(t.Events)-req.MaxEvents
	}
	if req.MaxChars > 0 {
		fit(t.Events, weights, req.MaxChars, found.query.Marks)
	}
	return nil
}

// exchangesOf returns the exchanges that hold hits, best first.
func exchangesOf(g *archive.Generation, session uint64, hits []rank.Hit) (matching []*exchange) {
	timeline := g.Timeline(session)
	opens := func(i int) bool {
		class := g.Class(timeline[i])
		return i == 0 || class.IsRequest() || class.IsChunk()
	}
	byStart := map[int]*exchange{}
	for _, hit := range hits {
		from, _ := g.Seek(timeline, g.Sequence(hit.Doc))
		for !opens(from) {
			from--
		}
		x := byStart[from]
		if x == nil {
			to := from + 1
			for to < len(timeline) && !opens(to) {
				to++
			}
			x = &exchange{events: timeline[from:to], best: hit.Doc, score: hit.Score}
			byStart[from], matching = x, append(matching, x)
		}
		if g.Class(hit.Doc).IsSaid() {
			x.said = max(x.said, hit.Score)
		}
	}
	return matching
}

// choose returns up to n exchanges in the session's order: the best, and the last word on the topic.
func choose(g *archive.Generation, matching []*exchange, n int) []*exchange {
	inOrder := func(a, b *exchange) int { return cmp.Compare(g.Sequence(a.best), g.Sequence(b.best)) }
	shown := slices.Clone(matching[:min(n, len(matching))])
	if len(shown) > 1 {
		last := shown[0]
		for _, x := range matching {
			if x.said >= onTopic*shown[0].score && inOrder(x, last) > 0 {
				last = x
			}
		}
		if !slices.Contains(shown, last) {
			shown[len(shown)-1] = last
		}
	}
	slices.SortFunc(shown, inOrder)
	return shown
}

// steps returns the request, the answer and the best match, with up to n more
// of the mode's events around that match. It counts those that it leaves out.
func (x *exchange) steps(g *archive.Generation, mode string, n int) (steps []step, skipped int) {
	all := stepsOf(g, x.events, mode)
	at, _ := seekStep(g, all, g.Sequence(x.best))
	from := max(0, min(at-n/2, len(all)-n))
	kept := map[uint32]bool{x.best: true}
	for _, st := range append(stepsOf(g, x.events, Lite), all[from:min(from+n, len(all))]...) {
		kept[st.doc] = true
	}
	folded := 0
	for _, doc := range x.events {
		if kept[doc] {
			steps, folded = append(steps, step{doc, folded}), 0
		} else if g.Class(doc).Type() == record.ToolCall {
			folded++
		}
	}
	return steps, len(slices.DeleteFunc(all, func(st step) bool { return kept[st.doc] }))
}

// fit cuts events to a budget, which they share by weight. What short ones leave goes to the rest.
func fit(events []Event, weights []int, budget int, find func(string) []excerpt.Mark) {
	order, total := make([]int, len(events)), 0
	for i := range events {
		order[i], total = i, total+weights[i]
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(len(events[a].Text)*weights[b], len(events[b].Text)*weights[a]) })
	budget -= (len(events) + 3) * eventFrame // three lines open and close a transcript
	for _, i := range order {
		events[i].cut(find, max(80, budget*weights[i]/total))
		budget, total = budget-(events[i].size()-eventFrame), total-weights[i]
	}
}
