package provider

import (
	"math"
	"slices"
	"strings"
)

// A text is validated and tokenized once, into a list of nodes: one for each
// value and each member's name, in the order in which they start.
//
//	text   {"a":[1,2],"b":"x"}
//	node   0 {…}   1 "a"   2 […]   3 1   4 2   5 "b"   6 "x"
//	next   7       2       5       4     5     6       7
//
// Following next steps over a value of any size. With gjson, which scans a value
// again at each level and unescapes all that it passes, transcripts were read at
// less than half the speed. jsontext, which the tests hold this parser to, reads
// them at 1.1 GB/s where this reads 1.9.
type node struct {
	start, end uint32 // in the text
	next       uint32 // the first node after this value and all that is in it
}

const (
	maxDepth  = 10_000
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

// tokens is a set of the kinds of token.
type tokens uint8

const (
	valueToken tokens = 1 << iota // a scalar, or the opening of an object or array
	nameToken
	colonToken
	commaToken
	closingToken
)

// prefix returns where the value that text starts with ends, or 0.
func (p *parser) prefix(text string) int {
	text = text[:min(len(text), math.MaxInt32)]
	if p.reached > 0 && cap(p.nodes) < slabNodes/16 { // it is in use for one text after another
		p.nodes = make([]node, 0, slabNodes)
	}
	p.nodes = p.nodes[:0]
	p.open = p.open[:0]
	p.reached = 0
	var opening byte // of the innermost object or array
	for at, allowed := 0, valueToken; at < len(text) && len(p.nodes) < maxValues; p.reached = at {
		start, c := at, text[at]
		at++
		switch {
		case c == '"' && allowed&(nameToken|valueToken) != 0:
			if at = stringEnd(text, at); at == 0 {
				return 0
			}
			p.add(start, at)
			if allowed&nameToken != 0 {
				allowed = colonToken
				continue
			}
		case c == ':' && allowed == colonToken:
			allowed = valueToken
			continue
		case c == ',' && allowed&commaToken != 0:
			allowed = firstOfItem(opening)
			continue
		case c == ' ' || c == '\n' || c == '\t' || c == '\r':
			continue
		case (c == '{' || c == '[') && allowed&valueToken != 0 && len(p.open) < maxDepth:
			p.open = append(p.open, len(p.nodes))
			p.add(start, at)
			opening, allowed = c, firstOfItem(c)|closingToken
			continue
		case allowed&closingToken != 0 && (c == '}' && opening == '{' || c == ']' && opening == '['):
			n := &p.nodes[p.open[len(p.open)-1]]
			n.end = uint32(at)
			n.next = uint32(len(p.nodes))
			p.open = p.open[:len(p.open)-1]
			if len(p.open) > 0 {
				opening = text[p.nodes[p.open[len(p.open)-1]].start]
			}
		case allowed&valueToken != 0:
			if at = literalEnd(text, start); at == 0 {
				return 0
			}
			p.add(start, at)
		default:
			return 0
		}
		// A value has ended.
		if len(p.open) == 0 {
			p.reached = at
			return at
		}
		allowed = commaToken | closingToken
	}
	return 0
}

// firstOfItem returns what each item of an object or array starts with.
func firstOfItem(opening byte) tokens {
	if opening == '{' {
		return nameToken
	}
	return valueToken
}

func (p *parser) add(start, end int) {
	if len(p.nodes) == maxValues/16 { // pages cost nothing until they are used, and growing by steps would
		p.nodes = slices.Grow(p.nodes, maxValues-len(p.nodes))
	}
	p.nodes = append(p.nodes, node{uint32(start), uint32(end), uint32(len(p.nodes) + 1)})
}
