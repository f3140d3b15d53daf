package excerpt

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// DecodeEscape reads the JSON escape at the start of s, which is a backslash.
// One that starts no escape stands for itself. Unlike a JSON decoder it works on
// a piece of any text, and tells how many bytes it took.
func DecodeEscape(s string) (r rune, width int) {
	const letters, values = `n"\t/rbf`, "\n\"\\\t/\r\b\f"
	if len(s) > 1 {
		if i := strings.IndexByte(letters, s[1]); i >= 0 {
			return rune(values[i]), 2
		}
	}
	r, ok := codeUnit(s)
	if !ok {
		return '\\', 1
	}
	if low, _ := codeUnit(s[6:]); utf16.DecodeRune(r, low) != utf8.RuneError {
		return utf16.DecodeRune(r, low), 12
	}
	return r, 6
}

func codeUnit(s string) (rune, bool) {
	if len(s) < 6 || s[:2] != `\u` {
		return 0, false
	}
	n, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(n), err == nil
}

// EscapeStart moves a position that is inside an escape to its backslash, so that JSON stays valid.
func EscapeStart(s string, at int) int {
	if backslashes := at - len(strings.TrimRight(s[:at], `\`)); backslashes%2 == 1 && strings.IndexByte(`"\/bfnrtu`, s[at]) >= 0 {
		return at - 1
	}
	return at
}

// Unescape undoes the JSON escapes in any text. If asked, it also gives the
// place in s of each byte of the result, and of its end.
func Unescape(s string, origins *[]int) string {
	var out strings.Builder
	out.Grow(len(s))
	for at := 0; at < len(s); {
		width, literal := strings.IndexByte(s[at:], '\\'), true
		if width < 0 {
			width = len(s) - at
		}
		out.WriteString(s[at : at+width])
		if width == 0 {
			var r rune
			r, width = DecodeEscape(s[at:])
			out.WriteRune(r)
			literal = false
		}
		for i := 0; origins != nil && len(*origins) < out.Len(); {
			*origins = append(*origins, at+i)
			if literal {
				i++
			}
		}
		at += width
	}
	if origins != nil {
		*origins = append(*origins, len(s))
	}
	return out.String()
}
