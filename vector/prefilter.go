package vector

import (
	"cmp"
	"slices"

	"ctx/segment/storage/blob"
	"ctx/vector/kernel"
)

// A row is rescored if its estimate is within headMargin deviations of the
// first headHits, or within tailMargin of the rest. Each rescoring is a read at
// a random place, and the deep ranks are both crowded and of less account.
const (
	headHits   = 10
	headMargin = 2.5
	tailMargin = 1.0
	slack      = 0.5 // allows for the best estimates being the luckiest ones
)

// candidate is a row with its estimated score.
type candidate struct {
	match
	deviation float32
}

func reaches(estimate, deviation, head, tail float32) bool {
	return estimate+headMargin*deviation >= head || estimate+tailMargin*deviation >= tail
}

// prefilter returns the accepted rows that may belong among the best.
func (s *search) prefilter() (candidates []candidate) {
	head, tail := newTop(min(headHits, s.best.k)), newTop(s.best.k)
	beaten := func(c candidate) bool { return !reaches(c.score, c.deviation, head.floor, tail.floor) }
	sums, rows := make([]uint16, scanRows), make([]candidate, scanRows)
	for n, f := range s.files {
		e, width := f.estimator(s.query), signBytes(f.dim)
		for at := 0; at < f.Len(); at += scanRows {
			count := min(scanRows, f.Len()-at)
			padded := kernel.RoundUp(count, kernel.BlockRows)
			kernel.SumCodes(sums[:padded], f.signs.Bytes(at*width, padded*width), e.tables)
			for _, c := range e.promising(rows, sums[:count], blob.Slice[float32](f.factors, 2*at, 2*count), head.floor, tail.floor) {
				c.file, c.row = uint32(n), uint32(at)+c.row
				c.doc = f.doc(int(c.row))
				if !s.accept(c.doc) {
					continue
				}
				if len(candidates) == cap(candidates) {
					candidates = slices.DeleteFunc(candidates, beaten)
					candidates = slices.Grow(candidates, len(candidates)+scanRows)
				}
				candidates = append(candidates, c)
				c.score -= slack * c.deviation
				head.add(c.match)
				tail.add(c.match)
			}
		}
	}
	head.settle()
	tail.settle()
	return slices.DeleteFunc(candidates, beaten)
}

// promising fills out with the rows that reach either floor. It runs for every
// row, so it makes no calls, which keeps its numbers in registers.
func (e estimator) promising(out []candidate, sums []uint16, factors []float32, head, tail float32) []candidate {
	step, least, base, perScale, n := e.step, e.least, e.base, e.deviation, 0
	for i, sum := range sums {
		offset, scale := factors[2*i+1], factors[2*i]
		estimate, deviation := scale*(step*float32(sum)+least)+offset+base, scale*perScale
		if reaches(estimate, deviation, head, tail) {
			out[n] = candidate{match{score: estimate, row: uint32(i)}, deviation}
			n++
		}
	}
	return out[:n]
}

// rescore scores candidates exactly, best estimate first, so that the true
// scores soon rule out the rest.
func (s *search) rescore(candidates []candidate) {
	slices.SortFunc(candidates, func(a, b candidate) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return s.best.ties(a.doc, b.doc) // so that where the floors rise does not depend on the files
	})
	var sparse blob.Sparse
	head := newTop(min(headHits, s.best.k))
	for _, c := range candidates {
		if reaches(c.score, c.deviation, head.floor, s.best.floor) {
			c.score = s.files[c.file].score(&sparse, int(c.row), s.query)
			head.add(c.match)
			s.best.add(c.match)
		}
	}
}
