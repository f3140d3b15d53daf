package segment

import (
	"math"
	"math/bits"
	"slices"
)

// A term's value in the dictionary is its postings, and its count their number.
// Up to 64 postings take the short form:
//
//	for each: uvarint  (document - the one before) * 2, plus 1 if its frequency is 1
//	          uvarint  frequency, unless it is 1
//	positions (bits.go)
//
// More take the long form, in which the n'th frequency belongs to the n'th document:
//
//	u32 length of the documents, u32 length of the frequencies
//	for each block of 128 postings:
//	    u32      last document
//	    u32      offset of its frequencies, in bytes
//	    4 * u32  where the positions of each stretch of 32 postings end, in bits
//	    3 * u16  leastCosts, as the high halves of floats
//	    u8       bits in each of its frequencies
//	documents    a roaring bitmap in the portable format, without run containers
//	frequencies  each less 1
//	positions    (bits.go)
const (
	maxShort    = 64
	blockSize   = 128
	stretchSize = 32
	blockBytes  = 31
	longHeader  = 8
)

// block is one block's entry in the long form.
type block [blockBytes]byte

func (b *block) last() uint32         { return le.Uint32(b[:]) }
func (b *block) frequenciesAt() uint  { return uint(le.Uint32(b[4:])) }
func (b *block) frequencyWidth() uint { return uint(b[30]) }

func (b *block) cost(i int) float32 {
	return math.Float32frombits(uint32(le.Uint16(b[24+2*i:])) << 16)
}

// postings is a term's list, decoded.
type postings struct{ docs, frequencies []uint32 }

func (p *postings) reset() { p.docs, p.frequencies = p.docs[:0], p.frequencies[:0] }

func (p *postings) add(doc, frequency uint32) {
	p.docs, p.frequencies = append(p.docs, doc), append(p.frequencies, frequency)
}

// readShort adds n postings in the short form, and returns the bytes after them.
func (p *postings) readShort(b []byte, n int, base uint32) []byte {
	first := len(p.docs)
	p.docs, p.frequencies = slices.Grow(p.docs, n)[:first+n], slices.Grow(p.frequencies, n)[:first+n]
	docs, frequencies := p.docs[first:], p.frequencies[first:]
	for i := range docs {
		step, frequency := 0, 1
		step, b = uvarint(b)
		if step&1 == 0 {
			frequency, b = uvarint(b)
		}
		base += uint32(step / 2)
		docs[i], frequencies[i] = base, uint32(frequency)
	}
	return b
}

func (p *postings) appendShort(out []byte) []byte {
	var previous uint32
	for i, doc := range p.docs {
		step := int(doc-previous) * 2
		if p.frequencies[i] == 1 {
			out = appendUvarints(out, step+1)
		} else {
			out = appendUvarints(out, step, int(p.frequencies[i]))
		}
		previous = doc
	}
	return out
}

// appendLong appends the long form, up to the positions.
func (p *postings) appendLong(out, lengths []byte, frequencies *bitWriter) []byte {
	start, positionsEnd := len(out), uint(0)
	out = le.AppendUint64(out, 0)
	frequencies.reset()
	for first := 0; first < len(p.docs); first += blockSize {
		end := min(first+blockSize, len(p.docs))
		out = le.AppendUint32(out, p.docs[end-1])
		out = le.AppendUint32(out, uint32(frequencies.size/8))
		costs, width, sizes := measure(p.docs[first:end], p.frequencies[first:end], lengths)
		for _, size := range sizes {
			positionsEnd += size
			out = le.AppendUint32(out, uint32(positionsEnd))
		}
		for _, cost := range costs {
			out = le.AppendUint16(out, uint16(cost>>16))
		}
		out = append(out, byte(width))
		frequencies.reserve(uint(end-first) * width)
		for _, f := range p.frequencies[first:end] {
			frequencies.put(uint64(f-1), width)
		}
	}
	docsAt := len(out)
	out = appendRoaring(out, p.docs)
	le.PutUint32(out[start:], uint32(len(out)-docsAt))
	le.PutUint32(out[start+4:], uint32(len(frequencies.bytes())))
	return append(out, frequencies.bytes()...)
}

