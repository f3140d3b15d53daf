package segment

import (
	"cmp"
	"math/bits"
	"slices"
)

// windowSearch finds the best documents for several clauses by MaxScore (Turtle
// and Flood, 1995) with block maxima (Ding and Suel, 2011), a window at a time:
//
//  1. Every clause, a term or a phrase, gets a bound on what it can add.
//  2. Weak clauses with many postings, which together cannot reach the k'th
//     best score so far, are set aside. The others are read and give candidates.
//  3. The weak clauses are probed, one by one, for those candidates that can
//     still get there.
//  4. So far a phrase has counted wherever all its words are. Positions are
//     checked last, for the few candidates left.
type windowSearch struct {
	*search
	readers  []reader
	matchers []phraseMatcher

	base    uint32 // of the segment
	clauses []clause

	start, end            uint32
	strong, weak, phrases []*clause   // of those that may match in the window
	candidates            []candidate // in no order
	found                 []uint16    // indexes of candidates
	// With several strong clauses, points are first added up by document.
	sums *[windowSize]uint32
}

type candidate struct{ doc, points uint32 }

// clause is a term or a phrase in one segment.
type clause struct {
	*reader         // of the term, or of the phrase's rarest word
	weight  float32 // the most that it adds anywhere
	worth   float32 // weight for each posting that must be read
	bound   uint32  // the most that it adds in the window

	phrase   *phraseMatcher
	shallow  int // the first block that reaches the window
	lastRead int // the last block that was read through
}

func (s *search) byWindows() {
	w := windowSearch{search: s, readers: s.plan.newReaders(), clauses: make([]clause, 0, len(s.plan.weights)+len(s.plan.bonuses))}
	w.matchers = s.plan.newMatchers(w.readers)
	// Later segments go first, since they win ties.
	for i, segment := range slices.Backward(s.plan.index.segments) {
		w.base = s.plan.index.bases[i]
		size := uint32(segment.Len())
		if !s.allowed.anyIn(w.base, w.base+size) {
			continue
		}
		w.enter(i)
		for w.start = w.nextStart(0); w.start < size; w.start = w.nextStart(w.start + windowSize) {
			if w.end = min(w.start+windowSize, size); s.allowed.anyIn(w.base+w.start, w.base+w.end) {
				w.searchWindow()
			}
		}
	}
}

// enter makes the clauses of a segment.
func (s *windowSearch) enter(segment int) {
	for i := range s.readers {
		s.readers[i].enter(segment)
	}
	s.clauses = s.clauses[:0]
	for i, weight := range s.plan.weights {
		if r := &s.readers[i]; r.count() > 0 {
			r.open()
			s.clauses = append(s.clauses, clause{reader: r, weight: weight, worth: weight / float32(r.count()), lastRead: -1})
			s.work.BlocksSkipped += r.list.blockCount()
		}
	}
	for i, bonus := range s.plan.bonuses {
		if m := &s.matchers[i]; bonus > 0 && m.least() > 0 {
			m.words[0].open()
			s.clauses = append(s.clauses, clause{reader: m.words[0].reader, weight: float32(bonus), worth: float32(bonus) / float32(m.least()), phrase: m})
		}
	}
	// Dense and weak clauses are the first to be set aside.
	slices.SortFunc(s.clauses, func(a, b clause) int { return cmp.Compare(a.worth, b.worth) })
}

// nextStart returns the first window from start on that may have a hit.
func (s *windowSearch) nextStart(start uint32) uint32 {
	first := uint32(noDoc)
	for i := range s.clauses {
		first = min(first, s.clauses[i].doc)
	}
	return max(start, first&^(windowSize-1))
}

func (s *windowSearch) searchWindow() {
	var total, rest uint32 // the bounds of all clauses, and of the weak ones
	floor := s.best.floor()
	s.strong, s.weak, s.phrases = s.strong[:0], s.weak[:0], s.phrases[:0]
	for i := range s.clauses {
		c := &s.clauses[i]
		if c.bound = s.bound(c); c.bound == 0 {
			continue
		}
		if total += c.bound; rest+c.bound < floor {
			s.weak, rest = append(s.weak, c), rest+c.bound
		} else {
			s.strong = append(s.strong, c)
		}
		if c.phrase != nil {
			s.phrases = append(s.phrases, c)
		}
	}
	s.candidates = s.candidates[:0]
	for _, c := range s.strong {
		if c.phrase != nil {
			s.readPhrase(c)
		} else {
			s.readTerm(c, floor-min(floor, total-c.bound))
		}
	}
	if len(s.strong) > 1 {
		s.addUp(floor - rest)
	}
	if s.allowed != nil {
		s.keepAllowed()
	}
	for i := len(s.weak) - 1; i >= 0 && len(s.candidates) > 0; i-- {
		rest -= s.weak[i].bound
		s.probe(s.weak[i], floor-rest)
	}
	if len(s.phrases) > 0 {
		slices.SortFunc(s.candidates, func(a, b candidate) int { return int(a.doc) - int(b.doc) })
	}
	for _, c := range s.candidates {
		s.settle(c.doc, c.points)
	}
}

