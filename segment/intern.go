package segment

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// interner numbers distinct strings from 0, in the order that they come.
//
// It stands in for a map because it runs once for each word of all text. It holds
// no pointers for the collector to follow, and a key of up to 8 bytes is settled
// by its slot alone. It cannot delete, and holds at most 4 GB.
type interner struct {
	slots []slot // open addressing; the length is a power of two
	ends  []uint32
	text  []byte
}

type slot struct {
	digest uint64 // the key itself if it fits, or else its hash
	size   uint32 // of the key, plus 1; 0 for an empty slot
	id     uint32
}

const (
	slotBytes = 16
	minSlots  = 256
)

func (t *interner) len() int { return len(t.ends) }

func (t *interner) key(id uint32) []byte {
	if id == 0 {
		return t.text[:t.ends[0]]
	}
	return t.text[t.ends[id-1]:t.ends[id]]
}

// size includes what sorted will need.
func (t *interner) size() int { return len(t.ends)*(3*slotBytes+4+16) + len(t.text) }

func (t *interner) reset() {
	clear(t.slots)
	t.ends, t.text = t.ends[:0], t.text[:0]
}

// head returns the first 8 bytes of key, padded with zeros.
func head(key []byte) uint64 {
	if cap(key) >= 8 {
		return le.Uint64(key[:8]) & (1<<(8*min(uint(len(key)), 8)) - 1)
	}
	var padded [8]byte
	copy(padded[:], key)
	return le.Uint64(padded[:])
}

// orderedHead is a head that never orders two keys the wrong way round.
func orderedHead(key []byte) uint64 { return bits.ReverseBytes64(head(key)) }

func (t *interner) home(digest uint64) int {
	high, low := bits.Mul64(digest, 0x9e3779b97f4a7c15)
	return int(high^low>>32) & (len(t.slots) - 1)
}

// intern returns the number of key, and whether it is new.
func (t *interner) intern(key []byte) (id uint32, isNew bool) {
	if 2*len(t.ends) >= len(t.slots) {
		t.grow()
	}
	digest, size := head(key), uint32(len(key)+1)
	if len(key) > 8 {
		digest = xxhash.Sum64(key)
	}
	for i := t.home(digest); ; i = (i + 1) & (len(t.slots) - 1) {
		s := &t.slots[i]
		if s.digest == digest && s.size == size && (len(key) <= 8 || bytes.Equal(t.key(s.id), key)) {
			return s.id, false
		}
		if s.size == 0 {
			*s = slot{digest, size, uint32(len(t.ends))}
			t.text = append(t.text, key...)
			t.ends = append(t.ends, uint32(len(t.text)))
			return s.id, true
		}
	}
}

func (t *interner) grow() {
	old := t.slots
	t.slots = make([]slot, max(minSlots, 2*len(old)))
	for _, s := range old {
		if s.size != 0 {
			i := t.home(s.digest)
			for t.slots[i].size != 0 {
				i = (i + 1) & (len(t.slots) - 1)
			}
			t.slots[i] = s
		}
	}
}

// sorted returns the numbers of the keys that keep accepts, in the keys' order.
func (t *interner) sorted(keep func(key []byte) bool) []uint32 {
	pairs := make([]valued, 0, t.len())
	for id := range uint32(t.len()) {
		if key := t.key(id); keep == nil || keep(key) {
			pairs = append(pairs, valued{orderedHead(key), id})
		}
	}
	slices.SortFunc(pairs, func(a, b valued) int {
		if a.value != b.value {
			return cmp.Compare(a.value, b.value)
		}
		return bytes.Compare(t.key(a.doc), t.key(b.doc))
	})
	ids := make([]uint32, len(pairs))
	for i, p := range pairs {
		ids[i] = p.doc
	}
	return ids
}
