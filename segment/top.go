package segment

import (
	"cmp"
	"math/bits"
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
//  2. The weakest clauses, which together cannot reach the k'th best score so
//     far, are set aside. The others are read through and give the candidates.
//  3. The weak clauses are probed, strongest first, for those candidates that can
//     still get there.
//  4. So far a phrase has counted wherever all its words are. Positions are
//     checked last, for the few candidates left.
func (p *Plan) Top(k int, f Filter, work *Stats) []Hit {
	if k <= 0 {
		return nil
	}
	s := &search{plan: p, filter: f, best: best{k: k}}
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

const windowSize = 2048

type search struct {
	plan   *Plan
	filter Filter
	best   best
	work   Stats

	base       uint32 // of the segment
	clauses    []clause
	active     []*clause // those that may match in the window, weakest first
	start, end uint32    // of the window
	points     [windowSize]uint32
	touched    [windowSize / 64]uint64
	candidates [windowSize]uint16
	run        run
}

// clause is a term or a phrase in one segment.
type clause struct {
	bound uint32 // in the window

	cursor
	list     *list
	weight   float32
	shallow  int // the first block that reaches the window
	lastRead int // the last block that was read through

	phrase *phraseMatcher
	words  conjunction
	bonus  uint32
}

func (s *search) searchSegment(segment int) {
	p := s.plan
	s.base, s.clauses = p.index.bases[segment], s.clauses[:0]
	size := p.index.bases[segment+1] - s.base
	if s.nextAllowed(0) >= size {
		return
	}
	for i, t := range p.Query.Terms {
		if l := p.list(t.Text, segment); l != nil {
			s.clauses = append(s.clauses, clause{cursor: newCursor(l.docs), list: l, weight: p.weights[i], lastRead: -1})
			s.work.BlocksSkipped += l.blockCount()
		}
	}
	for i, phrase := range p.Query.Phrases {
		if p.bonuses[i] == 0 {
			continue
		}
		if m := p.newPhraseMatcher(phrase, segment); m != nil {
			s.clauses = append(s.clauses, clause{phrase: m, words: m.conjunction(), bonus: p.bonuses[i]})
		}
	}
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

func (s *search) searchWindow() {
	var total uint32
	s.active = s.active[:0]
	for i := range s.clauses {
		c := &s.clauses[i]
		if c.bound = s.bound(c); c.bound > 0 {
			s.active, total = append(s.active, c), total+c.bound
		}
	}
	floor := s.best.floor()
	if total < floor {
		return
	}
	slices.SortFunc(s.active, func(a, b *clause) int { return cmp.Compare(a.bound, b.bound) })
	weak, rest := 0, uint32(0)
	for ; rest+s.active[weak].bound < floor; weak++ {
		rest += s.active[weak].bound
	}
	for _, c := range s.active[weak:] {
		if c.phrase != nil {
			s.readPhrase(c)
		} else {
			s.readTerm(c, floor-min(floor, total-c.bound))
		}
	}
	candidates := s.gather(floor - rest)
	for _, c := range slices.Backward(s.active[:weak]) {
		rest -= c.bound
		candidates = s.probe(c, candidates, floor-rest)
	}
	for _, at := range candidates {
		s.offer(s.start+uint32(at), s.points[at])
	}
	clear(s.points[:])
}

func (s *search) bound(c *clause) uint32 {
	if c.phrase != nil {
		if c.doc < s.end {
			c.doc = c.words.seek(max(c.doc, s.start))
		}
		if c.doc >= s.end {
			return 0
		}
		return c.bonus
	}
	if c.doc >= s.end {
		return 0
	}
	l, bound := c.list, uint32(0)
	for c.shallow < l.blockCount() && l.block(c.shallow).last() < s.start {
		c.shallow++
	}
	if c.shallow == l.blockCount() {
		c.doc = noDoc
	}
	for i := c.shallow; i < l.blockCount(); i++ {
		if bound = max(bound, s.plan.scorer.bound(c.weight, l.block(i))); l.block(i).last() >= s.end-1 {
			break
		}
	}
	return bound
}

func (s *search) add(doc, points uint32) {
	at := (doc - s.start) % windowSize
	s.points[at] += points
	s.touched[at/64] |= 1 << (at % 64)
}

// readTerm scores a term's postings in the window. It passes over blocks that
// cannot give it need points, whose documents are lost whatever else they have.
func (s *search) readTerm(c *clause, need uint32) {
	l, scorer, from := c.list, s.plan.scorer, s.start
	for i := c.shallow; i < l.blockCount() && from < s.end; i++ {
		b := l.block(i)
		limit := min(s.end, b.last()+1)
		if scorer.bound(c.weight, b) >= need {
			if c.lastRead != i {
				c.lastRead = i
				s.work.BlocksSkipped--
			}
			for c.seek(from); c.doc < limit; {
				docs, frequencies := s.run.read(l, &c.cursor, limit)
				s.addRun(docs, frequencies, l.lengths, c.weight, need)
			}
		}
		from = limit
	}
}

// addRun scores postings, and adds those that earn need points.
func (s *search) addRun(docs, frequencies []uint32, lengths []byte, weight float32, need uint32) {
	scorer, n := s.plan.scorer, 0
	frequencies = frequencies[:len(docs)]
	for i, doc := range docs {
		points := scorer.score(weight, frequencies[i], lengths[doc])
		docs[n], frequencies[n] = doc, points
		n += count(points >= need)
	}
	s.work.Scored += len(docs)
	for i, doc := range docs[:n] {
		s.add(doc, frequencies[i])
	}
}

func (s *search) readPhrase(c *clause) {
	for ; c.doc < s.end; c.doc = c.words.seek(c.doc + 1) {
		s.add(c.doc, c.bonus)
	}
}

// gather returns the places in the window that have need points.
func (s *search) gather(need uint32) []uint16 {
	n := 0
	for i, word := range &s.touched {
		for ; word != 0; word &= word - 1 {
			at := i*64 + bits.TrailingZeros64(word)
			s.candidates[n] = uint16(at)
			n += count(s.points[at] >= need)
		}
	}
	clear(s.touched[:])
	return s.candidates[:n]
}

// count lets a loop keep an element without a branch that it cannot predict.
func count(keep bool) int {
	if keep {
		return 1
	}
	return 0
}

// probe adds a weak clause to the candidates, and keeps those with need points.
func (s *search) probe(c *clause, candidates []uint16, need uint32) []uint16 {
	n := 0
	s.work.Scored += len(candidates)
	for _, at := range candidates {
		doc := s.start + uint32(at)
		if c.phrase == nil {
			if c.seek(doc) {
				s.points[at] += s.plan.scorer.score(c.weight, c.list.frequency(c.rank), c.list.lengths[doc])
			}
		} else if c.doc = c.words.seek(max(c.doc, doc)); c.doc == doc {
			s.points[at] += c.bonus
		}
		candidates[n] = at
		n += count(s.points[at] >= need)
	}
	return candidates[:n]
}

// offer takes back the bonuses that doc has not earned, and keeps it if it is good enough.
func (s *search) offer(doc, points uint32) {
	global := s.base + doc
	if !s.best.admits(global, points) || !s.filter.passes(global) {
		return
	}
	for _, c := range slices.Backward(s.active) {
		if c.phrase != nil && c.phrase.hasWords(doc) && !c.phrase.matches(doc) {
			if points -= c.bonus; !s.best.admits(global, points) {
				return
			}
		}
	}
	if points > 0 && (s.filter.Accept == nil || s.filter.Accept(global)) {
		s.best.add(global, points)
	}
}
