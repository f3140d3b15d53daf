package segment

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
)

// BreakTies makes Top prefer, among documents with equal scores, the higher value
// in one column and then the lower value in another. Without it the higher
// document wins, which depends on the order of indexing. Call it before any search.
func (ix *Index) BreakTies(higher, lower int) { ix.ties = &tieColumns{higher, lower} }

type tieColumns struct{ higher, lower int }

// A sortKey holds everything that decides a document's place among the results.
type sortKey struct {
	points, doc   uint32
	higher, lower uint64
}

func (a sortKey) compare(b sortKey) int {
	switch {
	case a.points != b.points:
		return cmp.Compare(b.points, a.points)
	case a.higher != b.higher:
		return cmp.Compare(b.higher, a.higher)
	default:
		return cmp.Or(cmp.Compare(a.lower, b.lower), cmp.Compare(b.doc, a.doc))
	}
}

// winners keeps the k best documents, in the index's order of ties. Goroutines may share it.
//
// A heap in that order would read columns at each comparison. So the heap only
// gives the floor, the documents that reach it are gathered beside it, and columns
// are read when those are cut back to k.
type winners struct {
	*best
	index *Index
	last  atomic.Pointer[sortKey] // the k'th best at the last call of cut, if its score was tied

	mu   sync.Mutex
	kept []sortKey // from index read on, their columns have not been read yet
	read int
}

func (ix *Index) newWinners(k int) *winners { return &winners{best: newBest(k), index: ix} }

// admits reports whether a document may still get in.
func (w *winners) admits(doc, points uint32) bool {
	if points < w.floor() {
		return false
	}
	last := w.last.Load()
	if last == nil || points > last.points {
		return true
	}
	// When many documents tie, the first column alone rejects most of them.
	s := sortKey{points: points, doc: doc}
	if t := w.index.ties; t != nil {
		s.higher = w.index.Value(t.higher, doc)
		if s.higher == last.higher {
			s.lower = w.index.Value(t.lower, doc)
		}
	}
	return s.compare(*last) < 0
}

func (ix *Index) sortKeyOf(doc, points uint32) sortKey {
	s := sortKey{points: points, doc: doc}
	if ix.ties != nil {
		s.higher, s.lower = ix.Value(ix.ties.higher, doc), ix.Value(ix.ties.lower, doc)
	}
	return s
}

func (w *winners) add(doc, points uint32) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.best.add(doc, points)
	w.kept = append(w.kept, sortKey{points: points, doc: doc})
	if len(w.kept) < 3*w.k {
		return
	}
	w.dropBeaten()
	if len(w.kept) > 2*w.k {
		w.last.Store(new(w.cut()[w.k-1]))
	}
}

// dropBeaten drops the documents below the floor.
func (w *winners) dropBeaten() {
	floor := w.floor()
	beaten := func(s sortKey) bool { return s.points < floor }
	read, unread := slices.DeleteFunc(w.kept[:w.read], beaten), slices.DeleteFunc(w.kept[w.read:], beaten)
	w.read = len(read)
	w.kept = append(w.kept[:w.read], unread...)
}

// cut keeps the k best and returns them, best first.
func (w *winners) cut() []sortKey {
	w.dropBeaten()
	for i := w.read; i < len(w.kept); i++ {
		w.kept[i] = w.index.sortKeyOf(w.kept[i].doc, w.kept[i].points)
	}
	slices.SortFunc(w.kept, sortKey.compare)
	w.read = min(len(w.kept), w.k)
	w.kept = w.kept[:w.read]
	return w.kept
}
