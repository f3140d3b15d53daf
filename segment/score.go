package segment

import (
	"math"
	"math/bits"
)

// BM25 gives a term that occurs f times in a document of length l the score
//
//	idf * (k1+1) / (1 + k1*cost),  where cost = (1 - b + b*l/average) / f.
//
// Block maxima depend on b, so a change to it needs a new Format version.
const (
	bm25K1 = 1.2
	bm25B  = 0.75
	// minIDF is above 0, so that a word that is in every document still ranks them.
	minIDF = 0.01
)

func idf(docs int, texts uint64) float32 {
	return float32(max(minIDF, math.Log(1+(float64(texts)-float64(docs)+0.5)/(float64(docs)+0.5))))
}

// A length is stored in one byte: exactly up to 64, and above that rounded up
// to one of eight steps for each doubling.
const exactLengths = 64

func encodeLength(words uint32) byte {
	if words <= exactLengths {
		return byte(words)
	}
	shift := bits.Len32(words-1) - 4
	return byte(exactLengths + (shift-3)*8 + int((words-1)>>shift) - 7)
}

func decodeLength(code byte) uint32 {
	words := uint32(8+code%8) << ((code/8 - 5) & 31)
	if code <= exactLengths {
		words = uint32(code)
	}
	return words
}

// typicalLength is the middle of the lengths that have a code. The average is
// taken over these, so that a dead document can be taken out of it exactly.
func typicalLength(code byte) uint32 {
	if code <= exactLengths {
		return uint32(code)
	}
	return (decodeLength(code-1) + 1 + decodeLength(code)) / 2
}

// leastCosts is the least cost among a block's postings, were the average length
// 32, 128 or 512. The true average belongs to the whole index and is not known
// when a segment is written. But the least cost is concave in 1/average, so a
// straight line between two of these never lies above it.
type leastCosts [3]float32

func referenceAverages() leastCosts { return leastCosts{32, 128, 512} }

func lengthCost(length byte, average float32) float32 {
	return 1 - bm25B + float32(bm25B/average*float32(decodeLength(length)))
}

// scorer holds what scoring needs of the whole index.
//
// Scores are whole numbers, so that a sum does not depend on its order, and
// pruned and exhaustive searches agree to the last bit.
type scorer struct {
	norms [256]float32 // k1 * lengthCost, by length code
	blend leastCosts   // the share of each reference cost in the true one
}

func newScorer(t totals) *scorer {
	s, average := new(scorer), float32(max(1, float64(t.words)/float64(max(1, t.texts))))
	for code := range s.norms {
		s.norms[code] = bm25K1 * lengthCost(byte(code), average)
	}
	references := referenceAverages()
	switch last := len(references) - 1; {
	case average <= references[0]:
		s.blend[0] = 1
	case average >= references[last]:
		s.blend[last] = references[last] / average
	default:
		i := 0
		for average > references[i+1] {
			i++
		}
		s.blend[i] = (1/average - 1/references[i+1]) / (1/references[i] - 1/references[i+1])
		s.blend[i+1] = 1 - s.blend[i]
	}
	return s
}

// score is at least 1, and at most one more than weight.
func (s *scorer) score(weight float32, frequency uint32, length byte) uint32 {
	f := float32(frequency)
	return uint32(weight*f/(f+s.norms[length])) + 1
}

// scoreAll replaces the frequencies of docs with their scores. It leaves choosing
// among them to another loop: a store whose address waits on a division stalls the next loads.
func (s *scorer) scoreAll(weight float32, docs, frequencies []uint32, lengths []byte) {
	for i, doc := range docs[:len(frequencies)] {
		frequencies[i] = s.score(weight, frequencies[i], lengths[doc])
	}
}

// leastCost is at most the cost of any posting in a block.
func (s *scorer) leastCost(b *block) float32 {
	return s.blend[0]*b.cost(0) + s.blend[1]*b.cost(1) + s.blend[2]*b.cost(2)
}

// lesser is min for costs, which are positive and so order as their bits do.
func lesser(a, b float32) float32 {
	return math.Float32frombits(min(math.Float32bits(a), math.Float32bits(b)))
}

// bound is at least the score of a posting that costs no less, rounding included.
func bound(weight, cost float32) uint32 { return uint32(weight*1.00001/(1+bm25K1*cost)) + 2 }
