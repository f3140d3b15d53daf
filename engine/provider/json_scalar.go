package provider

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// isShortEscape marks what may follow a backslash, besides u.
var isShortEscape = [256]bool{'"': true, '\\': true, '/': true, 'b': true, 'f': true, 'n': true, 'r': true, 't': true}

// stringEnd returns the end of the string whose text starts at an offset, or 0 if it is not valid.
func stringEnd(text string, at int) int {
	for data := readOnly(text); at < len(data); {
		// Nine tenths of a transcript are strings, so plain text is passed sixteen bytes at a time.
		if at+16 <= len(data) {
			sixteen := (*[16]byte)(data[at : at+16])
			plain := plainBytes(sixteen[:8])
			plain += plain / 8 * plainBytes(sixteen[8:])
			if plain == 16 {
				at += 16
				continue
			}
			at += int(plain)
		}
		switch c := data[at]; {
		case c == '"':
			return at + 1
		case c == '\\' && at+1 < len(data) && isShortEscape[data[at+1]]:
			at += 2
		case c == '\\' && startsWithCodeUnit(text[at:]):
			at += len(`\u0000`)
		case c == '\\' || c < ' ':
			return 0
		default:
			at++
		}
	}
	return 0
}

// plainBytes returns how many of eight bytes come before the first quote, backslash or control character.
func plainBytes(eight []byte) uint {
	const each, high = 0x0101010101010101, 0x8080808080808080
	x := binary.LittleEndian.Uint64(eight)
	// Subtracting n sets the high bit of the first byte below n, and of no ASCII byte before it.
	return uint(bits.TrailingZeros64(((x-' '*each)|((x^'"'*each)-each)|((x^'\\'*each)-each))&^x&high)) / 8
}

// startsWithCodeUnit reports whether text, which starts with a backslash, goes on with u and four hex digits.
func startsWithCodeUnit(text string) bool {
	return len(text) >= len(`\u0000`) && text[1] == 'u' && strings.TrimLeft(text[2:6], "0123456789abcdefABCDEF") == ""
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

// unquote returns the text of a string.
func unquote(quoted string) string {
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), readOnly(quoted)) // what is not UTF-8 becomes U+FFFD
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// readOnly lends text to code that takes bytes and does not change them.
func readOnly(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }
