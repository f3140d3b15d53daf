package rank

import (
	"maps"
	"slices"

	"ctx/engine/internal/archive/history"
)

const (
	// bestMessages is how many of the best messages pass a share of their score to their neighbours.
	bestMessages = 30
	// neighbourReach is how many events may lie between neighbouring messages.
	neighbourReach = 40
)

// addNeighbours makes candidates of the messages before and after the best ones, since
// an answer seldom repeats its question.
func (s *search) addNeighbours() {
	best := slices.DeleteFunc(slices.Collect(maps.Values(s.candidates)), func(c *candidate) bool { return !c.class.IsSaid() || c.keyword == 0 })
	slices.SortFunc(best, func(a, b *candidate) int { return s.compare(a.Doc, b.Doc, a.keyword, b.keyword) })
	var added []uint32
	for _, message := range best[:min(len(best), bestMessages)] {
		for _, way := range []history.Direction{history.Earlier, history.Later} {
			doc, ok := s.neighbour(message.Doc, way)
			if !ok || !s.Filter.Passes(doc) {
				continue
			}
			if s.candidates[doc] == nil {
				added = append(added, doc)
			}
			c := s.add(doc)
			c.neighbours = append(c.neighbours, message)
		}
	}
	s.scoreKeywords(added)
	for _, doc := range added {
		if s.candidates[doc].keyword == 0 && !s.byMeaning() { // a keyword hit has at least one of the words
			delete(s.candidates, doc)
		}
	}
}

func (s *search) neighbour(doc uint32, way history.Direction) (uint32, bool) {
	steps := 0
	for next := range s.g.Walk(doc, way) {
		if s.g.Class(next).IsSaid() {
			return next, true
		}
		steps++
		if steps == neighbourReach {
			break
		}
	}
	return 0, false
}

// addContext adds to each event a share of its best neighbour's score, and of the
// best score in its session, which may be its own.
func (s *search) addContext(events []*candidate) {
	share := contextShare
	if s.Events {
		share = eventContextShare
	}
	best := map[uint64]float64{}
	for _, c := range events {
		best[c.Session] = max(best[c.Session], c.Score)
		for _, message := range c.neighbours {
			c.Parts.Neighbour = max(c.Parts.Neighbour, neighbourShare*message.Score)
		}
	}
	for _, c := range events {
		c.Parts.Context = share * best[c.Session]
		if c.class.IsChunk() { // each chunk of a note is ranked alone
			c.Parts.Context = share * c.Score
		}
		c.Score += c.Parts.Neighbour + c.Parts.Context
	}
}
