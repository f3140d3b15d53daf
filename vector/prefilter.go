package vector

import (
	"cmp"
	"slices"

	"ctx/segment/storage/blob"
	"ctx/vector/kernel"
)

// The prefilter estimates each row's score from its signs, with a known standard
// deviation. A row is scored exactly if its estimate is within headMargin deviations
// of the tenth best score, or within tailMargin of the k'th best. The tail's margin
// is smaller because each exact score is a read at a random place, many rows score
// alike there, and a miss there matters less.
const (
	headHits   = 10
	headMargin = 2.5
	tailMargin = 1.0
	// The highest estimates tend to be overestimates, so each is lowered by
	// this many deviations before other rows are compared with it.
	overestimate = 0.5
)

// candidate is a row with its estimated score.
type candidate struct {
	match
	deviation float32
}

// withinMargin reports whether a row's true score may be as high as either floor.
func withinMargin(estimate, deviation, headFloor, tailFloor float32) bool {
	return estimate+headMargin*deviation >= headFloor || estimate+tailMargin*deviation >= tailFloor
}

// prefilter returns the accepted rows that may belong among the best.
func (s *search) prefilter() (candidates []candidate) {
	head, tail := newTop(min(headHits, s.best.k)), newTop(s.best.k)
	tooLow := func(c candidate) bool { return !withinMargin(c.score, c.deviation, head.floor, tail.floor) }
	sums, rows := make([]uint16, scanRows), make([]candidate, scanRows)
	for n, f := range s.files {
		e, width := f.estimator(s.query), signBytes(f.dim)
		for at := 0; at < f.Len(); at += scanRows {
			count := min(scanRows, f.Len()-at)
			padded := kernel.RoundUp(count, kernel.BlockRows)
			kernel.SumCodes(sums[:padded], f.signs.Bytes(at*width, padded*width), e.tables)
			for _, c := range e.estimateRows(rows, sums[:count], blob.Slice[float32](f.factors, 2*at, 2*count), head.floor, tail.floor) {
				c.file, c.row = uint32(n), uint32(at)+c.row
				c.doc = f.doc(int(c.row))
				if !s.accept(c.doc) {
					continue
				}
				if len(candidates) == cap(candidates) {
					candidates = slices.DeleteFunc(candidates, tooLow)
					candidates = slices.Grow(candidates, len(candidates)+scanRows)
				}
				candidates = append(candidates, c)
				c.score -= overestimate * c.deviation
				head.add(c.match)
				tail.add(c.match)
			}
		}
	}
	head.prune()
	tail.prune()
	return slices.DeleteFunc(candidates, tooLow)
}

// estimateRows fills out with the rows whose estimates are within the margin of either
// floor. It runs for every row, so it makes no calls, which keeps its numbers in registers.
func (e estimator) estimateRows(out []candidate, sums []uint16, factors []float32, headFloor, tailFloor float32) []candidate {
	step, minSum, base, perScale, n := e.step, e.minSum, e.base, e.deviation, 0
	for i, sum := range sums {
		offset, scale := factors[2*i+1], factors[2*i]
		estimate, deviation := scale*(step*float32(sum)+minSum)+offset+base, scale*perScale
		if withinMargin(estimate, deviation, headFloor, tailFloor) {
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
		return s.best.ties(a.doc, b.doc) // so that the result does not depend on how rows are spread over files
	})
	var sparse blob.Sparse
	head := newTop(min(headHits, s.best.k))
	for _, c := range candidates {
		if withinMargin(c.score, c.deviation, head.floor, s.best.floor) {
			c.score = s.files[c.file].score(&sparse, int(c.row), s.query)
			head.add(c.match)
			s.best.add(c.match)
		}
	}
}
