package segment

import (
	"math"
	"math/bits"
	"sort"
)

// Roaring's portable format without run containers, which its library also reads:
//
//	u32 12346, u32 number of containers
//	for each: u16 high half of its documents, u16 their number less 1
//	for each: u32 offset
//	for each: up to 4096 documents as sorted u16 low halves, more as 65536 bits
//
// It is written and read here because the library offers no cheap rank while
// iterating, and allocates for each container.
const (
	roaringCookie = 12346
	maxArray      = 4096
	containerSize = 1 << 16
	bitmapBytes   = containerSize / 8
)

func appendRoaring(out []byte, docs []uint32) []byte {
	var buffer [8][]uint32
	containers := buffer[:0]
	for len(docs) > 0 {
		n := sort.Search(len(docs), func(i int) bool { return docs[i]>>16 > docs[0]>>16 })
		containers, docs = append(containers, docs[:n]), docs[n:]
	}
	out = le.AppendUint32(le.AppendUint32(out, roaringCookie), uint32(len(containers)))
	for _, c := range containers {
		out = le.AppendUint16(le.AppendUint16(out, uint16(c[0]>>16)), uint16(len(c)-1))
	}
	offset := 8 + 8*len(containers)
	for _, c := range containers {
		out = le.AppendUint32(out, uint32(offset))
		offset += min(2*len(c), bitmapBytes)
	}
	for _, c := range containers {
		at := len(out)
		out = append(out, make([]byte, min(2*len(c), bitmapBytes))...)
		for i, doc := range c {
			if len(c) <= maxArray {
				le.PutUint16(out[at+2*i:], uint16(doc))
			} else {
				out[at+int(uint16(doc)/8)] |= 1 << (doc % 8)
			}
		}
	}
	return out
}

// noDoc is where a cursor stands after its last document.
const noDoc = math.MaxUint32

// cursor walks a roaring bitmap in place, counting ranks as it goes.
//
// A new cursor stands on the first document. Only jump moves it back: seek goes to
// the first document at or after its target, and stays put if it is already
// there. At the end doc is noDoc, rank is the number of documents, and further
// moves do nothing. A copy moves on its own.
type cursor struct {
	doc  uint32
	rank int

	bitmap     []byte
	container  int
	data       []byte // of that container
	high       uint32 // its documents' high half, in place
	first, end int    // its ranks
}

func newCursor(bitmap []byte) cursor {
	c := cursor{bitmap: bitmap, container: -1}
	c.nextContainer()
	return c
}

func (c *cursor) isArray() bool { return c.end-c.first <= maxArray }

func (c *cursor) nextContainer() {
	c.container++
	c.rank, c.first = c.end, c.end
	count := int(le.Uint32(c.bitmap[4:]))
	if c.container >= count {
		c.doc = noDoc
		return
	}
	header := le.Uint32(c.bitmap[8+4*c.container:])
	c.high, c.end = header<<16, c.first+int(header>>16)+1
	c.data = c.bitmap[le.Uint32(c.bitmap[8+4*(count+c.container):]):][:min(2*(c.end-c.first), bitmapBytes)]
	if c.isArray() {
		c.doc = c.high | uint32(le.Uint16(c.data))
	} else {
		c.findBit(0)
	}
}

// findBit sets doc to the first in the container from low on. There is one.
func (c *cursor) findBit(low uint32) {
	at := low / 64 * 8
	word := le.Uint64(c.data[at:]) &^ lowBits(uint(low%64))
	for word == 0 {
		at += 8
		word = le.Uint64(c.data[at:])
	}
	c.doc = c.high | (at*8 + uint32(bits.TrailingZeros64(word)))
}

func (c *cursor) next() {
	c.rank++
	switch {
	case c.rank >= c.end:
		c.nextContainer()
	case c.isArray():
		c.doc = c.high | uint32(le.Uint16(c.data[2*(c.rank-c.first):]))
	default:
		c.findBit(c.doc&0xffff + 1)
	}
}

// seek reports whether it stopped on target itself.
func (c *cursor) seek(target uint32) bool {
	if c.doc < target {
		c.advance(target)
	}
	return c.doc == target
}

// jump goes to a document whose rank is known, in either direction.
func (c *cursor) jump(doc uint32, rank int) {
	if rank < c.first {
		*c = newCursor(c.bitmap)
	}
	for rank >= c.end {
		c.nextContainer()
	}
	c.doc, c.rank = doc, rank
}

func (c *cursor) advance(target uint32) {
	for c.high < target&^0xffff {
		c.nextContainer()
		if c.doc >= target {
			return
		}
	}
	if c.isArray() {
		c.advanceInArray(uint16(target))
		return
	}
	from, to := c.doc&0xffff, target&0xffff
	word := le.Uint64(c.data[from/64*8:]) &^ lowBits(uint(from%64))
	rank := c.rank
	for at := from / 64; at < to/64; at++ {
		rank += bits.OnesCount64(word)
		word = le.Uint64(c.data[at*8+8:])
	}
	c.rank = rank + bits.OnesCount64(word&lowBits(uint(to%64)))
	if c.rank == c.end {
		c.nextContainer()
	} else {
		c.findBit(to)
	}
}

func (c *cursor) advanceInArray(low uint16) {
	const stride = 2 * 16
	data, at := c.data, 2*(c.rank-c.first)
	for at+stride < len(data) && le.Uint16(data[at+stride:]) < low {
		at += stride
	}
	for ; at+1 < len(data); at += 2 {
		if found := le.Uint16(data[at:]); found >= low {
			c.doc, c.rank = c.high|uint32(found), c.first+at/2
			return
		}
	}
	c.nextContainer()
}

// take fills docs with the documents before limit, from the current one on, and
// moves past them. It may stop early, but takes at least one if there is one.
func (c *cursor) take(docs []uint32, limit uint32) []uint32 {
	if c.doc >= limit {
		return nil
	}
	docs = docs[:min(len(docs), c.end-c.rank)]
	n, high := 0, c.high
	if c.isArray() {
		for data := c.data[2*(c.rank-c.first):]; n < len(docs); n++ {
			docs[n] = high | uint32(le.Uint16(data[2*n:]))
			if docs[n] >= limit {
				break
			}
		}
	} else {
		at := c.doc & 0xffff / 64 * 8
		for word := le.Uint64(c.data[at:]) &^ lowBits(uint(c.doc%64)); n < len(docs); n++ {
			for word == 0 {
				at += 8
				word = le.Uint64(c.data[at:])
			}
			docs[n] = high | (at*8 + uint32(bits.TrailingZeros64(word)))
			if docs[n] >= limit {
				break
			}
			word &= word - 1
		}
	}
	c.doc, c.rank = docs[n-1], c.rank+n-1
	c.next()
	return docs[:n]
}
