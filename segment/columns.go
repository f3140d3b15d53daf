package segment

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sort"
	"strconv"

	"ctx/segment/blob"
)

// Column describes a number that every document has.
type Column struct {
	Name  string
	Width int // 1, 2, 4 or 8 bytes; higher bits of a value are dropped
	// Sorted also stores the documents in order of value, leaving out value 0.
	Sorted bool
}

type column struct {
	width         int
	values, order blob.Section
}

func valuesSection(i int) string { return "values " + strconv.Itoa(i) }
func orderSection(i int) string  { return "order " + strconv.Itoa(i) }

func openColumns(file *blob.File, schema []Column) []column {
	columns := make([]column, len(schema))
	for i, c := range schema {
		columns[i] = column{width: c.Width, values: file.Section(valuesSection(i))}
		if c.Sorted {
			columns[i].order = file.Section(orderSection(i))
		}
	}
	return columns
}

func decodeValue(b []byte) uint64 {
	switch len(b) {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(le.Uint16(b))
	case 4:
		return uint64(le.Uint32(b))
	}
	return le.Uint64(b)
}

func (c *column) value(doc uint32) uint64 {
	return decodeValue(c.values.Bytes(int(doc)*c.width, c.width))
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

func (c *column) ordered() int { return c.order.Len() / 4 }

// at returns the i'th document in order of value.
func (c *column) at(i int) valued {
	doc := blob.At[uint32](c.order, i)
	return valued{c.value(doc), doc}
}

// search returns the first place in the order whose value is at least target.
//
// Each probe touches a page of values at random, which a fresh process must map
// and check. Most sorted columns hold hashes, which are evenly spread, so a
// guess from the value takes about 5 probes where halving takes 17.
func (c *column) search(target uint64) int {
	const guesses = 8 // then it halves, so that no spread is slow
	from, to := 0, c.ordered()
	low, high := 0.0, math.Ldexp(1, 8*c.width)
	for probe := 0; from < to; probe++ {
		i := from + (to-from)/2
		if probe < guesses && high > low {
			i = from + min(int(min((float64(target)-low)/(high-low), 1)*float64(to-from)), to-from-1)
		}
		if value := c.at(i).value; value < target {
			from, low = i+1, float64(value)
		} else {
			to, high = i, float64(value)
		}
	}
	return from
}

// sortColumn returns the order section for a column's values.
func sortColumn(values []byte, width int) []uint32 {
	pairs := make([]valued, 0, len(values)/width)
	for doc := range cap(pairs) {
		if value := decodeValue(values[doc*width:][:width]); value != 0 {
			pairs = append(pairs, valued{value, uint32(doc)})
		}
	}
	slices.SortFunc(pairs, valued.compare)
	order := make([]uint32, len(pairs))
	for i, p := range pairs {
		order[i] = p.doc
	}
	return order
}

// Value returns a document's value in a column.
func (ix *Index) Value(column int, doc uint32) uint64 {
	i := ix.segmentOf(doc)
	return ix.segments[i].columns[column].value(doc - ix.bases[i])
}

// Between yields the documents whose value in a sorted column is from lo to hi
// inclusive, segment by segment. Those of one value come in ascending order.
func (ix *Index) Between(column int, lo, hi uint64) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for s, segment := range ix.segments {
			c := &segment.columns[column]
			for i := c.search(lo); i < c.ordered() && c.at(i).value <= hi; i++ {
				if !yield(ix.bases[s] + c.at(i).doc) {
					return
				}
			}
		}
	}
}

// Last returns the highest document with this value in a sorted column. Unlike
// Between, it leaves the segments before that one untouched.
func (ix *Index) Last(column int, value uint64) (doc uint32, ok bool) {
	for s := len(ix.segments) - 1; s >= 0 && !ok; s-- {
		c := &ix.segments[s].columns[column]
		for i := c.search(value); i < c.ordered() && c.at(i).value == value; i++ {
			doc, ok = ix.bases[s]+c.at(i).doc, true
		}
	}
	return doc, ok
}

// Descending yields the documents whose value in a sorted column is at most hi,
// from the highest value down, and among equals the higher document first.
func (ix *Index) Descending(column int, hi uint64) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		starts := make([]int, len(ix.segments))
		for s, segment := range ix.segments {
			c := &segment.columns[column]
			if starts[s] = c.ordered() - 1; starts[s] >= 0 && c.at(starts[s]).value > hi {
				starts[s] = sort.Search(c.ordered(), func(i int) bool { return c.at(i).value > hi }) - 1
			}
		}
		ix.walkOrder(column, starts, -1, yield)
	}
}

// walkOrder merges the segments' orders of a column, going from the place next
// in each by step, which is 1 or -1.
func (ix *Index) walkOrder(column int, next []int, step int, yield func(uint32) bool) {
	heads := make([]valued, len(next)) // with value 0 for a segment that is done
	load := func(s int) {
		heads[s] = valued{}
		if c := &ix.segments[s].columns[column]; next[s] >= 0 && next[s] < c.ordered() {
			heads[s] = c.at(next[s])
			heads[s].doc += ix.bases[s]
			next[s] += step
		}
	}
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
		if best < 0 || !yield(heads[best].doc) {
			return
		}
		load(best)
	}
}
