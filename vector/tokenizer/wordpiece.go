package tokenizer

import (
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"ctx/segment/storage/blob"
)

// WordPiece describes a tokenizer that works as Hugging Face's BertNormalizer,
// BertPreTokenizer and WordPiece do. Its sections:
//
//	vocab.flags  u8 lower case, u8 strip accents, u8 split Chinese characters
//	vocab.slots  u32 id+1 or 0, a power of two of them; linear probing from XXH64 of the piece
//	vocab.ends   u32 0, then where each piece ends in vocab.text
//	vocab.text   the pieces in id order; those that continue a word start with ##
type WordPiece struct {
	Pieces                                []string // by id
	LowerCase, StripAccents, SplitChinese bool
}

// Len implements Vocabulary.
func (v WordPiece) Len() int { return len(v.Pieces) }

// Encode implements Vocabulary.
func (v WordPiece) Encode(put func(section string, data []byte)) error {
	marks, err := encodeMarks(v.Pieces, "[CLS]", "[SEP]", "[UNK]")
	if err != nil {
		return err
	}
	var flags, text []byte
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
	put("vocab.marks", marks)
	put("vocab.slots", blob.AsBytes(slots))
	put("vocab.ends", blob.AsBytes(ends))
	put("vocab.text", text)
	return nil
}

// wordPiece is a stored WordPiece.
type wordPiece struct {
	unknown                               uint32
	lowerCase, stripAccents, splitChinese bool
	slots, ends, text                     blob.Section
}

func loadWordPiece(f *blob.File, unknown uint32) *wordPiece {
	flags := f.Section("vocab.flags").Bytes(0, 3)
	return &wordPiece{
		unknown: unknown, lowerCase: flags[0] != 0, stripAccents: flags[1] != 0, splitChinese: flags[2] != 0,
		slots: f.Section("vocab.slots"), ends: f.Section("vocab.ends"), text: f.Section("vocab.text"),
	}
}

func (t *wordPiece) find(piece []byte) (id uint32, found bool) {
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
