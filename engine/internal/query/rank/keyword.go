package rank

import (
	"math"
	"slices"

	"ctx/segment"
	"ctx/segment/analysis"
)

// scoreKeywords gives candidates their keyword scores.
func (s *search) scoreKeywords(docs []uint32) {
	if s.byKeyword() {
		slices.Sort(docs)
		s.Query.Inspect(docs, s.scoreKeyword)
	}
}

func (s *search) scoreKeyword(ev segment.Evidence) {
	c, q := s.candidates[ev.Doc], s.Query
	has := func(term int) bool { return len(ev.Positions[term]) > 0 }
	c.words, c.Complete = make([]float64, len(q.words)), len(q.words) > 0
	c.length = ev.Length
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
	p.Lead = s.lead(c, places)
	c.keyword = (p.BM25 + p.Phrases + p.Nearness + p.Lead) * p.Kind * s.favour(c, favouredKeyword)
}

func (q *Query) isExact(ev segment.Evidence) bool {
	quoted := false
	for i, phrase := range q.Query.Phrases {
		if phrase.Kind == analysis.Quoted {
			quoted = true
			if !ev.Phrases[i] {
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

// lead rewards the words that come early, where a text says what it is about.
// Those in the heading of a note's chunk count most.
func (s *search) lead(c *candidate, places [][]uint32) (sum float64) {
	var heading uint32
	if c.class.IsChunk() {
		heading = s.g.Notes.HeadingWords(c.Doc)
	}
	for i, at := range places {
		if len(at) > 0 && at[0] < heading {
			sum += headingWeight * c.words[i]
		} else if len(at) > 0 {
			sum += leadWeight * c.words[i] / (1 + float64(at[0])/leadReach)
		}
	}
	return sum
}

// nearness rewards each word of the query for standing by the next two as it does in the query.
func (q *Query) nearness(places [][]uint32) (sum float64) {
	for i, a := range q.words {
		for j := i + 1; j < min(i+3, len(q.words)); j++ {
			b := q.words[j]
			if off := displacement(places[i], places[j], b.position-a.position); off <= nearReach {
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
		best = min(best, max(off, -off))
		if off < 0 {
			j++
		} else {
			i++
		}
	}
	return best
}
