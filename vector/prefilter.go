package vector

import (
	"cmp"
	"slices"
	"sync/atomic"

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

// shareRows is how many rows a worker takes at a time. Fewer are not worth waking a core for.
const shareRows = 128 * scanRows

// share is some rows of one file.
type share struct{ file, from, to int }

// prefilter returns the accepted rows that may belong among the best.
func (s *search) prefilter() []candidate {
	var shares []share
	rows := 0
	for n, f := range s.files {
		rows += f.Len()
		for from := 0; from < f.Len(); from += shareRows {
			shares = append(shares, share{n, from, min(from+shareRows, f.Len())})
		}
	}
	lists := make([]*shortlist, min(blob.Workers(), 1+rows/shareRows))
	var taken atomic.Int64
	blob.Each(len(lists), func(worker int) {
		list := s.newShortlist()
		for i := int(taken.Add(1)); i <= len(shares); i = int(taken.Add(1)) {
			list.scan(shares[i-1])
		}
		lists[worker] = list
	})
	// A worker has seen only some rows, so its floors are no higher than the final ones, and it has dropped no
	// row that those would keep. The candidates are therefore the same for any number of workers.
	all := lists[0]
	for _, other := range lists[1:] {
		for _, c := range other.candidates {
			all.add(c)
		}
	}
	all.head.prune()
	all.tail.prune()
	return slices.DeleteFunc(all.candidates, all.isTooLow)
}

// shortlist is the candidates among the rows that one worker has scanned.
type shortlist struct {
	*search
	candidates []candidate
	head, tail *top

	estimator estimator
	estimates *File // the file that estimator is for
	sums      []uint16
	rows      []candidate
}

func (s *search) newShortlist() *shortlist {
	return &shortlist{
		search: s,
		head:   newTop(min(headHits, s.best.k)),
		tail:   newTop(s.best.k),
		sums:   make([]uint16, scanRows),
		rows:   make([]candidate, scanRows),
	}
}

func (l *shortlist) scan(rows share) {
	f := l.files[rows.file]
	if l.estimates != f {
		l.estimator, l.estimates = f.estimator(l.query), f
	}
	width := signBytes(f.dim)
	for at := rows.from; at < rows.to; at += scanRows {
		count := min(scanRows, rows.to-at)
		padded := kernel.RoundUp(count, kernel.BlockRows)
		kernel.SumCodes(l.sums[:padded], f.signs.Bytes(at*width, padded*width), l.estimator.tables)
		factors := blob.Slice[float32](f.factors, 2*at, 2*count)
		for _, c := range l.estimator.estimateRows(l.rows, l.sums[:count], factors, l.head.floor, l.tail.floor) {
			c.file, c.row = uint32(rows.file), uint32(at)+c.row
			c.doc = f.doc(int(c.row))
			if l.accept(c.doc) {
				l.add(c)
			}
		}
	}
}

func (l *shortlist) add(c candidate) {
	if len(l.candidates) == cap(l.candidates) {
		l.candidates = slices.DeleteFunc(l.candidates, l.isTooLow)
		l.candidates = slices.Grow(l.candidates, len(l.candidates)+scanRows)
	}
	l.candidates = append(l.candidates, c)
	c.score -= overestimate * c.deviation
	l.head.add(c.match)
	l.tail.add(c.match)
}

func (l *shortlist) isTooLow(c candidate) bool {
	return !withinMargin(c.score, c.deviation, l.head.floor, l.tail.floor)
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
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	var sparse blob.Sparse
	head := newTop(min(headHits, s.best.k))
	for len(candidates) > 0 {
		// Rows with one estimate, as copies of a text have, are judged together. So the
		// result does not depend on how rows are spread over files.
		estimate, headFloor, tailFloor := candidates[0].score, head.floor, s.best.floor
		for ; len(candidates) > 0 && candidates[0].score == estimate; candidates = candidates[1:] {
			if c := candidates[0]; withinMargin(c.score, c.deviation, headFloor, tailFloor) {
				c.score = s.files[c.file].score(&sparse, int(c.row), s.query)
				head.add(c.match)
				s.best.add(c.match)
			}
		}
	}
}
