package provider

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// The letters that may follow a backslash, besides u, and what each stands for.
const (
	escapeLetters = `n"\tr/bf`
	escapedBytes  = "\n\"\\\t\r/\b\f"
)

// stringEnd returns the end of the string whose text starts at an offset, or 0 if it is not valid.
func stringEnd(text string, at int) int {
	for {
		at = nextSpecial(text, at)
		switch rest := text[at:]; {
		case rest != "" && rest[0] == '"':
			return at + 1
		case len(rest) < 2 || rest[0] != '\\':
			return 0
		case escapeIndex(rest[1]) >= 0:
			at += 2
		case codeUnit(rest) >= 0:
			at += len(`\u0000`)
		default:
			return 0
		}
	}
}

// nextSpecial returns where the next quote, backslash or control character is, or len(text).
// Nine tenths of a transcript are strings, so it looks at eight bytes at a time.
func nextSpecial(text string, at int) int {
	const each, high = 0x0101010101010101, 0x8080808080808080
	for data := readOnly(text); at+8 <= len(data); at += 8 {
		x := binary.LittleEndian.Uint64(data[at:])
		// Subtracting n sets the high bit of the first byte below n, and of no ASCII byte before it.
		if found := ((x - ' '*each) | ((x ^ '"'*each) - each) | ((x ^ '\\'*each) - each)) &^ x & high; found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(text) && text[at] >= ' ' && text[at] != '"' && text[at] != '\\' {
		at++
	}
	return at
}

// escapeIndex returns a letter's place in escapeLetters, or -1. A call to strings.IndexByte would cost more.
func escapeIndex(letter byte) int {
	for i := range len(escapeLetters) {
		if escapeLetters[i] == letter {
			return i
		}
	}
	return -1
}

// codeUnit returns the value of the \u escape that text starts with, or -1.
func codeUnit(text string) rune {
	if len(text) < len(`\u0000`) || text[1] != 'u' {
		return -1
	}
	unit, err := strconv.ParseUint(text[2:6], 16, 16)
	if err != nil {
		return -1
	}
	return rune(unit)
}

// literalEnd returns the end of the number, true, false or null at an offset, or 0 if there is none.
func literalEnd(text string, at int) int {
	for _, word := range [...]string{"null", "false", "true"} {
		if text[at] == word[0] && strings.HasPrefix(text[at:], word) {
			return at + len(word)
		}
	}
	isNext := func(one, other byte) bool { return at < len(text) && (text[at] == one || text[at] == other) }
	if text[at] == '-' {
		at++
	}
	if isNext('0', '0') {
		at++
	} else {
		at = digitsEnd(text, at)
	}
	if at > 0 && isNext('.', '.') {
		at = digitsEnd(text, at+1)
	}
	if at > 0 && isNext('e', 'E') {
		at++
		if isNext('+', '-') {
			at++
		}
		at = digitsEnd(text, at)
	}
	return at
}

// digitsEnd returns the end of the digits at an offset, or 0 if there are none.
func digitsEnd(text string, start int) int {
	end := start
	for end < len(text) && text[end]-'0' <= 9 {
		end++
	}
	if end == start {
		return 0
	}
	return end
}

// unquote returns the text of a valid string.
func unquote(quoted string) string {
	rest := quoted[1 : len(quoted)-1]
	at := strings.IndexByte(rest, '\\')
	if at < 0 {
		return rest
	}
	if !utf8.ValidString(rest) {
		return unquotePlainly(quoted)
	}
	text := make([]byte, 0, len(rest))
	for ; at >= 0; at = strings.IndexByte(rest, '\\') {
		text, rest = append(text, rest[:at]...), rest[at:]
		if i := escapeIndex(rest[1]); i >= 0 {
			text, rest = append(text, escapedBytes[i]), rest[2:]
		} else if unit := codeUnit(rest); !utf16.IsSurrogate(unit) {
			text, rest = utf8.AppendRune(text, unit), rest[len(`\u0000`):]
		} else {
			return unquotePlainly(quoted)
		}
	}
	text = append(text, rest...)
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// unquotePlainly is unquote for any string, at a third of the speed. What is not UTF-8 becomes U+FFFD.
func unquotePlainly(quoted string) string {
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), readOnly(quoted))
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// readOnly lends text to code that takes bytes and does not change them.
func readOnly(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }
