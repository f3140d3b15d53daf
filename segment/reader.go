package segment

import (
	"slices"
	"sync"
)

// run holds consecutive postings of one block.
type run struct{ docs, frequencies [blockSize]uint32 }

// read takes postings of l from c, which stands before limit, as take does.
func (r *run) read(l *list, c *cursor, limit uint32) (docs, frequencies []uint32) {
	rank := c.rank
	docs = c.take(r.docs[rank%blockSize:], limit)
	frequencies = r.frequencies[:len(docs)]
	l.unpack(rank, frequencies)
	return docs, frequencies
}

// reader reads one term in one segment at a time. Documents must ascend, except
// within the window that it has a view of.
//
// A term's clause and all the phrases that have it share one reader, and so its work.
type reader struct {
	source  *source
	segment int
	list    *list // nil until open, since a stop word's list is large and seldom needed
	cursor
	view view

	positions []uint32 // of the posting with rank decoded
	decoded   int
	// starts has where the positions start of the ranks from first up to end, within a stretch.
	starts   [stretchSize]uint32
	measured struct{ first, end int }
}

func (p *Plan) newReaders() []reader {
	readers := make([]reader, len(p.sources))
	for i := range readers {
		readers[i].source = &p.sources[i]
	}
	return readers
}

// enter moves r to the start of a segment.
func (r *reader) enter(segment int) {
	r.segment, r.list, r.view.start, r.decoded, r.measured.end = segment, nil, noDoc, -1, 0
}

// count is the number of postings.
func (r *reader) count() int { return r.source.entries[r.segment].count }

// open readies the list and the cursor. The term must have postings.
func (r *reader) open() {
	if r.list == nil {
		r.list = r.source.list(r.segment)
		r.cursor = newCursor(r.list.docs)
	}
}

// viewAt returns the postings in a window. The cursor must not have read any.
func (r *reader) viewAt(start uint32) *view {
	if r.view.start != start {
		r.open()
		r.seek(start)
		r.view.load(&r.cursor, start)
	}
	return &r.view
}

// find returns the rank of doc's posting, if it has one.
func (r *reader) find(doc uint32) (rank int, ok bool) {
	if doc&^(windowSize-1) == r.view.start {
		return r.view.rank(doc), r.view.bits.bit(doc) != 0
	}
	if r.count() == 0 {
		return 0, false
	}
	r.open()
	ok = r.seek(doc)
	return r.rank, ok
}

// positionsIn returns the term's positions in doc, valid until the next document.
func (r *reader) positionsIn(doc uint32) []uint32 {
	rank, ok := r.find(doc)
	if !ok {
		return nil
	}
	if rank == r.decoded {
		return r.positions
	}
	if rank < r.measured.first || rank >= r.measured.end {
		r.measure(doc, rank)
	}
	l := r.list
	n, length, at := l.frequency(uint(rank)), l.lengths[doc], uint(r.starts[rank%stretchSize])
	_, size := positionsLayout(n, length)
	b := l.segment.terms.data.Bytes(l.positionsAt+int(at/8), int((at%8+size)/8)+slack)
	r.decoded, r.positions = rank, slices.Grow(r.positions[:0], int(n))[:n]
	readPositions(r.positions, b, at%8, length)
	return r.positions
}

// measure fills starts from a posting on, counting back from the end of its stretch.
func (r *reader) measure(doc uint32, rank int) {
	l, c, end := r.list, r.cursor, min(rank-rank%stretchSize+stretchSize, r.list.count)
	r.measured.first, r.measured.end = rank, end
	var buffer [stretchSize]uint32
	docs, starts := buffer[:end-rank], r.starts[rank%stretchSize:][:end-rank]
	for c.jump(doc, rank); c.rank < end; {
		c.take(docs[c.rank-rank:], noDoc)
	}
	l.unpack(rank, starts) // the loop below replaces each frequency with its start
	at, sizes, lengths := l.positionsEnd(rank), commonSizes(), l.lengths
	for i := len(docs) - 1; i >= 0; i-- {
		if n, length := starts[i], lengths[docs[i]]; n < uint32(len(sizes)) {
			at -= uint(sizes[n][length])
		} else {
			_, size := positionsLayout(n, length)
			at -= size
		}
		starts[i] = uint32(at)
	}
}

// commonSizes is positionsLayout's size for low frequencies. Computing each one
// took a fifth of the time of a search for a phrase of common words.
var commonSizes = sync.OnceValue(func() *[16][256]uint16 {
	sizes := new([16][256]uint16)
	for n := range sizes {
		for length := range sizes[n] {
			_, size := positionsLayout(uint32(n), byte(length))
			sizes[n][length] = uint16(size)
		}
	}
	return sizes
})
