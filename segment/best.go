package segment

import "slices"

// best keeps the k highest of the documents added to it.
type best struct {
	k    int
	heap []uint64 // points<<32 | document, with the least at the root
}

func newBest(k int) best { return best{k, make([]uint64, 0, min(k, 512))} }

// sorted returns the keys, highest first. Nothing may be added afterwards.
func (b *best) sorted() []uint64 {
	slices.Sort(b.heap)
	slices.Reverse(b.heap)
	return b.heap
}

func rankKey(doc, points uint32) uint64 { return uint64(points)<<32 | uint64(doc) }

// floor is the fewest points with which a document may still get in.
func (b *best) floor() uint32 {
	if len(b.heap) < b.k {
		return 1
	}
	return uint32(b.heap[0] >> 32)
}

func (b *best) admits(doc, points uint32) bool {
	return len(b.heap) < b.k || rankKey(doc, points) > b.heap[0]
}

// add takes a document that b admits.
func (b *best) add(doc, points uint32) {
	key, at := rankKey(doc, points), 0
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
