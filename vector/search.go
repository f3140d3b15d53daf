package vector

import (
	"fmt"
	"sort"

	"ctx/segment/storage/blob"
	"ctx/vector/kernel"
)

// scanRows is how many rows a scan scores at a time.
const scanRows = 8 * kernel.BlockRows

// Hit is a document's best window. For unit vectors, Score is the cosine.
type Hit struct {
	Row
	Score float32
}

// Options adjust a search.
type Options struct {
	// Accept, if set, says which documents may be found. It is asked, from any goroutine,
	// only about rows that score well, and must give the same answer each time.
	Accept func(doc uint32) bool
	// Exact scores every vector. Otherwise a prefilter picks those to score, and
	// may miss a few; the scores are exact either way.
	Exact bool
	// Ties orders documents with equal scores. By default the higher one is first.
	Ties func(a, b uint32) int
}

// Search returns the best window of each of the k best documents, best first.
func Search(files []*File, query []float32, k int, opts Options) []Hit {
	if k <= 0 {
		return nil
	}
	s := search{files: nonEmpty(files, query), query: query, accept: opts.Accept, best: newTop(k)}
	if opts.Ties != nil {
		s.best.ties = opts.Ties
	}
	if s.accept == nil {
		s.accept = func(uint32) bool { return true }
	}
	if opts.Exact {
		s.scanAll()
	} else {
		s.rescore(s.prefilter())
	}
	var hits []Hit
	for _, m := range s.best.prune() {
		hits = append(hits, Hit{s.files[m.file].Row(int(m.row)), m.score})
	}
	return hits
}

// Scores returns the best window of each of docs that has any.
func Scores(files []*File, query []float32, docs []uint32) map[uint32]Hit {
	var sparse blob.Sparse
	hits := make(map[uint32]Hit, len(docs))
	for _, f := range nonEmpty(files, query) {
		for _, doc := range docs {
			if doc < f.doc(0) || doc > f.doc(f.Len()-1) {
				continue
			}
			for i := sort.Search(f.Len(), func(i int) bool { return f.doc(i) >= doc }); i < f.Len() && f.doc(i) == doc; i++ {
				score := f.score(&sparse, i, query)
				if best, found := hits[doc]; !found || score > best.Score {
					hits[doc] = Hit{f.Row(i), score}
				}
			}
		}
	}
	return hits
}

// Baseline returns the query's mean cosine with everyday text, for which the files'
// centre stands. A cosine means little without it: for unrelated texts one model
// gives about 0.1 and another 0.55.
func Baseline(files []*File, query []float32) float32 {
	var score [1]float32
	if full := nonEmpty(files, query); len(full) > 0 {
		kernel.Dots(score[:], query, blob.Slice[float32](full[0].centre, 0, len(query)))
	}
	return score[0]
}

// nonEmpty leaves out empty files, and aborts if another does not fit the query.
func nonEmpty(files []*File, query []float32) (full []*File) {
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

func (f *File) score(sparse *blob.Sparse, i int, query []float32) float32 {
	var score [1]float32
	kernel.Dots(score[:], query, blob.SparseSlice[float32](sparse, f.handle, f.vectors, i*f.dim, f.dim))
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
