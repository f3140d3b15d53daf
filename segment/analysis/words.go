package analysis

import (
	"encoding/binary"
	"math/bits"
)

// Span is a word's place in its text, which must be shorter than 4 GB.
type Span struct{ Start, End uint32 }

// window is how many bytes Words classifies at once.
const window = 64

// Words fills spans with the words that NextWord would give from at on, and
// returns them with where to go on, which is len(text) after the last. spans
// must have room for more than 64.
//
// NextWord mispredicts a branch at each end of each word. This finds the ends in
// bit masks, at half the cost, and leaves to NextWord all but the plain words.
func Words(spans []Span, text []byte, at int) (words []Span, next int) {
	n := 0
	for n+window <= len(spans) && at < len(text) {
		var found int
		found, at = windowWords((*[window]Span)(spans[n:]), text, at)
		n += found
	}
	return spans[:n], at
}

// windowWords finds the words that start in the window at base, or most of them.
func windowWords(spans *[window]Span, text []byte, base int) (n, next int) {
	var padded [window]byte
	chunk := &padded
	if len(text)-base >= window {
		chunk = (*[window]byte)(text[base:])
	} else {
		copy(padded[:], text[base:])
	}
	ascii, wide := classify(chunk)
	starts, ends := ascii&^(ascii<<1)|wide, ascii<<1&^ascii
	for starts != 0 {
		start, end := bits.TrailingZeros64(starts), bits.TrailingZeros64(ends)
		if end < window && end-start < minBlobWord && classes[chunk[start%window]]&alphanumeric != 0 && !mayContinue(chunk[end%window]) {
			spans[n%window] = Span{uint32(base + start), uint32(base + end)}
			n, starts, ends = n+1, starts&(starts-1), ends&(ends-1)
			continue
		}
		if end == window && start > 0 {
			return n, base + start
		}
		start, end, next = NextWord(text, base+start)
		if start == len(text) {
			return n, len(text)
		}
		spans[n%window] = Span{uint32(start), uint32(end)}
		n++
		// The rest of the masks holds, unless the word ended inside a run of word bytes.
		passed := uint(next - base)
		if passed >= window || ascii>>(passed-1)&3 == 3 {
			return n, next
		}
		starts, ends = starts>>passed<<passed, ends>>passed>>1<<1<<passed
	}
	return n, min(base+window, len(text))
}

// classify returns a bit for each byte that is an ASCII letter, digit or
// underscore, and for each that is not ASCII.
func classify(chunk *[window]byte) (ascii, wide uint64) {
	const each, high = 0x0101010101010101, 0x8080808080808080
	// Adding 0x80-c to a byte below 0x80 sets its high bit if it is at least c.
	within := func(x, first, last uint64) uint64 { return (x + (0x80-first)*each) &^ (x + (0x7f-last)*each) }
	gather := func(x uint64) uint64 { return x & high * 0x0002040810204081 >> 56 }
	for i := 0; i < window; i += 8 {
		x := binary.LittleEndian.Uint64(chunk[i:])
		low := x &^ high
		ascii |= gather((within(low|0x20*each, 'a', 'z')|within(low, '0', '9')|within(low, '_', '_'))&^x) << i
		wide |= gather(x) << i
	}
	return ascii, wide
}
