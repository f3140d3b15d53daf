package vector

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"ctx/segment/blob"
	"ctx/vector/kernel"
)

const (
	scanRows = 8 * kernel.BlockRows // scored at a time

	// A row is rescored if its estimate is within headMargin deviations of the
	// first headHits, or within tailMargin of the rest. Each rescoring can cost a
	// page fault, and the deep ranks are both crowded and of less account.
	headHits   = 10
	headMargin = 2.5
	tailMargin = 1.0
	// slack allows for the best estimates being the luckiest ones.
	slack = 1.0
)

// Hit is a document's best window. For unit vectors, Score is the cosine.
type Hit struct {
	Row
	Score float32
}

// Options adjust a search.
type Options struct {
	// Accept, if set, says which documents may be found. It is asked only about
	// promising rows, and must give the same answer each time.
	Accept func(doc uint32) bool
	// Exact scores every vector. Otherwise a prefilter picks those to score, and
	// may miss a few; the scores are exact either way.
	Exact bool
}

// Search returns the best window of each of the k best documents, best first.
func Search(files []*File, query []float32, k int, opts Options) []Hit {
	if k <= 0 {
		return nil
	}
	s := search{files: usable(files, query), query: query, accept: opts.Accept, best: newTop(k)}
	if s.accept == nil {
		s.accept = func(uint32) bool { return true }
	}
	if opts.Exact {
		s.scanAll()
	} else {
		s.rescore(s.prefilter())
	}
	var hits []Hit
	for _, m := range s.best.settle() {
		hits = append(hits, Hit{s.files[m.file].Row(int(m.row)), m.score})
	}
	return hits
}

// Scores returns the best window of each of docs that has any.
func Scores(files []*File, query []float32, docs []uint32) map[uint32]Hit {
	hits := make(map[uint32]Hit, len(docs))
	for _, f := range usable(files, query) {
		for _, doc := range docs {
			if doc < f.doc(0) || doc > f.doc(f.Len()-1) {
				continue
			}
			for i := sort.Search(f.Len(), func(i int) bool { return f.doc(i) >= doc }); i < f.Len() && f.doc(i) == doc; i++ {
				score := f.score(i, query)
				if best, found := hits[doc]; !found || score > best.Score {
					hits[doc] = Hit{f.Row(i), score}
				}
			}
		}
	}
	return hits
}

// usable leaves out empty files, and aborts if another does not fit the query.
func usable(files []*File, query []float32) (full []*File) {
	for _, f := range files {
		if f.Len() == 0 {
			continue
		}
		if f.dim != len(query) {
			blob.Abort(fmt.Errorf("%s has vectors of %d dimensions, and the query has %d", f.blob.Path(), f.dim, len(query)))
		}
		full = append(full, f)
	}
	return full
}

func (f *File) score(i int, query []float32) float32 {
	var score [1]float32
	kernel.Dots(score[:], query, f.rows(i, 1))
	return score[0]
}

type search struct {
	files  []*File
	query  []float32
	accept func(doc uint32) bool
	best   *top
}

func (s *search) scanAll() {
	scores := make([]float32, scanRows)
	for n, f := range s.files {
		for at := 0; at < f.Len(); at += scanRows {
			count := min(scanRows, f.Len()-at)
			kernel.Dots(scores[:count], s.query, f.rows(at, count))
			for i, score := range scores[:count] {
				if score >= s.best.floor && s.accept(f.doc(at+i)) {
					s.best.add(match{score, f.doc(at + i), uint32(n), uint32(at + i)})
				}
			}
		}
	}
}

// candidate is a row with its estimated score.
type candidate struct {
	match
	deviation float32
}

func (c candidate) reaches(head, tail float32) bool {
	return c.score+headMargin*c.deviation >= head || c.score+tailMargin*c.deviation >= tail
}

// prefilter returns the accepted rows that may belong among the best.
func (s *search) prefilter() (candidates []candidate) {
	head, tail := newTop(min(headHits, s.best.k)), newTop(s.best.k)
	beaten := func(c candidate) bool { return !c.reaches(head.floor, tail.floor) }
	sums := make([]uint16, scanRows)
	for n, f := range s.files {
		e, width := f.estimator(s.query), signBytes(f.dim)
		for at := 0; at < f.Len(); at += scanRows {
			count := min(scanRows, f.Len()-at)
			padded := kernel.RoundUp(count, kernel.BlockRows)
			kernel.SumCodes(sums[:padded], f.signs.Bytes(at*width, padded*width), e.tables)
			factors := blob.Slice[float32](f.factors, 2*at, 2*count)
			for i, sum := range sums[:count] {
				scale, offset := factors[2*i], factors[2*i+1]
				c := candidate{match{score: scale*(e.step*float32(sum)+e.least) + offset + e.base}, scale * e.deviation}
				if beaten(c) {
					continue
				}
				if c.doc, c.file, c.row = f.doc(at+i), uint32(n), uint32(at+i); !s.accept(c.doc) {
					continue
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

// rescore scores candidates exactly, best estimate first, so that the true
// scores soon rule out the rest.
func (s *search) rescore(candidates []candidate) {
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	head := newTop(min(headHits, s.best.k))
	for _, c := range candidates {
		if c.reaches(head.floor, s.best.floor) {
			c.score = s.files[c.file].score(int(c.row), s.query)
			head.add(c.match)
			s.best.add(c.match)
		}
	}
}
