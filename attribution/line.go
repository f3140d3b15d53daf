package attribution

import (
	"iter"
	"strings"
)

// A line stands for a line of text without holding it.
//
//	bits 0-47   polynomial hash of the text, less what formatters change
//	bits 48-59  the length of that text, at most 4095; 0 for a blank line
//	bits 60-63  marks
//
// The hash is polynomial so that lines can be joined without their text. That
// follows a statement that was wrapped anew, and an edit of part of a line.
type line uint64

const (
	hashBits   = 48
	hashMask   = 1<<hashBits - 1
	longest    = 1<<12 - 1
	multiplier = 0x9e3779b97f4a7c15

	carried   line = 1 << 60 // the edit found it there
	hunkStart line = 1 << 61 // it does not follow the line before it
)

func makeLine(hash uint64, length int) line {
	return line(hash&hashMask | uint64(min(length, longest))<<hashBits)
}

func (l line) text() line { return l & (carried - 1) }
func (l line) len() int   { return int(l.text() >> hashBits) }

// join returns the line whose text is that of l and then of next.
func (l line) join(next line) line {
	return makeLine(uint64(l)*power(next.len())+uint64(next), l.len()+next.len())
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

func lineOf(text string) line {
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
func linesOf(text string) iter.Seq[line] {
	return func(yield func(line) bool) {
		for part := range strings.Lines(text) {
			if l := lineOf(part); l != 0 && !yield(l) {
				return
			}
		}
	}
}

// weigh says how much a line can prove: the bytes of its words, less those that
// any program is full of. An import counts little, as tools and habit write those.
func weigh(text string) int {
	weight, most := 0, longest
	first := true
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return r < 0x80 && r != '_' && (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > '9')
	}) {
		switch word {
		case "import", "from", "package", "include", "use", "using", "require":
			if first {
				most = slightWeight
			}
		case "if", "else", "elif", "for", "while", "do", "done", "then", "fi", "end", "return", "break", "continue", "pass",
			"try", "catch", "except", "finally", "default", "case", "switch", "func", "function", "def", "fn", "var", "let",
			"const", "nil", "null", "None", "undefined", "true", "false", "True", "False", "err", "error", "ok", "Ok",
			"self", "this", "public", "private", "static", "void", "int", "string", "div", "main", "__name__", "__main__", "0", "1":
		default:
			weight += len(word)
		}
		first = false
	}
	return min(weight, most)
}
