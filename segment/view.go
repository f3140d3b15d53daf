package segment

import "math/bits"

// A window is a run of documents that starts at a multiple of windowSize, and so
// lies within one container.
const (
	windowRows = 64
	windowSize = 64 * windowRows
)

// mask has a bit for each document of a window.
type mask [windowRows]uint64

func row(doc uint32) uint32 { return doc / 64 % windowRows }

func (m *mask) bit(doc uint32) int { return int(m[row(doc)] >> (doc % 64) & 1) }

// and keeps the documents that other has too, and reports whether any are left.
func (m *mask) and(other *mask) bool {
	var left uint64
	for i := range m {
		m[i] &= other[i]
		left |= m[i]
	}
	return left != 0
}

// cut sets m to the bits of all from start on, and reports whether it has any.
func (m *mask) cut(all []uint64, start uint32) bool {
	var words [windowRows + 1]uint64
	copy(words[:], all[min(int(start/64), len(all)):])
	var left uint64
	for i := range m {
		m[i] = words[i]>>(start%64) | words[i+1]<<(64-start%64)
		left |= m[i]
	}
	return left != 0
}

// remove clears the documents of the window from one up to limit.
func (m *mask) remove(from, limit uint32) {
	for from < limit {
		n := min(limit-from, 64-from%64)
		m[row(from)] &^= ^uint64(0) >> (64 - n) << (from % 64)
		from += n
	}
}

// appendTo appends a candidate with these points for each document.
func (m *mask) appendTo(candidates []candidate, start, points uint32) []candidate {
	for i, word := range m {
		for ; word != 0; word &= word - 1 {
			candidates = append(candidates, candidate{start + uint32(64*i+bits.TrailingZeros64(word)), points})
		}
	}
	return candidates
}

// view is a list's part of one window. It finds a document and its rank in any
// order and without a branch, where a cursor would mispredict several.
type view struct {
	start uint32
	bits  mask
	ends  [windowRows]uint32 // the rank after each row that has documents
}

// load reads the window at start from c, which must just have been moved there by seek.
func (v *view) load(c *cursor, start uint32) {
	v.start = start
	rank := uint32(c.rank)
	switch {
	case c.doc-start >= windowSize:
		v.bits = mask{}
	case c.isArray():
		v.bits = mask{}
		window, data := uint32(uint16(start))/windowSize, c.data[2*(c.rank-c.first):]
		var word uint64 // kept in a register, as reading back a row just written is slow
		for at, previous := 0, uint32(0); at < len(data)-1; at += 2 {
			doc := uint32(data[at]) | uint32(data[at+1])<<8
			if doc/windowSize != window {
				break
			}
			word, rank = word&-uint64(count(row(doc) == previous))|1<<(doc%64), rank+1
			v.bits[row(doc)], v.ends[row(doc)], previous = word, rank, row(doc)
		}
	default:
		data := (*[windowSize / 8]byte)(c.data[uint16(start)/8:])
		for i := range v.bits {
			word := le.Uint64(data[8*i:])
			rank += uint32(bits.OnesCount64(word))
			v.bits[i], v.ends[i] = word, rank
		}
	}
}

// rank returns that of a document that v has.
func (v *view) rank(doc uint32) int {
	return int(v.ends[row(doc)]) - bits.OnesCount64(v.bits[row(doc)]>>(doc%64))
}
