package provider

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// A text is tokenized once, by jsontext, into a list of nodes: one for each
// value and each member's name, in the order in which they start.
//
//	text   {"a":[1,2],"b":"x"}
//	node   0 {…}   1 "a"   2 […]   3 1   4 2   5 "b"   6 "x"
//	next   7       2       5       4     5     6       7
//
// Following next steps over a value of any size. With gjson, which scans a value
// again at each level and unescapes all that it passes, transcripts were read at
// less than half the speed.
type node struct {
	start, end uint32 // in the text
	next       uint32 // the first node after this value and all that is in it
}

const (
	maxDepth  = 10_000 // jsontext's own
	maxValues = 16_000_000
)

type tree struct {
	text  string
	nodes []node
}

// slabNodes is how many nodes the trees of a log's lines take their memory from.
const slabNodes = 2048

// parser holds scratch space.
type parser struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
	nodes   []node
	open    []int // the nodes of the objects and arrays that have not ended
	reached int   // how far the last parse got
}

// ParseJSON parses text. The result does not exist unless text is one whole value.
func ParseJSON(text string) JSON { return new(parser).parse(text) }

func (p *parser) parse(text string) JSON {
	if end := p.prefix(text); end == 0 || strings.TrimLeft(text[end:], " \t\r\n") != "" {
		return JSON{}
	}
	nodes := p.nodes
	p.nodes = nodes[len(nodes):]
	if cap(nodes) > slabNodes { // or the parser would keep a large tree alive
		p.nodes = nil
	}
	return JSON{tree: &tree{text, slices.Clip(nodes)}}
}

// excess names the limit that ended the last parse, if one did.
func (p *parser) excess() string {
	switch {
	case len(p.open) == maxDepth:
		return "JSON nested more than 10,000 deep"
	case len(p.nodes) == maxValues:
		return "JSON of more than 16 million values"
	}
	return ""
}

// readOnly lends text to a library that takes bytes and does not change them.
func readOnly(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// prefix returns where the value that text starts with ends, or 0.
func (p *parser) prefix(text string) int {
	p.input = *bytes.NewBuffer(readOnly(text[:min(len(text), math.MaxInt32)]))
	p.decoder.Reset(&p.input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if p.reached > 0 && cap(p.nodes) < slabNodes/16 { // it is in use for one text after another
		p.nodes = make([]node, 0, slabNodes)
	}
	p.nodes, p.open, p.reached = p.nodes[:0], p.open[:0], 0
	for {
		token, err := p.decoder.ReadToken()
		if err != nil || len(p.nodes) == maxValues {
			return 0
		}
		start, end := p.reached, int(p.decoder.InputOffset())
		for text[start] <= ' ' || text[start] == ',' || text[start] == ':' {
			start++
		}
		p.reached = end
		switch token.Kind() {
		case '}', ']':
			n := &p.nodes[p.open[len(p.open)-1]]
			n.end, n.next, p.open = uint32(end), uint32(len(p.nodes)), p.open[:len(p.open)-1]
		case '{', '[':
			p.open = append(p.open, len(p.nodes))
			fallthrough
		default:
			if len(p.nodes) == maxValues/16 { // pages cost nothing until they are used, and growing by steps would
				p.nodes = slices.Grow(p.nodes, maxValues-len(p.nodes))
			}
			p.nodes = append(p.nodes, node{uint32(start), uint32(end), uint32(len(p.nodes) + 1)})
		}
		if len(p.open) == 0 {
			return end
		}
	}
}

// unquote returns the text of a string.
func unquote(quoted string) string {
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), readOnly(quoted)) // what is not UTF-8 becomes U+FFFD
	return unsafe.String(unsafe.SliceData(text), len(text))
}
