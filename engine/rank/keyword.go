package rank

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"ctx/engine/core"
	"ctx/engine/record"
	"ctx/segment"
	"ctx/segment/analysis"
)

const (
	// lenders is how many of the best messages lend to their neighbours.
	lenders = 40
	// neighbourReach is how many events may lie between neighbouring messages.
	neighbourReach = 40
)

// inspect gives each candidate its keyword score.
func (s *search) inspect() {
	if !s.byKeyword() {
		return
	}
	s.Query.Inspect(slices.Sorted(maps.Keys(s.candidates)), s.weigh)
	s.borrow()
}

func (s *search) weigh(ev segment.Evidence) {
	c, q := s.candidates[ev.Doc], s.Query
	has := func(term int) bool { return len(ev.Positions[term]) > 0 }
	c.words, c.Complete = make([]float64, len(q.words)), len(q.words) > 0
	places := make([][]uint32, len(q.words))
	for i, w := range q.words {
		if at := slices.IndexFunc(w.whole, has); at >= 0 {
			c.words[i], places[i] = w.weight, ev.Positions[w.whole[at]]
		} else if len(w.parts) > 0 && all(w.parts, has) {
			c.words[i], places[i] = w.weight, ev.Positions[w.parts[0]]
		} else if !q.anyOf {
			c.Complete = false
		}
	}
	p := &c.Parts
	p.BM25, p.Nearness, p.Kind, p.Exact = float64(ev.BM25), q.nearness(places), kindWeight(c.class), q.isExact(ev)
	if p.Exact {
		// Where the very string was printed, it hardly matters who printed it.
		p.Kind = math.Sqrt(p.Kind)
	}
	// The first stage lifts a quoted phrase far above the rest. Here Exact does that.
	p.Phrases = min(float64(ev.Score-ev.BM25), p.BM25) * phraseShare
	p.Phrases += s.inHeading(c, places)
	c.keyword = (p.BM25 + p.Phrases + p.Nearness) * p.Kind
}

func (q *Query) isExact(ev segment.Evidence) bool {
	quoted := false
	for i, phrase := range q.Query.Phrases {
		if phrase.Kind == analysis.Quoted {
			if quoted = true; !ev.Phrases[i] {
				return false
			}
		}
	}
	switch {
	case quoted:
		return true
	case q.whole >= 0:
		return ev.Phrases[q.whole] && (q.literal || len(q.Query.Phrases[q.whole].Words) >= exactWords)
	default:
		return q.literal && len(q.words) > 0 && !slices.ContainsFunc(q.words, func(w word) bool {
			return !slices.ContainsFunc(w.whole, func(term int) bool { return len(ev.Positions[term]) > 0 })
		})
	}
}

// nearness rewards each word of the query for standing by the next two as it does in the query.
func (q *Query) nearness(places [][]uint32) (sum float64) {
	for i, a := range q.words {
		for j := i + 1; j < min(i+3, len(q.words)); j++ {
			b := q.words[j]
			if off := displacement(places[i], places[j], b.position-a.position); off <= int(nearReach) {
				sum += nearWeight * min(a.weight, b.weight) / float64((1+off)*(j-i))
			}
		}
	}
	return sum
}

// displacement returns how far the best pair of places is from being gap apart.
func displacement(first, second []uint32, gap int) int {
	best := math.MaxInt
	for i, j := 0, 0; i < len(first) && j < len(second) && best > 0; {
		off := int(second[j]) - int(first[i]) - gap
		if best = min(best, max(off, -off)); off < 0 {
			j++
		} else {
			i++
		}
	}
	return best
}

// borrow lets a message share the score of the one before or after it, since an
// answer seldom repeats its question. The neighbours of the best become candidates.
func (s *search) borrow() {
	var best []*candidate
	for _, c := range s.candidates {
		if c.class.IsSaid() && c.keyword > 0 {
			best = append(best, c)
		}
	}
	slices.SortFunc(best, func(a, b *candidate) int { return cmp.Or(cmp.Compare(b.keyword, a.keyword), s.compare(a.Hit, b.Hit)) })
	var added []uint32
	for _, lender := range best[:min(len(best), lenders)] {
		for _, way := range []core.Direction{core.Earlier, core.Later} {
			doc, ok := s.neighbour(lender.Doc, way)
			if !ok || !Passes(s.Filter, doc) {
				continue
			}
			if s.candidates[doc] == nil {
				added = append(added, doc)
			}
			c := s.add(doc)
			c.Parts.Neighbour = max(c.Parts.Neighbour, neighbourShare*lender.keyword)
		}
	}
	slices.Sort(added)
	s.Query.Inspect(added, s.weigh)
	for doc, c := range s.candidates {
		if c.keyword == 0 && !c.embedded { // a keyword hit has at least one of the words
			delete(s.candidates, doc)
		}
		c.keyword += c.Parts.Neighbour
	}
}

func (s *search) neighbour(doc uint32, way core.Direction) (uint32, bool) {
	steps := 0
	for next := range s.g.Walk(doc, way) {
		if class := s.g.Class(next); class.IsSaid() {
			return next, true
		} else if steps++; steps == neighbourReach || class.Type() == record.Note {
			break
		}
	}
	return 0, false
}
