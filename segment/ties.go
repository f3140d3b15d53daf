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

// compare puts the better document first. It reads a column only if all before it are equal.
func (ix *Index) compare(a, b candidate) int {
	if a.points != b.points {
		return cmp.Compare(b.points, a.points)
	}
	if t := ix.ties; t != nil {
		if order := cmp.Compare(ix.Value(t.higher, b.doc), ix.Value(t.higher, a.doc)); order != 0 {
			return order
		}
		if order := cmp.Compare(ix.Value(t.lower, a.doc), ix.Value(t.lower, b.doc)); order != 0 {
			return order
		}
	}
	return cmp.Compare(b.doc, a.doc)
}

// winners keeps the k best documents, in the index's order of ties. Goroutines may share it.
//
// A heap in that order would read columns at each comparison. So the heap only
// gives the floor, the documents that reach it are gathered beside it, and columns
// are read when those are cut back to k.
type winners struct {
	*best
	index *Index
	last  atomic.Pointer[candidate] // the k'th best at the last call of cut, if its score was tied

	mu   sync.Mutex
	kept []candidate
}

func (ix *Index) newWinners(k int) *winners { return &winners{best: newBest(k), index: ix} }

// admits reports whether a document may still get in.
func (w *winners) admits(doc, points uint32) bool {
	if points < w.floor() {
		return false
	}
	last := w.last.Load()
	return last == nil || w.index.compare(candidate{doc, points}, *last) < 0
}

func (w *winners) add(doc, points uint32) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.best.add(doc, points)
	w.kept = append(w.kept, candidate{doc, points})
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
	w.kept = slices.DeleteFunc(w.kept, func(s candidate) bool { return s.points < floor })
}

// cut keeps the k best and returns them, best first.
func (w *winners) cut() []candidate {
	w.dropBeaten()
	slices.SortFunc(w.kept, w.index.compare)
	w.kept = w.kept[:min(len(w.kept), w.k)]
	return w.kept
}
