package secret

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf8"
	"unsafe"
)

func isLower(c byte) bool      { return c-'a' < 26 }
func isUpper(c byte) bool      { return c-'A' < 26 }
func isDigit(c byte) bool      { return c-'0' < 10 }
func isLetter(c byte) bool     { return isLower(c | 0x20) }
func isAlnum(c byte) bool      { return isLetter(c) || isDigit(c) }
func isHex(c byte) bool        { return isDigit(c) || c|0x20-'a' < 6 }
func isBlank(c byte) bool      { return c == ' ' || c == '\t' }
func isLineBreak(c byte) bool  { return c == '\n' || c == '\r' }
func isQuote(c byte) bool      { return c == '"' || c == '\'' || c == '`' }
func isNonASCII(c byte) bool   { return c >= utf8.RuneSelf }
func isIdentifier(c byte) bool { return isAlnum(c) || c == '_' }
func isWord(c byte) bool       { return isIdentifier(c) || c == '-' }
func isDotted(c byte) bool     { return isWord(c) || c == '.' }
func isBase64(c byte) bool     { return isAlnum(c) || c == '+' || c == '/' || c == '=' }
func inLine(c byte) bool       { return !isLineBreak(c) }

// isTokenByte reports whether c occurs in the values that machines issue.
func isTokenByte(c byte) bool { return isDotted(c) || isBase64(c) || oneOf(c, "~|:%") }

// isUnquoted reports whether c is neither white space nor a quote.
func isUnquoted(c byte) bool { return c > ' ' && !isQuote(c) }

// oneOf is for short sets, where a loop is faster than a call of strings.IndexByte.
func oneOf(c byte, set string) bool {
	for i := range len(set) {
		if set[i] == c {
			return true
		}
	}
	return false
}

func lower(c byte) byte {
	if isUpper(c) {
		return c | 0x20
	}
	return c
}

func has(text string, in func(byte) bool) bool {
	for i := range len(text) {
		if in(text[i]) {
			return true
		}
	}
	return false
}

func all(text string, in func(byte) bool) bool {
	return !has(text, func(c byte) bool { return !in(c) })
}

// hasPrefixFold ignores the case of ASCII letters in text. The prefix has no capitals.
func hasPrefixFold(text, prefix string) bool {
	if len(text) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if lower(text[i]) != prefix[i] {
			return false
		}
	}
	return true
}

func hasSuffixFold(text, suffix string) bool {
	return len(text) >= len(suffix) && hasPrefixFold(text[len(text)-len(suffix):], suffix)
}

// containsAnyFold reports whether the first window bytes of text hold any of the parts, in any case. The parts have no capitals.
func containsAnyFold(text string, parts ...string) bool {
	var buffer [window]byte
	folded := buffer[:copy(buffer[:], text)]
	for i, c := range folded {
		folded[i] = lower(c)
	}
	for _, part := range parts {
		if bytes.Contains(folded, []byte(part)) {
			return true
		}
	}
	return false
}

// A wordList is words in lower case, with a space before and after each.
type wordList string

func (list wordList) has(word string) bool {
	var buffer [24]byte
	if word == "" || len(word) >= len(buffer) {
		return false
	}
	for i := range len(word) {
		buffer[i] = lower(word[i])
	}
	buffer[len(word)] = ' '
	for rest := bytesOf(string(list)); ; {
		at := bytes.Index(rest[1:], buffer[:len(word)+1])
		if at < 0 || rest[at] == ' ' {
			return at >= 0
		}
		rest = rest[at+1:]
	}
}

// nextDigit returns where the first digit from i on is, or a place at or past the end.
func nextDigit(text string, i int) int {
	const ones = 0x0101010101010101
	for ; i+8 <= len(text); i += 8 {
		// Only a digit is below 10 once the bits of '0' are flipped.
		word := binary.LittleEndian.Uint64(bytesOf(text)[i:]) ^ ones*'0'
		if (word-ones*10)&^word&(ones*0x80) != 0 {
			break
		}
	}
	for i < len(text) && !isDigit(text[i]) {
		i++
	}
	return i
}

// bytesOf returns a text's own bytes, to be read only. Whole words can be loaded from a slice, and not from a string.
func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// at returns the byte at i, and a line break for any place outside the text.
func (s *scan) at(i int) byte {
	if uint(i) < uint(len(s.text)) {
		return s.text[i]
	}
	return '\n'
}

