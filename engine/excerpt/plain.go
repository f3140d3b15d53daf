// Package excerpt cuts stored text down to what is worth reading. Lengths are
// in characters. Mask a text before cutting it: half a secret is not recognised.
package excerpt

import (
	"bytes"
	"strings"
)

const escape = 0x1b

// StripEscapes removes, in place, the colour and cursor codes that tools print.
// Left in, they would fuse with the next word.
func StripEscapes(text []byte) []byte {
	out := text[:0]
	for rest := text; ; {
		at := bytes.IndexByte(rest, escape)
		if at < 0 {
			if len(rest) == len(text) {
				return text
			}
			return append(out, rest...)
		}
		out, rest = append(out, rest[:at]...), rest[at+1:]
		rest = rest[CodeLength(rest):]
	}
}

// CodeLength returns how much of the text after an escape belongs to its code.
// Of what is no whole code it takes nothing, since that may be a word.
func CodeLength(text []byte) int {
	if len(text) == 0 {
		return 0
	}
	switch text[0] {
	case '[': // colours and moves: parameters, then one final byte
		end := 1
		for end < len(text) && text[end] >= ' ' && text[end] <= '?' {
			end++
		}
		if end < len(text) && text[end] >= '@' && text[end] <= '~' {
			return end + 1
		}
	case ']': // a link's address or a window's title, up to a bell or ESC \
		if end := bytes.IndexAny(text, "\a\x1b\n"); end >= 0 && text[end] == '\a' {
			return end + 1
		} else if end >= 0 && bytes.HasPrefix(text[end:], []byte("\x1b\\")) {
			return end + 2
		}
	case '(', ')': // a character set, as `tput sgr0` prints
		if len(text) > 1 && (text[1] == 'B' || text[1] == '0') {
			return 2
		}
	case '7', '8', '=', '>': // the cursor's place, the keypad's mode
		return 1
	}
	return 0
}

// Plain is StripEscapes for a string.
func Plain(text string) string {
	if strings.IndexByte(text, escape) < 0 {
		return text
	}
	return string(StripEscapes([]byte(text)))
}
