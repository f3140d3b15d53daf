package segment

// singleSearch finds the best documents for a lone term, without Filter.Allow.
// Its blocks' bounds are then bounds on whole scores, so it starts with the k
// highest, and few of the others need to be read at all.
type singleSearch struct {
	*search
	source *source
	weight float32
}

func (s *singleSearch) readLongLists() {
	leaders := newBest(s.best.k)
	s.eachBlock(func(id, bound uint32) {
		s.work.BlocksSkipped++
		if leaders.admits(id, bound) {
			leaders.add(id, bound)
		}
	})
	sorted := leaders.sorted()
	for _, key := range sorted {
		s.readBlock(uint32(key), uint32(key>>32))
	}
	if len(sorted) == s.best.k && uint32(sorted[len(sorted)-1]>>32) >= s.best.floor() {
		s.eachBlock(func(id, bound uint32) {
			if rankKey(id, bound) < sorted[len(sorted)-1] {
				s.readBlock(id, bound)
			}
		})
	}
}

// readShortLists scores the lists in the short form. It avoids openList, whose work would be most of a
// search for a rare word.
func (s *singleSearch) readShortLists() {
	ix := s.plan.index
	for i, e := range s.source.entries {
		if e.count > 0 && e.count <= maxShort {
			p := postings{s.run.docs[:0], s.run.frequencies[:0]}
			p.readShort(ix.segments[i].terms.value(e), e.count, 0)
			s.offerAll(ix.bases[i], p.docs, p.frequencies, ix.segments[i].lengths.All())
		}
	}
}

// eachBlock visits the blocks of the lists in the long form. A block's id is its
// number plus its segment's first document.
func (s *singleSearch) eachBlock(visit func(id, bound uint32)) {
	for i, e := range s.source.entries {
		if e.count > maxShort {
			l, base := s.source.list(i), s.plan.index.bases[i]
			for b := range l.blockCount() {
				visit(base+uint32(b), bound(s.weight, s.plan.scorer.leastCost(l.block(b))))
			}
		}
	}
}

func (s *singleSearch) readBlock(id, bound uint32) {
	if bound < s.best.floor() {
		return
	}
	segment := s.plan.index.segmentOf(id)
	l, base := s.source.list(segment), s.plan.index.bases[segment]
	b, c := int(id-base), newCursor(l.docs)
	if b > 0 {
		c.jump(l.block(b-1).last(), b*blockSize-1)
		c.next()
	}
	limit := l.block(b).last() + 1
	for s.work.BlocksSkipped--; c.doc < limit; {
		docs, frequencies := s.run.read(l, &c, limit)
		s.offerAll(base, docs, frequencies, l.lengths)
	}
}

func (s *singleSearch) offerAll(base uint32, docs, frequencies []uint32, lengths []byte) {
	s.work.Scored += len(docs)
	s.plan.scorer.scoreAll(s.weight, docs, frequencies, lengths)
	floor := s.best.floor()
	for i, points := range frequencies {
		if points >= floor {
			s.offer(base+docs[i], points)
			floor = s.best.floor()
		}
	}
}
