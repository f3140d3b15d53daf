package segment

import (
	"cmp"
	"slices"
	"sync/atomic"

	"ctx/segment/storage/blob"
)

// windowSearch finds the best documents for several clauses by MaxScore (Turtle
// and Flood, 1995) with block maxima (Ding and Suel, 2011), a window at a time:
//
//  1. Every clause, a term or a phrase, gets a bound on what it can add.
//  2. Weak clauses with many postings, which together cannot reach the k'th
//     best score so far, are set aside. The others are read and give candidates,
//     within a mask if there is a filter or a weak clause that no hit can lack.
//  3. The weak clauses are probed, one by one, for those candidates that can
//     still get there.
//  4. So far a phrase has counted wherever all its words are. Positions are
//     checked last, for the few candidates left.
type windowSearch struct {
	search
	readers  []reader
	matchers []phraseMatcher

	base    uint32 // of the segment
	clauses []clause

	start, end            uint32
	strong, weak, phrases []*clause // of those that may match in the window
	masked                bool      // whether only the documents in allowed can be hits
	allowed               mask
	*buffers
}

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

// sharedFrom is the number of postings from which a search uses several cores.
const sharedFrom = 20_000

// byWindows shares the segments among workers, which share the score that a hit must beat.
func (s *search) byWindows() {
	p, postings, workers := s.plan, 0, 1
	for _, src := range p.sources {
		postings += src.docs
	}
	var allowed []uint64
	if s.filter.Allow != nil {
		allowed, postings = s.filter.Allow.ToDense(), min(postings, int(s.filter.Allow.GetCardinality()))
	}
	if postings >= sharedFrom {
		workers = min(blob.Workers(), len(p.index.segments))
	}
	for len(p.buffers) < workers {
		p.buffers = append(p.buffers, new(buffers))
	}
	var taken atomic.Int32
	work := make([]Stats, workers)
	blob.Each(workers, func(worker int) {
		w := windowSearch{search: search{plan: p, filter: s.filter, best: s.best}, readers: p.newReaders(), buffers: p.buffers[worker]}
		w.matchers = p.newMatchers(w.readers, w.buffers)
		// Later segments go first, since they mostly win ties.
		for i := int(taken.Add(1)); i <= len(p.index.segments); i = int(taken.Add(1)) {
			w.searchSegment(len(p.index.segments)-i, allowed)
		}
		work[worker] = w.work
	})
	for _, done := range work {
		s.work.add(done)
	}
}

// searchSegment takes the filter's Allow as plain bits.
func (s *windowSearch) searchSegment(i int, allowed []uint64) {
	s.base = s.plan.index.bases[i]
	size := s.plan.index.bases[i+1] - s.base
	if allowed != nil && !s.filter.Allow.IntersectsWithInterval(uint64(s.base), uint64(s.base+size)) {
		return
	}
	s.enter(i)
	for s.start = s.nextStart(0); s.start < size; s.start = s.nextStart(s.start + windowSize) {
		s.end, s.masked = min(s.start+windowSize, size), allowed != nil
		if !s.masked || s.allowed.cut(allowed, s.base+s.start) {
			s.searchWindow()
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
		c.bound = s.bound(c)
		if c.bound == 0 {
			continue
		}
		total += c.bound
		if rest+c.bound < floor {
			s.weak, rest = append(s.weak, c), rest+c.bound
		} else {
			s.strong = append(s.strong, c)
		}
		if c.phrase != nil {
			s.phrases = append(s.phrases, c)
		}
	}
	if total < floor || !s.narrow(total-floor) {
		return
	}
	s.candidates = s.candidates[:0]
	if len(s.strong) > 1 && s.sums == nil {
		s.sums = new([windowSize]uint32)
	}
	for _, c := range s.strong {
		need := floor - min(floor, total-c.bound)
		switch {
		case c.phrase != nil:
			s.candidates = c.phrase.all.appendTo(s.candidates, s.start, c.bound)
		case s.masked:
			s.readAllowed(c, need)
		default:
			s.readTerm(c, need)
		}
	}
	if len(s.strong) > 1 {
		s.addUp(floor - rest)
	}
	for i := len(s.weak) - 1; i >= 0 && len(s.candidates) > 0; i-- {
		rest -= s.weak[i].bound
		s.probe(s.weak[i], floor-rest)
	}
	for _, c := range s.candidates {
		s.verifyPhrases(c.doc, c.points)
	}
}

// narrow restricts the window to the documents that have every required weak clause. A clause is
// required if its bound exceeds spare, the points that a document can miss and still be a hit.
// narrow reports whether any document may be left.
func (s *windowSearch) narrow(spare uint32) bool {
	// A mask costs something for each row, and saves something for each posting.
	if c := s.strong[0]; c.phrase != nil || c.list.count < len(c.list.lengths)/32 {
		return true
	}
	for _, c := range slices.Backward(s.weak) {
		if c.bound <= spare || c.phrase != nil {
			continue
		}
		docs := &c.viewAt(s.start).bits
		if !s.masked {
			s.allowed, s.masked = *docs, true
		} else if !s.allowed.and(docs) {
			return false
		}
	}
	return true
}

// bound returns the most that c can add in the window.
func (s *windowSearch) bound(c *clause) uint32 {
	if c.doc >= s.end {
		return 0
	}
	if c.phrase != nil {
		if c.phrase.intersect(s.start) && (!s.masked || c.phrase.all.and(&s.allowed)) {
			return uint32(c.weight)
		}
		return 0
	}
	l, scorer := c.list, s.plan.scorer
	for l.block(c.shallow).last() < s.start {
		c.shallow++
		if c.shallow == l.blockCount() {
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

// verifyPhrases checks positions, takes back the bonus of each phrase that doc does not have, and
// keeps doc if it still scores enough.
func (s *windowSearch) verifyPhrases(doc, points uint32) {
	if !s.best.admits(s.base+doc, points) || !s.filter.accepts(s.base+doc) {
		return
	}
	for _, c := range slices.Backward(s.phrases) {
		if c.phrase.all.bit(doc) != 0 && !c.phrase.matches(doc) {
			points -= uint32(c.weight)
			if !s.best.admits(s.base+doc, points) {
				return
			}
		}
	}
	if points > 0 {
		s.best.add(s.base+doc, points)
	}
}
