package segment

import (
	"math/bits"
	"slices"
)

// maxBits is the most that one load or put handles.
const maxBits = 56

// loadBits returns at least maxBits bits of b from bit number at, lowest first.
// It needs slack bytes after the last bit that matters.
func loadBits(b []byte, at uint) uint64 { return le.Uint64(b[at/8:]) >> (at % 8) }

func lowBits(n uint) uint64 { return 1<<(n&63) - 1 }

// bitWriter builds a string of bits, lowest first.
type bitWriter struct {
	buffer  []byte
	size    uint   // in bits
	pending uint64 // the bits of the unfinished byte
}

func (w *bitWriter) reset() { w.size, w.pending = 0, 0 }

// reserve makes room to put n more bits.
func (w *bitWriter) reserve(n uint) {
	if need := int((w.size+n)/8) + 2*slack; need > len(w.buffer) {
		w.buffer = slices.Grow(w.buffer, need-len(w.buffer))
		w.buffer = w.buffer[:cap(w.buffer)]
	}
}

// put appends value, which fits in n bits, at most maxBits.
func (w *bitWriter) put(value uint64, n uint) {
	used := w.size % 8
	word := w.pending | value<<used
	le.PutUint64(w.buffer[w.size/8:], word)
	w.pending = word >> ((used + n) & 56)
	w.size += n
}

func (w *bitWriter) putZeros(n uint) {
	for ; n > maxBits; n -= maxBits {
		w.put(0, maxBits)
	}
	w.put(0, n)
}

// copyBits appends the first n bits of b.
func (w *bitWriter) copyBits(b []byte, n uint) {
	w.reserve(n)
	for at := uint(0); at < n; at += maxBits {
		step := min(maxBits, n-at)
		w.put(loadBits(b, at)&lowBits(step), step)
	}
}

func (w *bitWriter) bytes() []byte { return w.buffer[:(w.size+7)/8] }

// The n positions of a term in a document take a number of bits that follows
// from n and the document's length alone. So no sizes are stored, a reader skips
// a document without decoding it, and a merge copies bits.
//
// One or two positions are written plainly, as wide as the last position of the
// document. More take the Elias-Fano code, interleaved: for each, the rise of its
// high bits as that many zeros and a one, then its low bits; at the end, zeros
// for the rise to the last position of the document.
const maxPlain = 2

// positionsLayout returns the low bits of each position, and the bits of all n.
func positionsLayout(n uint32, length byte) (low, size uint) {
	last := decodeLength(length) - 1
	coded := uint((maxPlain - n) >> 31) // n > maxPlain, where a branch would often be mispredicted
	low = uint(bits.Len32(last)) - coded*uint(bits.Len32(n-1))
	return low, uint(n)*(low+coded) + uint(last>>(low&31))
}

// putPositions appends the ascending positions, less base, of one document.
func (w *bitWriter) putPositions(positions []uint32, base uint32, length byte) {
	low, size := positionsLayout(uint32(len(positions)), length)
	w.reserve(size)
	if len(positions) <= maxPlain {
		for _, p := range positions {
			w.put(uint64(p-base), low)
		}
		return
	}
	end, high := w.size+size, uint(0)
	for _, p := range positions {
		rise := uint(p-base)>>(low&31) - high
		high += rise
		if rise+1+low > maxBits {
			w.putZeros(rise)
			rise = 0
		}
		w.put((uint64(p-base)&lowBits(low)<<1|1)<<(rise&63), rise+1+low)
	}
	w.putZeros(end - w.size)
}

// longRise is a run of zeros after which one load may not reach all the low bits.
const longRise = maxBits - 32

// readPositions fills out with the positions at bit number at of b.
func readPositions(out []uint32, b []byte, at uint, length byte) {
	low, _ := positionsLayout(uint32(len(out)), length)
	mask, high := lowBits(low), uint(0)
	if len(out) <= maxPlain {
		for i := range out {
			out[i] = uint32(loadBits(b, at+uint(i)*low) & mask)
		}
		return
	}
	for i := 0; i < len(out); {
		// One load serves as many positions as it holds in full.
		word, end := loadBits(b, at), at+maxBits
		if word&lowBits(longRise) == 0 {
			at, high = at+longRise, high+longRise
			continue
		}
		for ; i < len(out); i++ {
			rise := uint(bits.TrailingZeros64(word))
			if at+rise+1+low > end {
				break
			}
			at, high, word = at+rise+1+low, high+rise, word>>((rise+1)&63)
			out[i], word = uint32(high<<(low&63)|uint(word&mask)), word>>(low&63)
		}
	}
}
