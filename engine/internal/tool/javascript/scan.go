package javascript

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"ctx/engine/excerpt"
)

type tokenKind uint8

const (
	punctuation tokenKind = iota // one character, or "=>"
	word                         // a name, a keyword or a number
	quoted                       // a string
	template                     // a string in backticks
	pattern                      // a regular expression
)

// token is a piece of a program. The text of a string is as written, less its quotes.
type token struct {
	kind tokenKind
	text string
}

// isOneOf reports punctuation that is one of some characters.
func (t token) isOneOf(characters string) bool {
	return t.kind == punctuation && len(t.text) == 1 && strings.Contains(characters, t.text)
}

// maxDepth is how deep expressions and templates are followed.
const maxDepth = 32

// scan cuts a program into tokens, and drops its comments.
func scan(source string) (tokens []token) {
	for source != "" {
		c, size := source[0], 1
		switch {
		case c <= ' ':
		case strings.HasPrefix(source, "//"):
			size = lengthThrough(source, "\n")
		case strings.HasPrefix(source, "/*"):
			size = lengthThrough(source, "*/")
		case c == '"' || c == '\'' || c == '`':
			end, kind := closingQuote(source, 0), quoted
			if c == '`' {
				kind = template
			}
			tokens, size = append(tokens, token{kind, source[1:end]}), min(end+1, len(source))
		case c == '/' && expectsValue(tokens):
			size = patternLength(source)
			tokens = append(tokens, token{pattern, source[:size]})
		case isWordByte(c):
			for size < len(source) && isWordByte(source[size]) {
				size++
			}
			tokens = append(tokens, token{word, source[:size]})
		default:
			if strings.HasPrefix(source, "=>") {
				size = 2
			}
			tokens = append(tokens, token{punctuation, source[:size]})
		}
		source = source[size:]
	}
	return tokens
}

func isWordByte(c byte) bool {
	return c|0x20-'a' < 26 || c-'0' < 10 || c == '_' || c == '$' || c >= utf8.RuneSelf
}

func lengthThrough(text, end string) int {
	_, after, _ := strings.Cut(text, end)
	return len(text) - len(after)
}

// expectsValue reports that a slash here begins a regular expression, and is no division.
func expectsValue(before []token) bool {
	if len(before) == 0 {
		return true
	}
	last := before[len(before)-1]
	return last.kind == punctuation && !last.isOneOf(")]}") || last == token{word, "return"}
}

func patternLength(source string) int {
	inClass := false
	for i := 1; i < len(source); i++ {
		switch c := source[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass, c == '\n':
			return i + 1
		}
	}
	return len(source)
}

// closingQuote returns where the string that source starts with ends.
func closingQuote(source string, depth int) int {
	for i := 1; i < len(source); i++ {
		switch {
		case source[i] == '\\':
			i++
		case source[i] == source[0]:
			return i
		case source[0] == '`' && depth < maxDepth && strings.HasPrefix(source[i:], "${"):
			i += closingBrace(source[i:], depth+1)
		}
	}
	return len(source)
}

// closingBrace returns where the ${…} that source starts with ends.
func closingBrace(source string, depth int) int {
	open := 0
	for i := 0; i < len(source); i++ {
		switch source[i] {
		case '"', '\'', '`':
			i += closingQuote(source[i:], depth)
		case '{':
			open++
		case '}':
			open--
			if open == 0 {
				return i
			}
		}
	}
	return len(source)
}

// unescape returns the text that a string's source stands for.
func unescape(source string) string {
	var text strings.Builder
	for {
		before, after, found := strings.Cut(source, `\`)
		text.WriteString(before)
		if !found || after == "" {
			return text.String()
		}
		r, size := decodeEscape(source[len(before):])
		if r >= 0 {
			text.WriteRune(r)
		}
		source = source[len(before)+size:]
	}
}

// decodeEscape reads the escape that source starts with. One that only continues a line gives -1.
func decodeEscape(source string) (r rune, size int) {
	switch source[1] {
	case '\n':
		return -1, 2
	case '0':
		return 0, 2
	case 'v':
		return '\v', 2
	case 'x':
		digits := source[2:min(4, len(source))]
		if code, err := strconv.ParseUint(digits, 16, 8); err == nil {
			return rune(code), 2 + len(digits)
		}
	case 'u', 'n', 't', 'r', 'b', 'f':
		digits, _, closed := strings.Cut(strings.TrimPrefix(source[:min(10, len(source))], `\u{`), "}")
		if code, err := strconv.ParseUint(digits, 16, 21); err == nil && closed {
			return rune(code), len(`\u{}`) + len(digits)
		}
		return excerpt.DecodeEscape(source) // as in JSON
	}
	r, size = utf8.DecodeRuneInString(source[1:])
	return r, 1 + size
}
