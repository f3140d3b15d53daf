package tokenizer

import (
	"errors"
	"math"
	"slices"
	"strings"

	"ctx/segment/storage/blob"
)

// Unigram describes a tokenizer that works as SentencePiece's does: it
// normalises the text, splits it at spaces, and cuts each word into the pieces
// whose scores add up to the most. Its sections:
//
//	vocab.trie          the pieces and their scores: see trie
//	vocab.unknown       f64 score of a character that is no piece
//	vocab.rules         the normaliser's trie, as SentencePiece compiled it: see normaliser
//	vocab.replacements  what the rules put in, each ended by NUL
type Unigram struct {
	Pieces   []string  // by id; those that start a word start with ▁
	Scores   []float64 // the logarithm of each piece's probability
	Controls []string  // pieces that no text stands for, such as <s>
	CharsMap []byte    // SentencePiece's precompiled_charsmap; none leaves text as it is
}

// unknownPenalty is how far SentencePiece scores an unknown character below the rarest piece.
const unknownPenalty = 10

// Len implements Vocabulary.
func (v Unigram) Len() int { return len(v.Pieces) }

// Encode implements Vocabulary.
func (v Unigram) Encode(put func(section string, data []byte)) error {
	marks, err := encodeMarks(v.Pieces, "<s>", "</s>", "<unk>")
	if err != nil {
		return err
	}
	var pieces []piece
	for id, text := range v.Pieces {
		if strings.LastIndex(text, wordStart) > 0 {
			return errors.New("its vocabulary has pieces that span several words")
		}
		if text != "" && !slices.Contains(v.Controls, text) {
			pieces = append(pieces, piece{text, uint32(id), v.Scores[id]})
		}
	}
	nodes, err := encodeTrie(pieces)
	if err != nil {
		return err
	}
	rules, replacements, err := splitCharsMap(v.CharsMap)
	if err != nil {
		return err
	}
	put("vocab.marks", marks)
	put("vocab.unknown", blob.AsBytes([]uint64{math.Float64bits(slices.Min(v.Scores) - unknownPenalty)}))
	put("vocab.rules", rules)
	put("vocab.replacements", replacements)
	put("vocab.trie", blob.AsBytes(nodes))
	return nil
}

// unigram is a stored Unigram.
type unigram struct {
	pieces       trie
	normaliser   normaliser
	unknown      uint32
	unknownScore float64
}

func loadUnigram(f *blob.File, unknown uint32) *unigram {
	return &unigram{
		pieces:       trie{f.Section("vocab.trie")},
		normaliser:   normaliser{f.Section("vocab.rules"), f.Section("vocab.replacements")},
		unknown:      unknown,
		unknownScore: math.Float64frombits(blob.At[uint64](f.Section("vocab.unknown"), 0)),
	}
}
