package segment

import "slices"

// candidate is a document, with the points found for it so far.
type candidate struct{ doc, points uint32 }

// buffers are a windowSearch's larger memory. They are reused, as each new page costs a page fault.
type buffers struct {
	candidates []candidate // in no order
	found      []uint16    // indexes of candidates
	// With several strong clauses, points are first added up by document.
	sums   *[windowSize]uint32
	summed []uint32 // the documents that have a sum, some more than once
	sieve  *sieve
}

// count is 1 for true. Adding it to an index lets a loop keep or drop an element without a branch
// that the processor would mispredict.
func count(keep bool) int {
	if keep {
		return 1
	}
	return 0
}

// eachBlock visits the part of the window that each of a term's blocks covers,
// and says whether a posting there may score at least need.
func (s *windowSearch) eachBlock(c *clause, need uint32, visit func(from, limit uint32, promising bool)) {
	for i, from := c.shallow, s.start; i < c.list.blockCount() && from < s.end; i++ {
		b := c.list.block(i)
		limit, promising := min(s.end, b.last()+1), need == 0 || bound(c.weight, s.plan.scorer.leastCost(b)) >= need
		if promising {
			s.work.BlocksSkipped -= count(c.lastRead != i)
			c.lastRead = i
		}
		visit(from, limit, promising)
		from = limit
	}
}

// readTerm makes candidates of the postings in the window that score at least need.
// The other documents cannot become hits, whatever other terms they have.
func (s *windowSearch) readTerm(c *clause, need uint32) {
	s.eachBlock(c, need, func(from, limit uint32, promising bool) {
		if !promising {
			return
		}
		for c.seek(from); c.doc < limit; {
			docs, points := s.run.read(c.list, &c.cursor, limit)
			s.plan.scorer.scoreAll(c.weight, docs, points, c.list.lengths)
			s.work.Scored += len(docs)
			if len(s.strong) > 1 {
				s.sum(docs, points)
			} else {
				s.push(docs, points, need)
			}
		}
	})
}

func (b *buffers) push(docs, points []uint32, need uint32) {
	n := len(b.candidates)
	kept := slices.Grow(b.candidates, len(docs))[:n+len(docs)]
	for i, p := range points[:len(docs)] {
		kept[n] = candidate{docs[i], p}
		n += count(p >= need)
	}
	b.candidates = kept[:n]
}

func (b *buffers) sum(docs, points []uint32) {
	sums := b.sums
	for i, p := range points[:len(docs)] {
		sums[docs[i]%windowSize] += p
	}
	b.summed = append(b.summed, docs...)
}

// readAllowed is readTerm that never looks at a posting that is not allowed.
func (s *windowSearch) readAllowed(c *clause, need uint32) {
	v, first := c.viewAt(s.start), len(s.candidates)
	docs := v.bits
	if !docs.and(&s.allowed) {
		return
	}
	s.eachBlock(c, need, func(from, limit uint32, promising bool) {
		if !promising {
			docs.remove(from, limit)
		}
	})
	s.candidates = docs.appendTo(s.candidates, s.start, 0)
	s.addTerm(c, s.candidates[first:])
	s.keep(first, need)
}

// keep drops the candidates from first on that lack need points.
func (b *buffers) keep(first int, need uint32) {
	n, candidates := first, b.candidates
	for _, c := range candidates[first:] {
		candidates[n] = c
		n += count(c.points >= need)
	}
	b.candidates = candidates[:n]
}

// addUp joins the sums and candidates of each document, keeps those with need
// points, and clears the sums.
func (b *buffers) addUp(need uint32) {
	sums := b.sums
	for _, c := range b.candidates {
		sums[c.doc%windowSize] += c.points
		b.summed = append(b.summed, c.doc)
	}
	n, kept := 0, slices.Grow(b.candidates[:0], len(b.summed))[:len(b.summed)]
	for _, doc := range b.summed {
		points := sums[doc%windowSize]
		kept[n], sums[doc%windowSize] = candidate{doc, points}, 0
		n += count(points >= need)
	}
	b.candidates, b.summed = kept[:n], b.summed[:0]
}

// probe adds a weak clause to the candidates, and keeps those with need points.
func (s *windowSearch) probe(c *clause, need uint32) {
	if c.phrase == nil {
		s.addTerm(c, s.candidates)
	} else {
		for i, candidate := range s.candidates {
			s.candidates[i].points += c.bound * uint32(c.phrase.all.bit(candidate.doc))
		}
	}
	s.keep(0, need)
}

// addTerm adds a term's score to those of candidates that have it.
func (s *windowSearch) addTerm(c *clause, candidates []candidate) {
	s.work.Scored += len(candidates)
	s.found = slices.Grow(s.found[:0], len(candidates))
	v, found, n := c.viewAt(s.start), s.found[:len(candidates)], 0
	for i, candidate := range candidates {
		found[n] = uint16(i)
		n += v.bits.bit(candidate.doc)
	}
	l, scorer, weight := c.list, s.plan.scorer, c.weight
	for _, i := range found[:n] {
		doc := candidates[i].doc
		candidates[i].points += scorer.score(weight, l.frequency(uint(v.rank(doc))), l.lengths[doc])
	}
}
