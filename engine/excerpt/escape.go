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
