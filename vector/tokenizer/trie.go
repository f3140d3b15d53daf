package tokenizer

import (
	"errors"
	"math"
	"slices"
	"strings"

	"ctx/segment/storage/blob"
)

// trie finds the pieces that a text starts with. It is an array of u32, with the
// root at 0. A node is:
//
//	header  (id+1)<<9 | the number of edges; id+1 is 0 unless a piece ends here
//	edges   byte<<24 | where that child starts, in the order of the bytes
//	score   f64, low half first; only if a piece ends here
//
// A node's descendants follow it, so one look-up stays within a few pages. That
// is what a search pays for: it maps a quarter of a million pieces to read a dozen.
type trie struct{ nodes blob.Section }

const (
	edgeCountBits = 9
	childBits     = 24
)

type piece struct {
	text  string
	id    uint32
	score float64
}

// encodeTrie sorts pieces, and returns their trie.
func encodeTrie(pieces []piece) ([]uint32, error) {
	slices.SortStableFunc(pieces, func(a, b piece) int { return strings.Compare(a.text, b.text) })
	const longest = 1024 // bytes; it bounds appendNode's depth and the work for each character
	for _, p := range pieces {
		if len(p.text) > longest || p.id+1 >= 1<<(32-edgeCountBits) {
			return nil, errors.New("its vocabulary is too large")
		}
	}
	nodes := appendNode(nil, pieces, 0)
	if len(nodes) >= 1<<childBits {
		return nil, errors.New("its vocabulary is too large")
	}
	return nodes, nil
}

// appendNode adds the node for sorted pieces that share their first depth bytes, and its descendants.
func appendNode(nodes []uint32, pieces []piece, depth int) []uint32 {
	var here *piece
	for len(pieces) > 0 && len(pieces[0].text) == depth {
		here, pieces = &pieces[0], pieces[1:]
	}
	var children [][]piece
	for len(pieces) > 0 {
		n := 1
		for n < len(pieces) && pieces[n].text[depth] == pieces[0].text[depth] {
			n++
		}
		children, pieces = append(children, pieces[:n]), pieces[n:]
	}
	header := len(nodes)
	nodes = append(nodes, uint32(len(children)))
	nodes = append(nodes, make([]uint32, len(children))...)
	if here != nil {
		nodes[header] |= (here.id + 1) << edgeCountBits
		score := math.Float64bits(here.score)
		nodes = append(nodes, uint32(score), uint32(score>>32))
	}
	for i, child := range children {
		nodes[header+1+i] = uint32(child[0].text[depth])<<childBits | uint32(len(nodes))
		nodes = appendNode(nodes, child, depth+1)
	}
	return nodes
}

// prefixes calls visit for each piece that text starts with, the shortest first.
func (t trie) prefixes(text []byte, visit func(size int, id uint32, score float64)) {
	for node, size := 0, 0; ; size++ {
		header := blob.At[uint32](t.nodes, node)
		count := int(header % (1 << edgeCountBits))
		if idPlusOne := header >> edgeCountBits; idPlusOne > 0 {
			score := blob.Slice[uint32](t.nodes, node+1+count, 2)
			visit(size, idPlusOne-1, math.Float64frombits(uint64(score[0])|uint64(score[1])<<32))
		}
		if size == len(text) {
			return
		}
		edges := blob.Slice[uint32](t.nodes, node+1, count)
		i, _ := slices.BinarySearch(edges, uint32(text[size])<<childBits)
		if i == count || byte(edges[i]>>childBits) != text[size] {
			return
		}
		node = int(edges[i] % (1 << childBits))
	}
}
