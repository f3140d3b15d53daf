package segment

import (
	"slices"
	"sync/atomic"
)

// best keeps the k highest of the documents added to it. One goroutine may add while others call floor.
type best struct {
	k     int
	least atomic.Uint64 // the root of the heap once that is full
	heap  []uint64      // points<<32 | document, with the least at the root
}

func newBest(k int) *best { return &best{k: k, heap: make([]uint64, 0, min(k, 512))} }

// sorted returns the keys, highest first. Nothing may be added afterwards.
func (b *best) sorted() []uint64 {
	slices.Sort(b.heap)
	slices.Reverse(b.heap)
	return b.heap
}

func rankKey(doc, points uint32) uint64 { return uint64(points)<<32 | uint64(doc) }

// floor is the fewest points with which a document may still get in.
func (b *best) floor() uint32 { return max(1, uint32(b.least.Load()>>32)) }

func (b *best) admits(doc, points uint32) bool { return rankKey(doc, points) > b.least.Load() }

// add keeps a document if it is among the k highest so far.
func (b *best) add(doc, points uint32) {
	if b.admits(doc, points) {
		b.push(rankKey(doc, points))
	}
	if len(b.heap) == b.k {
		b.least.Store(b.heap[0])
	}
}

func (b *best) push(key uint64) {
	at := 0
	if len(b.heap) < b.k {
		b.heap = append(b.heap, key)
		for at = len(b.heap) - 1; at > 0 && b.heap[(at-1)/2] > key; at = (at - 1) / 2 {
			b.heap[at] = b.heap[(at-1)/2]
		}
		b.heap[at] = key
		return
	}
	for child := 1; child < len(b.heap); child = 2*at + 1 {
		if child+1 < len(b.heap) {
			child += count(b.heap[child+1] < b.heap[child])
		}
		if b.heap[child] > key {
			break
		}
		b.heap[at], at = b.heap[child], child
	}
	b.heap[at] = key
}
