package segment

import (
	"math/bits"
	"slices"
)

const windowSize = 64 * 64

// window is the part of a segment that a search is at.
type window struct {
	start, end            uint32
	strong, weak, phrases []*clause // of those that may match here
	run                   run
	candidates            []candidate // ascending

	// With several strong clauses, points are first added up by document.
	points  *[windowSize]uint32
	touched [64]uint64
	rows    uint64 // which words of touched are not zero
}

type candidate struct{ doc, points uint32 }

func (s *search) searchWindow() {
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
		if len(s.strong) > 1 {
			s.scatter()
		}
	}
	s.gather(floor - rest)
	for _, c := range slices.Backward(s.weak) {
		rest -= c.bound
		s.probe(c, floor-rest)
	}
	for _, c := range s.candidates {
		s.offer(c.doc, c.points)
	}
}

// bound returns the most that c can add in the window.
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

// readTerm makes candidates of the postings in the window that earn need points.
// The other documents are lost, whatever else they have.
func (s *search) readTerm(c *clause, need uint32) {
	l, scorer, from := c.list, s.plan.scorer, s.start
	for i := c.shallow; i < l.blockCount() && from < s.end; i++ {
		b := l.block(i)
		limit := min(s.end, b.last()+1)
		if scorer.bound(c.weight, b) >= need {
			s.work.BlocksSkipped -= count(c.lastRead != i)
			c.lastRead = i
			for c.seek(from); c.doc < limit; {
				docs, frequencies := s.run.read(l, &c.cursor, limit)
				scorer.scoreAll(c.weight, docs, frequencies, l.lengths)
				s.keep(docs, frequencies, need)
			}
		}
		from = limit
	}
}

func (s *search) keep(docs, points []uint32, need uint32) {
	s.work.Scored += len(docs)
	n := len(s.candidates)
	kept := slices.Grow(s.candidates, len(docs))[:n+len(docs)]
	for i, p := range points[:len(docs)] {
		kept[n] = candidate{docs[i], p}
		n += count(p >= need)
	}
	s.candidates = kept[:n]
}

// count lets a loop keep an element without a branch that it cannot predict.
func count(keep bool) int {
	if keep {
		return 1
	}
	return 0
}

func (s *search) readPhrase(c *clause) {
	for ; c.doc < s.end; c.doc = c.words.seek(c.doc + 1) {
		s.candidates = append(s.candidates, candidate{c.doc, c.bonus})
	}
}

// scatter moves the candidates' points to their documents' sums.
func (w *window) scatter() {
	if w.points == nil {
		w.points = new([windowSize]uint32)
	}
	points, rows, start := w.points, w.rows, w.start
	for _, c := range w.candidates {
		at := (c.doc - start) % windowSize
		points[at] += c.points
		w.touched[at/64] |= 1 << (at % 64)
		rows |= 1 << (at / 64)
	}
	w.rows, w.candidates = rows, w.candidates[:0]
}

// gather makes candidates of the sums of need points, and clears all sums.
func (w *window) gather(need uint32) {
	points, kept := w.points, w.candidates
	for ; w.rows != 0; w.rows &= w.rows - 1 {
		row, n := uint32(bits.TrailingZeros64(w.rows))%64, len(kept)
		kept = slices.Grow(kept, 64)[:n+64]
		for word := w.touched[row]; word != 0; word &= word - 1 {
			at := row*64 + uint32(bits.TrailingZeros64(word))%64
			sum := points[at]
			kept[n], points[at] = candidate{w.start + at, sum}, 0
			n += count(sum >= need)
		}
		w.touched[row], kept = 0, kept[:n]
	}
	w.candidates = kept
}

// probe adds a weak clause to the candidates, and keeps those with need points.
func (s *search) probe(c *clause, need uint32) {
	n, candidates := 0, s.candidates
	s.work.Scored += len(candidates)
	for i := range candidates {
		doc := candidates[i].doc
		if c.phrase != nil {
			if c.doc = c.words.seek(max(c.doc, doc)); c.doc == doc {
				candidates[i].points += c.bonus
			}
		} else if has, known := c.peek(doc); (has || !known) && c.seek(doc) {
			candidates[i].points += s.plan.scorer.score(c.weight, c.list.frequency(c.rank), c.list.lengths[doc])
		}
	}
	for _, c := range candidates {
		candidates[n] = c
		n += count(c.points >= need)
	}
	s.candidates = candidates[:n]
}
