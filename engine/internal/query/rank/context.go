package rank

import (
	"maps"
	"slices"

	"ctx/engine/internal/archive/history"
)

const (
	// lenders is how many of the best messages lend to their neighbours.
	lenders = 30
	// neighbourReach is how many events may lie between neighbouring messages.
	neighbourReach = 40
)

// link makes candidates of the messages before and after the best ones, since
// an answer seldom repeats its question.
func (s *search) link() {
	best := slices.DeleteFunc(slices.Collect(maps.Values(s.candidates)), func(c *candidate) bool { return !c.class.IsSaid() || c.keyword == 0 })
	slices.SortFunc(best, func(a, b *candidate) int { return s.compare(a.Doc, b.Doc, a.keyword, b.keyword) })
	var added []uint32
	for _, lender := range best[:min(len(best), lenders)] {
		for _, way := range []history.Direction{history.Earlier, history.Later} {
			doc, ok := s.neighbour(lender.Doc, way)
			if !ok || !s.Filter.Passes(doc) {
				continue
			}
			if s.candidates[doc] == nil {
				added = append(added, doc)
			}
			c := s.add(doc)
			c.lenders = append(c.lenders, lender)
		}
	}
	s.inspect(added)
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

// borrow adds to each event a share of its best neighbour's score, and of the
// best score in its session, which may be its own.
func (s *search) borrow(events []*candidate) {
	best := map[uint64]float64{}
	for _, c := range events {
		best[c.Session] = max(best[c.Session], c.Score)
		for _, lender := range c.lenders {
			c.Parts.Neighbour = max(c.Parts.Neighbour, neighbourShare*lender.Score)
		}
	}
	for _, c := range events {
		c.Parts.Context = contextShare * best[c.Session]
		if c.class.IsChunk() { // chunks borrow nothing from each other
			c.Parts.Context = contextShare * c.Score
		}
		c.Score += c.Parts.Neighbour + c.Parts.Context
	}
}
