// Package tokenizer turns text into the token ids of a sentence model, by
// WordPiece (BERT) or by SentencePiece's Unigram method (XLM-RoBERTa). Unlike
// Hugging Face's tokenizers, it reads "[SEP]", "</s>" and the like in a text as
// text, never as control tokens.
//
// A vocabulary is stored in a blob file, ready to use without parsing. Each
// method has its own sections, and both have this one:
//
//	vocab.marks  u32 ids of the first, last and unknown tokens
package tokenizer

import (
	"fmt"
	"iter"
	"slices"

	"ctx/segment/storage/blob"
)

// Vocabulary describes a tokenizer: a WordPiece or a Unigram.
type Vocabulary interface {
	// Len is the number of ids.
	Len() int
	// Encode hands each section of the stored form to put.
	Encode(put func(section string, data []byte)) error
}

// Word is a stretch of text that is best kept in one passage.
type Word struct {
	Start, End int      // its bytes in the text
	IDs        []uint32 // valid until the next word
}

// Tokenizer reads a stored vocabulary. It is safe for concurrent use, and every
// use must be inside blob.Guard.
type Tokenizer struct {
	First, Last uint32 // the ids that open and close a model's input

	method interface {
		words(text string, yield func(Word) bool)
	}
}

// Load returns the tokenizer stored in f.
func Load(f *blob.File) *Tokenizer {
	marks := blob.Slice[uint32](f.Section("vocab.marks"), 0, 3)
	t := &Tokenizer{First: marks[0], Last: marks[1]}
	if f.Section("vocab.trie").Len() > 0 {
		t.method = loadUnigram(f, marks[2])
	} else {
		t.method = loadWordPiece(f, marks[2])
	}
	return t
}

// Words tokenizes text, a word at a time. A part of text that is cut at the
// edges of words gives the same ids on its own, unless a Unigram tokenizer had
// to cut a long run without spaces: there the ids next to the cut may differ.
func (t *Tokenizer) Words(text string) iter.Seq[Word] {
	return func(yield func(Word) bool) { t.method.words(text, yield) }
}

// encodeMarks returns the section vocab.marks.
func encodeMarks(pieces []string, first, last, unknown string) ([]byte, error) {
	var ids []uint32
	for _, mark := range []string{first, last, unknown} {
		id := slices.Index(pieces, mark)
		if id < 0 {
			return nil, fmt.Errorf("its vocabulary lacks the token %q", mark)
		}
		ids = append(ids, uint32(id))
	}
	return blob.AsBytes(ids), nil
}
