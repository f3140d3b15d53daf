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
		if len(rest) > 0 && rest[0] == '[' { // parameters, then one final byte
			end := 1
			for end < len(rest) && rest[end] >= ' ' && rest[end] <= '?' {
				end++
			}
			if end < len(rest) && rest[end] >= '@' && rest[end] <= '~' {
				rest = rest[end+1:]
			}
		}
	}
}

// Plain is StripEscapes for a string.
func Plain(text string) string {
	if strings.IndexByte(text, escape) < 0 {
		return text
	}
	return string(StripEscapes([]byte(text)))
}
