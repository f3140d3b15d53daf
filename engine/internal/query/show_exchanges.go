package query

import (
	"cmp"
	"slices"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/fault"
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

// showExchanges fills t with the exchange at req.At and those that match the query best, in the session's order.
func (rd *Reader) showExchanges(s *selection, req ShowRequest, t *Transcript) error {
	found, err := rd.findInSession(s, req)
	if err != nil {
		return err
	}
	timeline := s.g.Timeline(s.only)
	if len(found.hits) == 0 && len(found.query.Marks(t.Session.Title)) > 0 { // only the title matches
		rd.showPage(s.g, stepsOf(s.g, timeline, req.Mode), req, t)
		return nil
	}
	matching, room := exchangesOf(s.g, timeline, found.hits), exchangesUnbounded
	if req.MaxChars > 0 {
		room = max(1, req.MaxChars/exchangeRoom)
	}
	shown := choose(s.g, matching, room)
	t.OtherExchanges = len(matching) - len(shown)
	var claims []claim
	for _, x := range shown {
		neighbours := len(x.events)
		if req.MaxChars > 0 {
			neighbours = req.MaxChars / len(shown) / neighbourRoom
		}
		steps, skipped := x.steps(s.g, req.Mode, neighbours)
		t.Skipped += skipped
		for _, st := range steps {
			event := rd.shownEvent(s.g, st.doc, req)
			event.FoldedCalls = st.folded
			t.Events = append(t.Events, event)
			claims = append(claims, claim{x.weightOf(s.g, st.doc, x == matching[0]), found.query.Marks})
		}
	}
	if req.MaxEvents > 0 && len(t.Events) > req.MaxEvents {
		t.Events, t.Skipped = t.Events[:req.MaxEvents], t.Skipped+len(t.Events)-req.MaxEvents
	}
	if req.MaxChars > 0 {
		fit(t.Events, claims, req.MaxChars)
	}
	return nil
}

// findInSession ranks a session's events for the query, after the one at req.At.
func (rd *Reader) findInSession(s *selection, req ShowRequest) (found ranking, err error) {
	found.query = rank.NewQuery(s.g, "", nil)
	if req.Query != "" {
		settings, err := rd.Settings()
		if err != nil {
			return found, err
		}
		found, err = rd.find(s, SearchRequest{Query: req.Query, Events: true, Limit: matchesWeighed}, settings.Semantic)
		if err != nil {
			return found, err
		}
	}
	if req.At == 0 {
		return found, nil
	}
	timeline := s.g.Timeline(s.only)
	place, _ := s.g.Seek(timeline, req.At)
	if place == len(timeline) {
		return found, fault.New(fault.ErrNotFound, "the session has no event number %d", req.At)
	}
	first := rank.Hit{Doc: timeline[place]}
	if len(found.hits) > 0 {
		first.Score = found.hits[0].Score
	}
	found.hits = slices.Insert(found.hits, 0, first)
	return found, nil
}

// weightOf is an event's claim on the budget. The reader came for the best exchange, and in each for its match and its answer.
func (x *exchange) weightOf(g *archive.Generation, doc uint32, isBest bool) int {
	weight := 1
	if g.Class(doc).IsAnswer() {
		weight = 4
	} else if doc == x.best {
		weight = 2
	}
	if isBest {
		weight *= 3
	}
	return weight
}

// exchangesOf returns the exchanges of a timeline that hold hits, best first.
func exchangesOf(g *archive.Generation, timeline []uint32, hits []rank.Hit) (matching []*exchange) {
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
