package provider

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A text is parsed once into a list of nodes, one for each value and each
// member's name, in the order in which they start:
//
//	text   {"a":[1,2],"b":"x"}
//	node   0 {…}   1 "a"   2 […]   3 1   4 2   5 "b"   6 "x"
//	next   7       2       5       4     5     6       7
//
// Following next steps over a value of any size. With gjson, which scans a value
// again at each level and unescapes all that it passes, transcripts were read at
// a third of the speed.
type node struct {
	start, end uint32 // in the text
	next       uint32 // the first node after this value and all that is in it
}

type tree struct {
	text  string
	nodes []node
}

const maxDepth = 2000

// parser holds scratch space. It checks structure strictly, but of a string only
// that it ends and has no zero byte: that is how damage shows.
type parser struct {
	text    string
	nodes   []node
	reached int // how far the last parse got
}

// ParseJSON parses text. The result does not exist unless text is one whole value.
func ParseJSON(text string) JSON { return new(parser).parse(text) }

func (p *parser) parse(text string) JSON {
	if end := p.prefix(text); end == 0 || p.space(end) != len(text) {
		return JSON{}
	}
	return JSON{tree: &tree{text, slices.Clone(p.nodes)}}
}

// prefix returns where the value that text starts with ends, or 0.
func (p *parser) prefix(text string) int {
	p.text, p.nodes, p.reached = text[:min(len(text), math.MaxInt32)], p.nodes[:0], 0
	end := p.value(p.space(0), 0)
	if end < 0 || strings.IndexByte(text[:end], 0) >= 0 {
		return 0
	}
	return end
}

func (p *parser) space(i int) int {
	for i < len(p.text) && p.text[i] <= ' ' && 1<<p.text[i]&uint64(1<<' '|1<<'\n'|1<<'\r'|1<<'\t') != 0 {
		i++
	}
	return i
}

// is reports whether the byte at i is c.
func (p *parser) is(i int, c byte) bool { return uint(i) < uint(len(p.text)) && p.text[i] == c }

// value parses the value at i and returns its end, or -1.
func (p *parser) value(i, depth int) (end int) {
	if p.reached = i; i >= len(p.text) || depth > maxDepth {
		return -1
	}
	n := len(p.nodes)
	p.nodes = append(p.nodes, node{start: uint32(i)})
	switch c := p.text[i]; c {
	case '"':
		end = stringEnd(p.text, i+1)
	case '{', '[':
		end = p.members(p.space(i+1), c+2, depth+1) // the closing bracket is two further in ASCII
	default:
		end = scalarEnd(p.text, i)
	}
	p.nodes[n].end, p.nodes[n].next = uint32(end), uint32(len(p.nodes))
	return end
}

func (p *parser) members(i int, closing byte, depth int) int {
	if p.is(i, closing) {
		return i + 1
	}
	for {
		if closing == '}' {
			if !p.is(i, '"') {
				return -1
			}
			end := stringEnd(p.text, i+1)
			if end < 0 {
				return -1
			}
			p.nodes = append(p.nodes, node{uint32(i), uint32(end), uint32(len(p.nodes) + 1)})
			if i = p.space(end); !p.is(i, ':') {
				return -1
			}
			i = p.space(i + 1)
		}
		if i = p.value(i, depth); i < 0 {
			return -1
		}
		if i = p.space(i); p.is(i, closing) {
			return i + 1
		}
		if !p.is(i, ',') {
			return -1
		}
		i = p.space(i + 1)
	}
}

// stringEnd returns the end of the string whose content starts at i, or -1.
func stringEnd(text string, i int) int {
	for {
		quote := -1
		if len(text)-i >= 16 { // most strings end too soon to repay a call
			if found := quotesIn(text[i:]); found != 0 {
				quote = bits.TrailingZeros64(found) / 8
			} else if found := quotesIn(text[i+8:]); found != 0 {
				quote = 8 + bits.TrailingZeros64(found)/8
			}
		}
		if quote < 0 {
			if quote = strings.IndexByte(text[i:], '"'); quote < 0 {
				return -1
			}
		}
		i += quote + 1
		slashes := 0
		for text[i-2-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i
		}
	}
}

// quotesIn returns a word whose lowest set bit is in the first of text's eight
// bytes that is a quote.
func quotesIn(text string) uint64 {
	const ones = 0x0101010101010101
	_ = text[7]
	word := uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16 | uint64(text[3])<<24 |
		uint64(text[4])<<32 | uint64(text[5])<<40 | uint64(text[6])<<48 | uint64(text[7])<<56
	word ^= '"' * ones
	return (word - ones) &^ word & (0x80 * ones)
}

// scalarEnd returns the end of the number or word at i, or -1. Python writes the
// last three words, although JSON has none such.
func scalarEnd(text string, i int) int {
	end := i
	for end < len(text) && (text[end]-'0' <= 9 || text[end] == '-' || end > i && strings.IndexByte(".eE+", text[end]) >= 0) {
		end++
	}
	if end > i && text[end-1]-'0' <= 9 {
		return end
	}
	for _, word := range [...]string{"null", "false", "true", "NaN", "Infinity", "-Infinity"} {
		if strings.HasPrefix(text[i:], word) {
			return i + len(word)
		}
	}
	return -1
}

// unescape returns the text of a string's content. A wrong escape stands as it is.
func unescape(content string) string {
	slash := strings.IndexByte(content, '\\')
	if slash < 0 {
		return content
	}
	var text strings.Builder
	text.Grow(len(content))
	for ; slash >= 0; slash = strings.IndexByte(content, '\\') {
		text.WriteString(content[:slash])
		c := content[slash+1] // a string's content never ends in a lone backslash
		content = content[slash+2:]
		switch c {
		case 'n':
			text.WriteByte('\n')
		case 't':
			text.WriteByte('\t')
		case '"', '\\', '/':
			text.WriteByte(c)
		case 'r':
			text.WriteByte('\r')
		case 'b':
			text.WriteByte('\b')
		case 'f':
			text.WriteByte('\f')
		default:
			if r, size := unicodeEscape(content); c == 'u' && size > 0 {
				text.WriteRune(r)
				content = content[size:]
			} else {
				text.Write([]byte{'\\', c})
			}
		}
	}
	text.WriteString(content)
	return text.String()
}

// unicodeEscape reads what follows a \u, with the second half of a surrogate pair.
func unicodeEscape(text string) (r rune, size int) {
	first, err := strconv.ParseUint(text[:min(4, len(text))], 16, 16)
	if err != nil || len(text) < 4 {
		return 0, 0
	}
	if utf16.IsSurrogate(rune(first)) && len(text) >= 10 && text[4:6] == `\u` {
		second, _ := strconv.ParseUint(text[6:10], 16, 16)
		if r := utf16.DecodeRune(rune(first), rune(second)); r != utf8.RuneError {
			return r, 10
		}
	}
	return rune(first), 4
}
