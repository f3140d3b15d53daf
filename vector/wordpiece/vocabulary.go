// Package wordpiece turns text into the token ids of a BERT model, as Hugging
// Face's BertNormalizer, BertPreTokenizer and WordPiece do. It differs in one
// way: "[SEP]" and the like in a text are text, never control tokens.
//
// A vocabulary is stored in a blob file, ready to use without parsing:
//
//	vocab.flags  u8 lower case, u8 strip accents, u8 split Chinese characters
//	vocab.marks  u32 ids of the first, last and unknown tokens
//	vocab.slots  u32 id+1 or 0, a power of two of them; linear probing from XXH64 of the piece
//	vocab.ends   u32 0, then where each piece ends in vocab.text
//	vocab.text   the pieces in id order; those that continue a word start with ##
package wordpiece

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"

	"ctx/segment/storage/blob"
)

// Vocabulary describes a tokenizer.
type Vocabulary struct {
	Pieces                                []string // by id
	First, Last, Unknown                  string   // such as [CLS], [SEP] and [UNK]
	LowerCase, StripAccents, SplitChinese bool
}

// Encode hands each section of the stored form to put.
func (v Vocabulary) Encode(put func(section string, data []byte)) error {
	var flags, text []byte
	var marks []uint32
	for _, mark := range []string{v.First, v.Last, v.Unknown} {
		id := slices.Index(v.Pieces, mark)
		if id < 0 {
			return fmt.Errorf("its vocabulary lacks the token %q", mark)
		}
		marks = append(marks, uint32(id))
	}
	for i, on := range []bool{v.LowerCase, v.StripAccents, v.SplitChinese} {
		flags = append(flags, 0)
		if on {
			flags[i] = 1
		}
	}
	slots, ends := make([]uint32, 2<<bits.Len(uint(len(v.Pieces)))), []uint32{0}
	for id, piece := range v.Pieces {
		slot := xxhash.Sum64String(piece) % uint64(len(slots))
		for slots[slot] != 0 && v.Pieces[slots[slot]-1] != piece {
			slot = (slot + 1) % uint64(len(slots))
		}
		text = append(text, piece...)
		slots[slot], ends = uint32(id+1), append(ends, uint32(len(text)))
	}
	put("vocab.flags", flags)
	put("vocab.marks", blob.AsBytes(marks))
	put("vocab.slots", blob.AsBytes(slots))
	put("vocab.ends", blob.AsBytes(ends))
	put("vocab.text", text)
	return nil
}

// Tokenizer reads a stored vocabulary. It is safe for concurrent use, and every
// use must be inside blob.Guard.
type Tokenizer struct {
	First, Last uint32 // the ids that open and close a model's input

	unknown                               uint32
	lowerCase, stripAccents, splitChinese bool
	slots, ends, text                     blob.Section
}

// Load returns the tokenizer stored in f.
func Load(f *blob.File) *Tokenizer {
	flags, marks := f.Section("vocab.flags").Bytes(0, 3), blob.Slice[uint32](f.Section("vocab.marks"), 0, 3)
	return &Tokenizer{
		First: marks[0], Last: marks[1], unknown: marks[2],
		lowerCase: flags[0] != 0, stripAccents: flags[1] != 0, splitChinese: flags[2] != 0,
		slots: f.Section("vocab.slots"), ends: f.Section("vocab.ends"), text: f.Section("vocab.text"),
	}
}

func (t *Tokenizer) find(piece []byte) (id uint32, found bool) {
	for slot := xxhash.Sum64(piece); ; slot++ {
		entry := blob.At[uint32](t.slots, int(slot&uint64(t.slots.Len()/4-1)))
		if entry == 0 {
			return 0, false
		}
		span := blob.Slice[uint32](t.ends, int(entry-1), 2)
		if n := int(span[1] - span[0]); n == len(piece) && string(t.text.Bytes(int(span[0]), n)) == string(piece) {
			return entry - 1, true
		}
	}
}