// bound returns the most that c can add in the window.
func (s *windowSearch) bound(c *clause) uint32 {
	if c.doc >= s.end {
		return 0
	}
	if c.phrase != nil {
		return uint32(c.weight) * uint32(count(c.phrase.intersect(s.start)))
	}
	l, scorer := c.list, s.plan.scorer
	for l.block(c.shallow).last() < s.start {
		if c.shallow++; c.shallow == l.blockCount() {
			c.seek(noDoc)
			return 0
		}
	}
	cost := scorer.leastCost(l.block(c.shallow))
	for i := c.shallow + 1; i < l.blockCount() && l.block(i-1).last() < s.end-1; i++ {
		cost = lesser(cost, scorer.leastCost(l.block(i)))
	}
	return bound(c.weight, cost)
}

// readTerm makes candidates of the postings in the window that earn need points.
// The other documents are lost, whatever else they have.
func (s *windowSearch) readTerm(c *clause, need uint32) {
	l, scorer, from := c.list, s.plan.scorer, s.start
	for i := c.shallow; i < l.blockCount() && from < s.end; i++ {
		b := l.block(i)
		limit := min(s.end, b.last()+1)
		if need == 0 || bound(c.weight, scorer.leastCost(b)) >= need {
			s.work.BlocksSkipped -= count(c.lastRead != i)
			c.lastRead = i
			for c.seek(from); c.doc < limit; {
				docs, frequencies := s.run.read(l, &c.cursor, limit)
				s.work.Scored += len(docs)
				s.candidates = scorer.appendScoring(s.candidates, need, c.weight, docs, frequencies, l.lengths)
			}
		}
		from = limit
	}
}

func (s *windowSearch) readPhrase(c *clause) {
	kept, bonus := s.candidates, uint32(c.weight)
	for i, word := range &c.phrase.all {
		for ; word != 0; word &= word - 1 {
			kept = append(kept, candidate{s.start + uint32(64*i+bits.TrailingZeros64(word)), bonus})
		}
	}
	s.candidates = kept
}

// count lets a loop keep an element without a branch that it cannot predict.
func count(keep bool) int {
	if keep {
		return 1
	}
	return 0
}

// addUp joins the candidates of each document, and keeps those with need points.
func (s *windowSearch) addUp(need uint32) {
	if s.sums == nil {
		s.sums = new([windowSize]uint32)
	}
	sums, candidates, n := s.sums, s.candidates, 0
	for _, c := range candidates {
		sums[c.doc%windowSize] += c.points
	}
	for _, c := range candidates {
		c.points, sums[c.doc%windowSize] = sums[c.doc%windowSize], 0
		candidates[n] = c
		n += count(c.points >= need)
	}
	s.candidates = candidates[:n]
}

func (s *windowSearch) keepAllowed() {
	n, candidates := 0, s.candidates
	for _, c := range candidates {
		candidates[n] = c
		n += count(s.allowed.has(s.base + c.doc))
	}
	s.candidates = candidates[:n]
}

// probe adds a weak clause to the candidates, and keeps those with need points.
func (s *windowSearch) probe(c *clause, need uint32) {
	n, candidates := 0, s.candidates
	s.work.Scored += len(candidates)
	if c.phrase != nil {
		for i := range candidates {
			candidates[i].points += uint32(c.weight) * uint32(c.phrase.all.bit(candidates[i].doc))
		}
	} else {
		s.addTerm(c)
	}
	for _, c := range candidates {
		candidates[n] = c
		n += count(c.points >= need)
	}
	s.candidates = candidates[:n]
}

func (s *windowSearch) addTerm(c *clause) {
	s.found = slices.Grow(s.found[:0], len(s.candidates))
	v, found, candidates, n := c.viewAt(s.start), s.found[:len(s.candidates)], s.candidates, 0
	for i, candidate := range candidates {
		found[n] = uint16(i)
		n += v.bits.bit(candidate.doc)
	}
	l, scorer, weight := c.list, s.plan.scorer, c.weight
	for _, i := range found[:n] {
		doc := candidates[i].doc
		candidates[i].points += scorer.score(weight, l.frequency(v.rank(doc)), l.lengths[doc])
	}
}

// settle takes back the bonuses that doc has not earned, and offers it.
func (s *windowSearch) settle(doc, points uint32) {
	for _, c := range slices.Backward(s.phrases) {
		if !s.best.admits(s.base+doc, points) {
			return
		}
		if c.phrase.all.bit(doc) != 0 && !c.phrase.matches(doc) {
			points -= uint32(c.weight)
		}
	}
	s.offer(s.base+doc, points)
}
