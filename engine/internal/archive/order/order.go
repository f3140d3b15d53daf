// Package order merges two orders of one session's events: the stored one, and the
// one that a source or another store gives. The events that both have are the
// anchors. Between two anchors, each side's own events keep their order and are
// merged by time:
//
//	stored   a b . . e f(9:00)
//	source   a b c d e . g(8:00)
//	joined   a b c d e g f
//
// Swapping the sides gives the same result, so arrival does not matter.
package order

import (
	"cmp"
	"slices"
)

// Slot is what ordering needs to know of an event.
type Slot struct {
	Number uint64 // its Event.Sequence
	Key    uint64
	Time   int64 // at least 1
}

// Merge joins two orders. Where they disagree about an event that both have, it
// goes where lead has it. tie orders two events of one time, one from each side.
func Merge(lead, other []Slot, tie func(a, b Slot) int) []Slot {
	inOther := make(map[uint64]int, len(other))
	for i, s := range other {
		inOther[s.Number] = i
	}
	var shared []anchor
	inBoth := make([]bool, len(other))
	for i, s := range lead {
		if j, ok := inOther[s.Number]; ok {
			shared = append(shared, anchor{i, j})
			inBoth[j] = true
		}
	}
	joined := make([]Slot, 0, len(lead)+len(other)-len(shared))
	var from anchor
	var own []Slot
	for _, to := range append(longestAgreement(shared), anchor{len(lead), len(other)}) {
		own = own[:0]
		for j := from.other; j < to.other; j++ {
			if !inBoth[j] {
				own = append(own, other[j])
			}
		}
		joined = mergeByTime(joined, lead[from.lead:to.lead], own, tie)
		if to.lead < len(lead) {
			joined = append(joined, lead[to.lead])
		}
		from = anchor{to.lead + 1, to.other + 1}
	}
	return joined
}

// anchor is an event's index on each side.
type anchor struct{ lead, other int }

// longestAgreement returns the most anchors that are in the same order on both
// sides: a longest increasing subsequence, by patience sorting.
func longestAgreement(shared []anchor) []anchor {
	var tails []int // tails[n] ends the best run of n+1 anchors so far
	previous := make([]int, len(shared))
	for i, a := range shared {
		n, _ := slices.BinarySearchFunc(tails, a.other, func(tail, other int) int { return cmp.Compare(shared[tail].other, other) })
		if n > 0 {
			previous[i] = tails[n-1]
		}
		if n == len(tails) {
			tails = append(tails, i)
		}
		tails[n] = i
	}
	longest := make([]anchor, len(tails))
	for n := len(tails) - 1; n >= 0; n-- {
		longest[n] = shared[tails[n]]
		if n > 0 {
			tails[n-1] = previous[tails[n]]
		}
	}
	return longest
}

// mergeByTime appends both runs to out. While times are equal it stays with the
// run that it is in, so that turns without times are not shuffled together.
func mergeByTime(out, a, b []Slot, tie func(a, b Slot) int) []Slot {
	for first := true; len(a) > 0 && len(b) > 0; first = false {
		if b[0].Time < a[0].Time || first && b[0].Time == a[0].Time && tie(b[0], a[0]) < 0 {
			a, b = b, a
		}
		out = append(out, a[0])
		a = a[1:]
	}
	return append(append(out, a...), b...)
}

// Compare says which of two orders is the better where they disagree: the
// one in which time runs backwards less often. It is negative if that is a.
func Compare(a, b []Slot) (byTime, byKeys int) {
	a, b = sharedWith(a, b), sharedWith(b, a)
	byKeys = slices.CompareFunc(a, b, func(x, y Slot) int { return cmp.Compare(x.Key, y.Key) })
	return cmp.Compare(stepsBack(a), stepsBack(b)), byKeys
}

// sharedWith returns the slots of order that other has too.
func sharedWith(order, other []Slot) []Slot {
	has := make(map[uint64]bool, len(other))
	for _, s := range other {
		has[s.Number] = true
	}
	return slices.DeleteFunc(slices.Clone(order), func(s Slot) bool { return !has[s.Number] })
}

func stepsBack(order []Slot) (n int) {
	for i := 1; i < len(order); i++ {
		if order[i].Time < order[i-1].Time {
			n++
		}
	}
	return n
}
