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
	floor   float32 // a lower score cannot enter; it trails until settle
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
		t.settle()
	}
}

// settle leaves the winners in order. Of a document's equal rows, the earlier wins.
func (t *top) settle() []match {
	slices.SortFunc(t.matches, func(a, b match) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Or(t.ties(a.doc, b.doc), cmp.Compare(a.file, b.file), cmp.Compare(a.row, b.row))
	})
	clear(t.seen)
	winners := t.matches[:0]
	for _, m := range t.matches {
		if _, repeated := t.seen[m.doc]; repeated {
			continue
		}
		t.seen[m.doc] = struct{}{}
		winners = append(winners, m)
		if len(winners) == t.k {
			t.floor = m.score
			break
		}
	}
	t.matches = winners
	return winners
}