// span returns text[from:to], without what lies outside the text. Like at, it lets a rule look past either end.
func (s *scan) span(from, to int) string {
	to = max(0, min(to, len(s.text)))
	return s.text[max(0, min(from, to)):to]
}

// skip passes the bytes of a class from i on, for a window at most.
func (s *scan) skip(i int, in func(byte) bool) int {
	for stop := min(len(s.text), i+window); i < stop && in(s.text[i]); {
		i++
	}
	return i
}

// skipAll is skip without the bound, for a value that has been accepted.
func (s *scan) skipAll(i int, in func(byte) bool) int {
	for i < len(s.text) && in(s.text[i]) {
		i++
	}
	return i
}

// skipBack passes the bytes of a class that stand before i, for a window at most.
func (s *scan) skipBack(i int, in func(byte) bool) int {
	for stop := max(0, i-window); i > stop && in(s.at(i-1)); {
		i--
	}
	return i
}

// pass returns the place after the first of the options that stands at i, in any case, or else i.
func (s *scan) pass(i int, options ...string) int {
	first := lower(s.at(i))
	for _, option := range options {
		if option[0] == first && hasPrefixFold(s.span(i, i+len(option)), option) {
			return i + len(option)
		}
	}
	return i
}

// startsWord reports whether a word starts at i, also after a URL's escape such as %3D.
func (s *scan) startsWord(i int) bool {
	return !isAlnum(s.at(i-1)) || s.at(i-3) == '%' && isHex(s.at(i-2)) && isHex(s.at(i-1))
}

// endsString reports whether a quote at i may be the end of a JSON string. No value reaches over one.
func (s *scan) endsString(i int) bool {
	if s.at(i) != '"' {
		return false
	}
	return oneOf(s.at(s.skip(i+1, isBlank)), ",:]}\r\n") || s.at(i+1) == '"' && s.depth(i+1) < s.depth(i)
}

// nextLine returns where the content of the next line starts, if only blanks are left on the line of i.
func (s *scan) nextLine(i int) (start int, ok bool) {
	i = s.skip(i, isBlank)
	start = s.pass(i, "\r\n", "\n")
	if start == i {
		return i, false
	}
	return s.skipGutter(start), true
}

// skipGutter passes the indent of the line that starts at i, and what tools put
// before it: a line number, a diff's sign, or grep's "file-12-".
func (s *scan) skipGutter(i int) int {
	after := s.skipOneGutter(i)
	if after == s.skip(i, isBlank) {
		return after
	}
	return s.skipOneGutter(after) // a numbered diff has two
}

func (s *scan) skipOneGutter(i int) int {
	sign, next := s.at(i), s.at(i+1)
	if s.at(i-1) != ' ' && (sign == '+' || sign == '-' && next != '-' && !isLower(next) || sign == '>' && isBlank(next)) {
		return s.skip(i+1, isBlank)
	}
	i = s.skip(i, isBlank)
	number := s.skip(i, isDigit)
	if number > i && number-i <= 6 {
		if after := s.pass(number, "\t", "→", ":", "|", " |", " │", "- ", "  "); after > number {
			return s.skip(after, isBlank)
		}
	}
	place := s.span(i, s.skip(i, func(c byte) bool { return isDotted(c) || c == '/' || c == ':' }))
	if prefix := grepPrefix(place); prefix > 0 {
		return s.skip(i+prefix, isBlank)
	}
	return i
}

// grepPrefix returns the length of a leading "dir/file.ext:12:" or "dir/file.ext-12-", or 0.
func grepPrefix(line string) int {
	if !has(line, isDigit) {
		return 0
	}
	for i := strings.IndexAny(line, "./") + 1; i > 0 && i < len(line); i++ {
		if line[i] != ':' && line[i] != '-' {
			continue
		}
		rest := strings.TrimLeft(line[i+1:], "0123456789")
		if len(rest) < len(line)-i-1 && rest != "" && rest[0] == line[i] {
			return len(line) - len(rest) + 1
		}
	}
	return 0
}

// startsLine reports whether only a gutter, or the start of a string, stands before i on its line.
func (s *scan) startsLine(i int) bool {
	before := s.skipBack(i, isBlank)
	return oneOf(s.at(before-1), "\n\r\"+-") || s.skipGutter(s.skipBack(i, inLine)) >= i
}

// endsLine reports whether only a comment, or the end of a string, follows i on its line.
func (s *scan) endsLine(i int) bool {
	next := s.skip(i, isBlank)
	return isLineBreak(s.at(next)) || next > i && s.at(next) == '#' || s.endsString(next)
}
