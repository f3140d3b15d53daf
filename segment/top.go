package segment

import (
	"cmp"
	"slices"
)

// Hit is a document and its score.
type Hit struct {
	Doc   uint32
	Score float32
}

// Stats adds up the work of searches.
type Stats struct {
	Scored        int // times that a document was scored for a term
	BlocksSkipped int // blocks of postings that were not read through
}

// Top returns the k best documents that pass f, best first, and among equals the
// higher document first. It adds its work to work, which may be nil.
//
// It gives exactly what scoring every document would, by MaxScore (Turtle and
// Flood, 1995) with block maxima (Ding and Suel, 2011), a window of documents at
// a time. In each window:
//
//  1. Every clause, a term or a phrase, gets a bound on what it can add.
//  2. Weak clauses with many postings, which together cannot reach the k'th
//     best score so far, are set aside. The others are read and give candidates.
//  3. The weak clauses are probed, one by one, for those candidates that can
//     still get there.
//  4. So far a phrase has counted wherever all its words are. Positions are
//     checked last, for the few candidates left.
func (p *Plan) Top(k int, f Filter, work *Stats) []Hit {
	if k <= 0 {
		return nil
	}
	s := &search{plan: p, filter: f, best: best{k: k}}
	s.candidates = make([]candidate, 0, 4*blockSize)
	// Later segments go first, since they win ties.
	for i := len(p.index.segments) - 1; i >= 0; i-- {
		s.searchSegment(i)
	}
	if work != nil {
		work.Scored += s.work.Scored
		work.BlocksSkipped += s.work.BlocksSkipped
	}
	slices.Sort(s.best.heap)
	hits := make([]Hit, len(s.best.heap))
	for i, key := range s.best.heap {
		hits[len(hits)-1-i] = Hit{uint32(key), float32(key>>32) * p.unit}
	}
	return hits
}

type search struct {
	plan   *Plan
	filter Filter
	best   best
	work   Stats

	base    uint32 // of the segment
	clauses []clause
	window
}

// clause is a term or a phrase in one segment.
type clause struct {
	bound uint32  // in the window
	cost  float32 // of reading it through, in postings

	cursor
	list     *list
	weight   float32
	shallow  int // the first block that reaches the window
	lastRead int // the last block that was read through

	phrase *phraseMatcher
	words  conjunction
	bonus  uint32
}

func (c *clause) worth() float32 { return (c.weight + float32(c.bonus)) / c.cost }

func (s *search) searchSegment(segment int) {
	p := s.plan
	s.base, s.clauses = p.index.bases[segment], slices.Grow(s.clauses[:0], len(p.weights)+len(p.bonuses))
	size := p.index.bases[segment+1] - s.base
	if s.nextAllowed(0) >= size {
		return
	}
	for i, t := range p.Query.Terms {
		if l := p.list(t.Text, segment); l != nil {
			s.clauses = append(s.clauses, clause{cursor: newCursor(l.docs), list: l, weight: p.weights[i], lastRead: -1, cost: float32(l.count)})
			s.work.BlocksSkipped += l.blockCount()
		}
	}
	for i, phrase := range p.Query.Phrases {
		if p.bonuses[i] == 0 {
			continue
		}
		if m := p.newPhraseMatcher(phrase, segment); m != nil {
			s.clauses = append(s.clauses, clause{phrase: m, words: m.conjunction(), bonus: p.bonuses[i], cost: float32(m.words[0].list.count)})
		}
	}
	// Dense and weak clauses are the first to be set aside.
	slices.SortFunc(s.clauses, func(a, b clause) int { return cmp.Compare(a.worth(), b.worth()) })
	for s.start = s.nextStart(0); s.start < size; s.start = s.nextStart(s.end) {
		s.end = min(s.start+windowSize, size)
		s.searchWindow()
	}
}

// nextStart returns the first document from doc on that may be a hit, or noDoc.
func (s *search) nextStart(doc uint32) uint32 {
	first := uint32(noDoc)
	for i := range s.clauses {
		first = min(first, s.clauses[i].doc)
	}
	if first == noDoc {
		return noDoc
	}
	return s.nextAllowed(max(doc, first))
}

func (s *search) nextAllowed(doc uint32) uint32 {
	if s.filter.Allow == nil {
		return doc
	}
	allowed := s.filter.Allow.Iterator()
	if allowed.AdvanceIfNeeded(s.base + doc); !allowed.HasNext() {
		return noDoc
	}
	return allowed.Next() - s.base
}

// offer takes back the bonuses that doc has not earned, and keeps it if it is good enough.
func (s *search) offer(doc, points uint32) {
	global := s.base + doc
	if !s.best.admits(global, points) || !s.filter.passes(global) {
		return
	}
	for _, c := range slices.Backward(s.phrases) {
		if c.phrase.hasWords(doc) && !c.phrase.matches(doc) {
			if points -= c.bonus; !s.best.admits(global, points) {
				return
			}
		}
	}
	if points > 0 && (s.filter.Accept == nil || s.filter.Accept(global)) {
		s.best.add(global, points)
	}
}
