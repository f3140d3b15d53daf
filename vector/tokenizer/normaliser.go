package tokenizer

import (
	"encoding/binary"
	"errors"
	"unicode/utf8"

	"ctx/segment/storage/blob"
)

// normaliser applies a SentencePiece model's own rules, which are roughly NFKC
// with all spaces made plain and control characters dropped. As in SentencePiece,
// the longest rule that matches wins. Hugging Face's port tries one grapheme at a
// time, and so fails to compose Hangul, half-width kana and letters with two separate accents.
//
// The rules are a double-array trie in the layout of the darts-clone library. The
// child of unit i for the byte c is unit i ^ offset ^ c, if its label is c. A unit is a u32:
//
//	bits 0-7    label
//	bit  8      a rule ends here; unit i ^ offset then holds where its replacement starts
//	bit  9      the offset is shifted left by 8
//	bits 10-30  offset
//	bit  31     set in a unit that holds a replacement's start, so that it matches no byte
type normaliser struct{ rules, replacements blob.Section }

const (
	unitLabel   = 1<<31 | 0xff
	unitEnds    = 1 << 8
	unitShifted = 1 << 9
	unitValue   = 1<<31 - 1
)

// splitCharsMap takes a precompiled_charsmap apart: the u32 length of the rules, the rules, the replacements.
func splitCharsMap(data []byte) (rules, replacements []byte, err error) {
	if len(data) == 0 {
		return nil, nil, nil
	}
	if len(data) < 4 || int64(binary.LittleEndian.Uint32(data)) > int64(len(data)-4) {
		return nil, nil, errors.New("its tokenizer's precompiled_charsmap is cut short")
	}
	size := binary.LittleEndian.Uint32(data)
	return data[4:][:size], data[4+size:], nil
}

// next returns the normal form of the first size bytes of text, which is not empty.
func (n normaliser) next(text string) (normal string, size int) {
	r, size := utf8.DecodeRuneInString(text)
	if r == utf8.RuneError && size == 1 { // a byte that is not UTF-8
		normal, _ = n.next(string(utf8.RuneError))
		return normal, 1
	}
	if start, matched := n.longestRule(text); matched > 0 {
		return n.replacement(start), matched
	}
	return text[:size], size
}

// longestRule returns where the replacement starts for the longest rule that text
// starts with, and how many bytes the rule covers: 0 if there is none.
func (n normaliser) longestRule(text string) (start, size int) {
	base := offset(n.unit(0))
	for i := 0; i < len(text) && text[i] != 0; i++ {
		child := base ^ uint32(text[i])
		unit := n.unit(child)
		if unit&unitLabel != uint32(text[i]) {
			break
		}
		base = child ^ offset(unit)
		if unit&unitEnds != 0 {
			start, size = int(n.unit(base)&unitValue), i+1
		}
	}
	return start, size
}

func (n normaliser) unit(i uint32) uint32 {
	if int(i) >= n.rules.Len()/4 {
		return 0
	}
	return blob.At[uint32](n.rules, int(i))
}

func offset(unit uint32) uint32 {
	if unit&unitShifted != 0 {
		return unit >> 10 << 8
	}
	return unit >> 10
}

func (n normaliser) replacement(start int) string {
	end := start
	for blob.At[byte](n.replacements, end) != 0 {
		end++
	}
	return blob.AsString(n.replacements.Bytes(start, end-start))
}
