package facts

import "iter"

// Prefixes holds the hash of each prefix of a line, from which the hash of any part follows.
type Prefixes []uint64

// Reset returns the prefixes of content, reusing the memory of s.
func (s Prefixes) Reset(content string) Prefixes {
	s = append(s[:0], 0)
	for _, c := range []byte(content) {
		c = significant(c)
		if c != 0 {
			s = append(s, s[len(s)-1]*multiplier+uint64(c))
		}
	}
	return s
}

// Between returns the part of the line between two offsets, which count hashed bytes.
func (s Prefixes) Between(from, to int) Line {
	return makeLine(s[to]-s[from]*power(to-from), to-from)
}

// Len is the number of hashed bytes in the line.
func (s Prefixes) Len() int { return len(s) - 1 }

// Find yields each offset at which the line has the text of part.
func (s Prefixes) Find(part Line) iter.Seq[int] {
	return func(yield func(int) bool) {
		n := part.Len()
		shift := power(n)
		for at := 0; at+n < len(s); at++ {
			if (s[at+n]-s[at]*shift-uint64(part))&hashMask == 0 && !yield(at) {
				return
			}
		}
	}
}
