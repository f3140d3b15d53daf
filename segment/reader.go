package segment

import "sync"

// run holds consecutive postings of one block.
type run struct{ docs, frequencies [blockSize]uint32 }

// read takes postings of l from c, which stands before limit, as take does.
func (r *run) read(l *list, c *cursor, limit uint32) (docs, frequencies []uint32) {
	b, inBlock := l.block(c.rank/blockSize), uint(c.rank)%blockSize
	docs = c.take(r.docs[:blockSize-inBlock], limit)
	frequencies = r.frequencies[:len(docs)]
	packed, width := l.frequencies[b.frequenciesAt():], b.frequencyWidth()
	at, mask := inBlock*width, lowBits(width)
	for i := range frequencies {
		frequencies[i] = uint32(loadBits(packed, at)&mask) + 1
		at += width
	}
	return docs, frequencies
}

// reader is a cursor over a list that can also decode positions.
type reader struct {
	cursor
	list *list
	// mark is at or behind the cursor, on a posting whose positions start at markAt.
	mark   cursor
	markAt uint
}

func newReader(l *list) reader {
	c := newCursor(l.docs)
	return reader{cursor: c, list: l, mark: c}
}

// appendPositions appends the term's positions in the current document.
func (r *reader) appendPositions(out []uint32) []uint32 {
	r.moveMark()
	l := r.list
	n, length := l.frequency(r.rank), l.lengths[r.doc]
	_, size := positionsLayout(n, length)
	b := l.segment.terms.data.Bytes(l.positionsAt+int(r.markAt/8), int((r.markAt%8+size)/8)+slack)
	return appendPositions(out, b, r.markAt%8, n, length)
}

// moveMark brings the mark to the cursor, measuring from the nearest known
// place: the old mark, or either end of the block.
func (r *reader) moveMark() {
	l, b := r.list, r.rank/blockSize
	first := b * blockSize
	if b+1 < l.blockCount() && first+blockSize-r.rank < r.rank-max(first, r.mark.rank) {
		ahead := r.cursor
		r.mark, r.markAt = r.cursor, l.block(b+1).positionsAt()-l.skip(&ahead, l.block(b).last()+1)
		return
	}
	if r.mark.rank < first {
		r.mark.seek(l.block(b-1).last() + 1)
		r.markAt = l.block(b).positionsAt()
	}
	r.markAt += l.skip(&r.mark, r.doc)
}

// skip moves c up to limit, and returns the bits of the positions that it passed.
func (l *list) skip(c *cursor, limit uint32) (bits uint) {
	var run run
	for sizes := commonSizes(); c.doc < limit; {
		docs, frequencies := run.read(l, c, limit)
		for i, doc := range docs {
			if n, length := frequencies[i], l.lengths[doc]; n < uint32(len(sizes)) {
				bits += uint(sizes[n][length])
			} else {
				_, size := positionsLayout(n, length)
				bits += size
			}
		}
	}
	return bits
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