// measure returns a block's least costs, the width of its frequencies and the
// size of each stretch's positions. Costs come as their bits, which order as they do.
func measure(docs, frequencies []uint32, lengths []byte) (costs [3]uint32, width uint, sizes [blockSize / stretchSize]uint) {
	averages := referenceAverages()
	a, b, c, all := ^uint32(0), ^uint32(0), ^uint32(0), uint32(0)
	for i, doc := range docs {
		f, length := frequencies[i], lengths[doc]
		share := 1 / float32(f)
		a = min(a, math.Float32bits(lengthCost(length, averages[0])*share))
		b = min(b, math.Float32bits(lengthCost(length, averages[1])*share))
		c = min(c, math.Float32bits(lengthCost(length, averages[2])*share))
		_, n := positionsLayout(f, length)
		all |= f - 1
		sizes[i/stretchSize] += n
	}
	return [3]uint32{a, b, c}, uint(bits.Len32(all)), sizes
}

// postingsWriter collects one term's postings at a time, and encodes them.
type postingsWriter struct {
	postings
	lengths            []byte
	positions, scratch bitWriter
	value              []byte
}

// flush adds the postings collected so far to a dictionary, under term.
func (w *postingsWriter) flush(to *dictionaryWriter, term []byte) {
	if len(w.docs) <= maxShort {
		w.value = w.appendShort(w.value[:0])
	} else {
		w.value = w.appendLong(w.value[:0], w.lengths, &w.scratch)
	}
	w.value = append(w.value, w.positions.bytes()...)
	to.add(term, len(w.docs), w.value)
	w.reset()
}

func (w *postingsWriter) reset() {
	w.postings.reset()
	w.positions.reset()
}

// list is a term's postings in one segment, in the long form.
type list struct {
	segment                   *Segment
	count                     int
	blocks, docs, frequencies []byte
	lengths                   []byte
	positionsAt               int // in the dictionary's data
}

// openList returns the list of a term that is in s. It expands a short one, so
// that there is only one kind of cursor.
func (s *Segment) openList(e entry) list {
	l := list{segment: s, count: e.count, lengths: s.lengths.All()}
	var long []byte
	if e.count <= maxShort {
		var docs, frequencies [maxShort]uint32
		p := postings{docs[:0], frequencies[:0]}
		l.positionsAt = e.at + e.size - len(p.readShort(s.terms.value(e), e.count, 0))
		long = p.appendLong(make([]byte, 0, 64+4*e.count), l.lengths, new(bitWriter))
		long = le.AppendUint64(long, 0)
	}
	head := long
	if long == nil {
		head = s.terms.data.Bytes(e.at, longHeader)
	}
	docsAt := longHeader + (e.count+blockSize-1)/blockSize*blockBytes
	frequenciesAt := docsAt + int(le.Uint32(head))
	size := frequenciesAt + int(le.Uint32(head[4:]))
	if long == nil {
		long, l.positionsAt = s.terms.data.Bytes(e.at, size+slack), e.at+size
	}
	l.blocks, l.docs, l.frequencies = long[longHeader:docsAt], long[docsAt:frequenciesAt], long[frequenciesAt:]
	return l
}

func (l *list) blockCount() int { return (l.count + blockSize - 1) / blockSize }

func (l *list) block(i int) *block { return (*block)(l.blocks[i*blockBytes:]) }

// frequency returns that of the posting with this rank.
func (l *list) frequency(rank uint) uint32 {
	b := (*block)(l.blocks[rank/blockSize*blockBytes:]) // spelled out, so that it is inlined
	width := b.frequencyWidth()
	return uint32(loadBits(l.frequencies, b.frequenciesAt()*8+rank%blockSize*width)&lowBits(width)) + 1
}

// unpack fills out with the frequencies from this rank on, within one block.
func (l *list) unpack(rank int, out []uint32) {
	entry := l.block(rank / blockSize)
	packed, width := l.frequencies[entry.frequenciesAt():], entry.frequencyWidth()
	at, mask := uint(rank)%blockSize*width, lowBits(width)
	for ; len(out) >= 4 && 4*width <= maxBits; out, at = out[4:], at+4*width {
		a := loadBits(packed, at)
		b := a >> (width & 63)
		c := b >> (width & 63)
		out[0], out[1], out[2], out[3] = uint32(a&mask)+1, uint32(b&mask)+1, uint32(c&mask)+1, uint32(c>>(width&63)&mask)+1
	}
	for i := range out {
		out[i] = uint32(loadBits(packed, at)&mask) + 1
		at += width
	}
}

// positionsEnd returns the bit at which the stretch that holds this rank ends.
func (l *list) positionsEnd(rank int) uint {
	return uint(le.Uint32(l.block(rank / blockSize)[8+4*(rank%blockSize/stretchSize):]))
}
