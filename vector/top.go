package vector

import (
	"cmp"
	"math"
	"slices"
)

// match is a scored row.
type match struct {
	score     float32
	doc       uint32
	file, row uint32
}

// top keeps the best match of each of the k best documents. It gathers matches
// and sorts them now and then, which costs less than a heap with a map.
type top struct {
	k       int
	matches []match
	floor   float32 // the k'th best score at the last prune; a lower one cannot enter
	seen    map[uint32]struct{}
	ties    func(a, b uint32) int
}

func newTop(k int) *top {
	return &top{k: k, floor: float32(math.Inf(-1)), seen: map[uint32]struct{}{}, ties: higherFirst}
}

func higherFirst(a, b uint32) int { return cmp.Compare(b, a) }

func (t *top) add(m match) {
	if m.score < t.floor {
		return
	}
	t.matches = append(t.matches, m)
	if len(t.matches)-t.k >= t.k/4 {
		t.prune()
	}
}

// prune drops all but the k best documents, and returns those, best first. Of a
// document's rows with equal scores, it keeps the earlier.
func (t *top) prune() []match {
	slices.SortFunc(t.matches, func(a, b match) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Or(t.ties(a.doc, b.doc), cmp.Compare(a.file, b.file), cmp.Compare(a.row, b.row))
	})
	clear(t.seen)
	kept := t.matches[:0]
	for _, m := range t.matches {
		if _, repeated := t.seen[m.doc]; repeated {
			continue
		}
		t.seen[m.doc] = struct{}{}
		kept = append(kept, m)
		if len(kept) == t.k {
			t.floor = m.score
			break
		}
	}
	t.matches = kept
	return kept
}
