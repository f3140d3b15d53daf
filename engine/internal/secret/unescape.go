package secret

import (
	"math/bits"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// unescaped is a text with its JSON escapes undone, at every depth at once. Tool
// arguments are JSON, and often hold code that holds JSON, so one line break may
// be written \n, \\n or \\\\n, and one quote \" or \\\". Each becomes one
// character here, and keeps its depth so that quotes can still be paired.
type unescaped struct {
	text    string
	escapes []escape
	buffer  []byte // holds text, if there were escapes
}

// An escape is a character of the unescaped text that was written with backslashes.
type escape struct {
	end, originalEnd int
	depth            int // how many times it was escaped
}

func (u *unescaped) load(text string) {
	u.text = text
	done := 0
	for {
		n := strings.IndexByte(text[done:], '\\')
		if n < 0 {
			break
		}
		u.buffer = append(u.buffer, text[done:done+n]...)
		done = u.undo(text, done+n)
	}
	if done > 0 {
		u.buffer = append(u.buffer, text[done:]...)
		u.text = unsafe.String(unsafe.SliceData(u.buffer), len(u.buffer)) // a copy would allocate for clean text
	}
}

// undo takes the run of backslashes at text[at:] with what it escapes, and returns where that ends.
func (u *unescaped) undo(text string, at int) (end int) {
	after := len(text) - len(strings.TrimLeft(text[at:], `\`))
	run := uint(after - at)
	char, size := escapedChar(text[after:])
	// Escaping doubles the backslashes, and adds one before a quote.
	depth := bits.TrailingZeros(run) + 1
	own := 1 << (depth - 1)
	if size == 1 && (char == '"' || char == '/') {
		depth = bits.TrailingZeros(^run)
		own = 1<<depth - 1
	}
	if size == 0 || own == 0 {
		u.add('\\', after, 0)
		return after
	}
	if own < int(run) {
		u.add('\\', after-own, 0)
	}
	u.add(char, after+size, depth)
	return after + size
}

// escapedChar reads what follows a backslash. The size is 0 if that is no escape.
func escapedChar(text string) (char rune, size int) {
	if text == "" {
		return 0, 0
	}
	switch text[0] {
	case '"', '\'', '/':
		return rune(text[0]), 1
	case 'n':
		return '\n', 1
	case 'r':
		return '\r', 1
	case 't':
		return '\t', 1
	case 'b', 'f': // no rule needs them, but none may cut them in two
		return '\\', 1
	case 'u':
		if len(text) >= 5 && all(text[1:5], isHex) {
			code, _ := strconv.ParseUint(text[1:5], 16, 16) // four hex digits always parse
			return rune(code), 5
		}
	}
	return 0, 0
}

func (u *unescaped) add(char rune, originalEnd, depth int) {
	u.buffer = utf8.AppendRune(u.buffer, char)
	u.escapes = append(u.escapes, escape{len(u.buffer), originalEnd, depth})
}

// emptied returns the memory that the next search can use again.
func (u *unescaped) emptied() unescaped {
	const mostKept = 1 << 20
	if cap(u.buffer) > mostKept {
		return unescaped{}
	}
	return unescaped{escapes: u.escapes[:0], buffer: u.buffer[:0]}
}

// escapeBefore returns the last escape that ends at or before i.
func (u *unescaped) escapeBefore(i int) escape {
	n := sort.Search(len(u.escapes), func(n int) bool { return u.escapes[n].end > i })
	if n == 0 {
		return escape{}
	}
	return u.escapes[n-1]
}

// original turns an offset into one of the text as it was given.
func (u *unescaped) original(i int) int {
	e := u.escapeBefore(i)
	return e.originalEnd + i - e.end
}

// depth returns how many times the character at i was escaped.
func (u *unescaped) depth(i int) int {
	if e := u.escapeBefore(i + 1); e.end == i+1 {
		return e.depth
	}
	return 0
}
