package facts

import (
	"iter"
	"strings"
)

// Line stands for a line of text without holding it.
//
//	bits 0-47   polynomial hash of the text, without the characters that formatters change
//	bits 48-59  the length of that text, at most 4095; 0 for a blank line
//	bits 60-63  flags
//
// With a polynomial hash, the hash of two joined lines follows from their own hashes. That is how a
// statement is recognised after a formatter has wrapped it differently, and how an edit of part of
// a line is found.
type Line uint64

const (
	hashBits   = 48
	hashMask   = 1<<hashBits - 1
	multiplier = 0x9e3779b97f4a7c15
)

// MaxLineLength is the length that is stored for all longer lines too.
const MaxLineLength = 1<<12 - 1

// The flags of a line in an edit.
const (
	Unchanged Line = 1 << 60 // it was in the file before the edit
	HunkStart Line = 1 << 61 // it is the first of a hunk, so it need not follow the line before it
)

func makeLine(hash uint64, length int) Line {
	return Line(hash&hashMask | uint64(min(length, MaxLineLength))<<hashBits)
}

// Text returns the line without its flags.
func (l Line) Text() Line { return l & (Unchanged - 1) }

// Len is the number of bytes that were hashed.
func (l Line) Len() int { return int(l.Text() >> hashBits) }

// Join returns the line whose text is that of l and then of next.
func (l Line) Join(next Line) Line {
	return makeLine(uint64(l)*power(next.Len())+uint64(next), l.Len()+next.Len())
}

func power(n int) uint64 {
	result := uint64(1)
	for base := uint64(multiplier); n > 0; n, base = n>>1, base*base {
		if n&1 != 0 {
			result *= base
		}
	}
	return result
}

// significant returns c as it is hashed, or 0 for spacing, commas and
// semicolons. The two kinds of quote count as one.
func significant(c byte) byte {
	switch {
	case c <= ' ', c == ',', c == ';':
		return 0
	case c == '\'':
		return '"'
	}
	return c
}

// LineOf hashes a line of text. A blank line gives 0.
func LineOf(text string) Line {
	var hash uint64
	length := 0
	for _, c := range []byte(strings.TrimPrefix(text, "\ufeff")) {
		c = significant(c)
		if c != 0 {
			hash, length = hash*multiplier+uint64(c), length+1
		}
	}
	return makeLine(hash, length)
}

// linesOf yields the lines of text that are not blank.
func linesOf(text string) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for part := range strings.Lines(text) {
			if l := LineOf(part); l != 0 && !yield(l) {
				return
			}
		}
	}
}
