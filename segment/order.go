package segment

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
	"sort"

	"ctx/segment/storage/blob"
)

// A sorted column has three more sections:
//
//	order N    u32 documents by value, then by number, less those with value 0
//	fences N   u64 the value at every 1024th place of the order, then the last value
//	hints N    u16 for each place: the high bits of its value's distance from its fence
//
// A look-up of a hash would otherwise touch some ten pages all over the values of
// each segment, each one a fault and a checksum in a fresh process. With hints it
// reads a value only where that is very likely the one sought.
type order struct{ docs, fences, hints blob.Section }

const fenceStep = 1024

// hintOf returns the hint for a value that lies between the fences low and high.
func hintOf(value, low, high uint64) uint16 {
	return uint16((value - low) >> max(0, bits.Len64(high-low)-16))
}

// valued is a document with its value in some column.
type valued struct {
	value uint64
	doc   uint32
}

func (v valued) compare(other valued) int {
	if v.value != other.value {
		return cmp.Compare(v.value, other.value)
	}
	return cmp.Compare(v.doc, other.doc)
}

// sortColumn yields a column's documents in order.
func sortColumn(values []byte, width int) iter.Seq[valued] {
	pairs := make([]valued, 0, len(values)/width)
	for doc := range cap(pairs) {
		if value := head(values[doc*width:][:width]); value != 0 {
			pairs = append(pairs, valued{value, uint32(doc)})
		}
	}
	slices.SortFunc(pairs, valued.compare)
	return slices.Values(pairs)
}

func writeOrder(out *blob.Writer, column int, sorted iter.Seq[valued]) {
	var fences, group []uint64
	var hints []uint16
	endGroup := func(high uint64) {
		for _, value := range group {
			hints = append(hints, hintOf(value, group[0], high))
		}
		fences, group = append(fences, high), group[:0]
	}
	out.Section(sectionOf("order", column))
	var buffer [4]byte
	for v := range sorted {
		if len(hints)+len(group) == len(fences)*fenceStep {
			endGroup(v.value)
		}
		group = append(group, v.value)
		out.Append(le.AppendUint32(buffer[:0], v.doc))
	}
	if len(group) > 0 {
		endGroup(group[len(group)-1])
	}
	out.Put(sectionOf("fences", column), blob.AsBytes(fences))
	out.Put(sectionOf("hints", column), blob.AsBytes(hints))
}

func (c *column) ordered() int { return c.docs.Len() / 4 }

func (c *column) docAt(place int) uint32 { return blob.At[uint32](c.docs, place) }

func (c *column) at(place int) valued {
	doc := c.docAt(place)
	return valued{c.value(doc), doc}
}

// above returns the first place in the order whose value is more than target.
func (c *column) above(target uint64) int {
	fences := blob.Slice[uint64](c.fences, 0, c.fences.Len()/8)
	next := sort.Search(len(fences), func(i int) bool { return fences[i] > target })
	if next == 0 {
		return 0
	} else if next == len(fences) {
		return c.ordered()
	}
	first, hint := (next-1)*fenceStep, hintOf(target, fences[next-1], fences[next])
	hints := blob.Slice[uint16](c.hints, first, min(fenceStep, c.ordered()-first))
	return first + sort.Search(len(hints), func(i int) bool {
		return hints[i] > hint || hints[i] == hint && c.at(first+i).value > target
	})
}

// places returns the range of the order that has the values from lo to hi.
func (c *column) places(lo, hi uint64) (from, to int) { return c.above(max(lo, 1) - 1), c.above(hi) }

// Between yields the documents whose value in a sorted column is from lo to hi
// inclusive, segment by segment. Those of one value come in ascending order.
func (ix *Index) Between(column int, lo, hi uint64) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for s, segment := range ix.segments {
			c := &segment.columns[column]
			for place, end := c.places(lo, hi); place < end; place++ {
				if !yield(ix.bases[s] + c.docAt(place)) {
					return
				}
			}
		}
	}
}

// CountBetween returns how many documents Between would yield, at the cost of two look-ups a segment.
func (ix *Index) CountBetween(column int, lo, hi uint64) (n int) {
	for _, segment := range ix.segments {
		from, to := segment.columns[column].places(lo, hi)
		n += max(0, to-from)
	}
	return n
}

// Last returns the highest document with this value in a sorted column. Unlike
// Between, it leaves the segments before that one untouched.
func (ix *Index) Last(column int, value uint64) (doc uint32, ok bool) {
	for s := len(ix.segments) - 1; s >= 0 && !ok; s-- {
		doc, ok = ix.lastIn(s, column, value)
	}
	return doc, ok
}

// LastAfter is Last for a value of which only the highest document is not dead. It is
// quicker if that is likely to come soon after near, since each segment costs a page or two.
func (ix *Index) LastAfter(near uint32, column int, value uint64) (doc uint32, ok bool) {
	for s := ix.segmentOf(near); s < len(ix.segments); s++ {
		if doc, ok := ix.lastIn(s, column, value); ok && !ix.dead.Contains(doc) {
			return doc, true
		}
	}
	return ix.Last(column, value)
}

func (ix *Index) lastIn(segment, column int, value uint64) (doc uint32, ok bool) {
	c := &ix.segments[segment].columns[column]
	from, to := c.places(value, value)
	if from >= to {
		return 0, false
	}
	return ix.bases[segment] + c.docAt(to-1), true
}

// Descending yields the documents whose value in a sorted column is at most hi,
// from the highest value down, and among equals the higher document first.
func (ix *Index) Descending(column int, hi uint64) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		starts := make([]int, len(ix.segments))
		for s, segment := range ix.segments {
			starts[s] = segment.columns[column].above(hi) - 1
		}
		ix.walkOrder(column, starts, -1)(func(v valued) bool { return yield(v.doc) })
	}
}

// walkOrder merges the segments' orders of a column, going from the place next
// in each by step, which is 1 or -1.
func (ix *Index) walkOrder(column int, next []int, step int) iter.Seq[valued] {
	heads := make([]valued, len(next)) // with value 0 for a segment that is done
	load := func(s int) {
		heads[s] = valued{}
		if c := &ix.segments[s].columns[column]; next[s] >= 0 && next[s] < c.ordered() {
			heads[s] = c.at(next[s])
			heads[s].doc += ix.bases[s]
			next[s] += step
		}
	}
	return func(yield func(valued) bool) {
		for s := range heads {
			load(s)
		}
		for {
			best := -1
			for s, head := range heads {
				if head.value != 0 && (best < 0 || heads[best].compare(head) == step) {
					best = s
				}
			}
			if best < 0 || !yield(heads[best]) {
				return
			}
			load(best)
		}
	}
}
