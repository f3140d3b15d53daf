package query

import (
	"cmp"
	"slices"
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/query/rank"
	"ctx/engine/record"
)

const (
	// matchesWeighed is how many of a session's best events decide its best exchanges.
	matchesWeighed = 40
	// exchangeRoom is the fewest characters that make one more exchange worth showing.
	exchangeRoom = 450
	// rival is the share of the best exchange's score at which a second one is shown even if both must be cut.
	rival = 0.7
	// neighbourRoom is how many characters of budget admit one more event around a match.
	neighbourRoom = 800
	// exchangesUnbounded is how many are shown when there is no budget.
	exchangesUnbounded = 10
)

// exchange is a request and all that followed it, up to the next request after a conclusion.
type exchange struct {
	events []uint32
	best   rank.Hit
	score  float64 // how well its best event matches
	said   float64 // and its best message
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
	matching := exchangesOf(s.g, timeline, found.hits)
	var parts []shownExchange
	left := req.MaxChars - transcriptFrame
	for i, x := range byPriority(s.g, matching) {
		isRival := i == 1 && x.score >= rival*matching[0].score && req.MaxChars >= 3*exchangeRoom
		if i == exchangesUnbounded || i > 0 && req.MaxChars > 0 && left < exchangeRoom && !isRival {
			break
		}
		part := rd.readExchange(s.g, x, req, found.query, i == 0)
		parts = append(parts, part)
		left -= part.size()
	}
	t.OtherExchanges = len(matching) - len(parts)
	slices.SortFunc(parts, func(a, b shownExchange) int { return cmp.Compare(a.events[0].Sequence, b.events[0].Sequence) })
	var claims []claim
	for _, part := range parts {
		t.Events, claims = append(t.Events, part.events...), append(claims, part.claims...)
		t.Skipped += part.skipped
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
	if at := slices.IndexFunc(found.hits, func(h rank.Hit) bool { return h.Doc == first.Doc }); at >= 0 {
		first = found.hits[at]
	}
	found.hits = slices.Insert(found.hits, 0, first)
	return found, nil
}

// shownExchange is the events of an exchange that are shown, before they are cut.
type shownExchange struct {
	events  []Event
	claims  []claim
	skipped int
}

// size is the room that the exchange needs: answers are wanted whole, and a part of anything else will do.
func (x shownExchange) size() (chars int) {
	for _, e := range x.events {
		if e.Role == record.Assistant && e.Type == record.Message {
			chars += e.size()
		} else {
			chars += min(e.size(), exchangeRoom)
		}
	}
	return chars
}

func (rd *Reader) readExchange(g *archive.Generation, x *exchange, req ShowRequest, q *rank.Query, isBest bool) (part shownExchange) {
	neighbours := len(x.events)
	if req.MaxChars > 0 {
		neighbours = req.MaxChars / neighbourRoom
	}
	var steps []step
	steps, part.skipped = x.steps(g, req.Mode, neighbours)
	for _, st := range steps {
		event := rd.shownEvent(g, st.doc, req)
		event.FoldedCalls = st.folded
		find := marker(q.Marks)
		if st.doc == x.best.Doc {
			find = orWindow(find, windowOf(excerpt.Plain(event.Text), x.best.Window))
		}
		part.events = append(part.events, event)
		part.claims = append(part.claims, claim{x.weightOf(g, st.doc, isBest), find})
	}
	return part
}

// orWindow marks the start of the window that matched by meaning, in a text where no word did.
func orWindow(find marker, window string) marker {
	start := excerpt.Prefix(excerpt.ShortLinks(strings.TrimPrefix(window, "```\n")), leastText)
	return func(text string) []excerpt.Mark {
		marks := find(text)
		if at := strings.Index(text, start); len(marks) == 0 && at >= 0 {
			return []excerpt.Mark{{Start: at, End: at + len(start), Weight: 1}}
		}
		return marks
	}
}

// weightOf is an event's claim on the budget. The reader came for the best exchange, and in each for its match and its answer.
func (x *exchange) weightOf(g *archive.Generation, doc uint32, isBest bool) int {
	weight := 1
	if g.Class(doc).IsAnswer() {
		weight = 4
	} else if doc == x.best.Doc {
		weight = 2
	}
	if isBest {
		weight *= 2
	}
	return weight
}

// exchangesOf returns the exchanges of a timeline that hold hits, best first.
func exchangesOf(g *archive.Generation, timeline []uint32, hits []rank.Hit) (matching []*exchange) {
	holding := map[uint32]*exchange{}
	for _, hit := range hits {
		x := holding[hit.Doc]
		if x == nil {
			from, _ := g.Seek(timeline, g.Sequence(hit.Doc))
			to := from + len(restOfExchange(g, hit.Doc))
			for from > 0 && !g.Class(timeline[from]).IsRequest() && !g.Class(timeline[from]).IsChunk() {
				from--
			}
			events := slices.Clone(timeline[from:min(to, len(timeline))])
			x = &exchange{events: slices.DeleteFunc(events, func(doc uint32) bool { return holding[doc] != nil }), best: hit}
			for _, doc := range x.events {
				holding[doc] = x
			}
			matching = append(matching, x)
		}
		x.score = max(x.score, hit.Own())
		if g.Class(hit.Doc).IsSaid() {
			x.said = max(x.said, hit.Own())
		}
	}
	return matching
}

// byPriority returns the exchanges in the order in which they get room: the best two, the last word on the topic, and the rest.
func byPriority(g *archive.Generation, matching []*exchange) []*exchange {
	const place = 2
	last := 0
	for i, x := range matching {
		if x.said >= rival*matching[0].score && g.Sequence(x.best.Doc) > g.Sequence(matching[last].best.Doc) {
			last = i
		}
	}
	if last <= place {
		return matching
	}
	return slices.Concat(matching[:place], matching[last:last+1], matching[place:last], matching[last+1:])
}

// steps returns the request, the answer and the best match, with up to n more
// of the mode's events around that match. It counts those that it leaves out.
func (x *exchange) steps(g *archive.Generation, mode string, n int) (steps []step, skipped int) {
	all := stepsOf(g, x.events, mode)
	at, _ := seekStep(g, all, g.Sequence(x.best.Doc))
	from := max(0, min(at-n/2, len(all)-n))
	kept := map[uint32]bool{x.best.Doc: true}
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
