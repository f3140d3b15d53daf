package segment

import (
	"bytes"
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"

	"ctx/segment/analysis"
)

// interner numbers distinct strings from 0, in the order that they come.
//
// It stands in for a map because it runs once for each word of all text. It holds
// no pointers for the collector to follow, and a short key is compared without leaving
// its slot. It cannot delete, and holds at most 4 GB.
type interner struct {
	slots []slot // open addressing; the length is a power of two
	ends  []uint32
	text  []byte
}

type slot struct {
	digest
	id uint32
}

// digest is a key of up to maxShortKey bytes, or a longer key's hash. The last
// byte is 1 more than a short key's length, so only an empty slot has 0 there.
type digest struct{ low, high uint64 }

const (
	slotBytes   = 24
	minSlots    = 256
	maxShortKey = 15
	// keyPadding is the capacity that guess needs past the end of a text.
	keyPadding = 16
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

// orderedHead is head with the first byte highest. If two keys have different ones, they sort as
// those do.
func orderedHead(key []byte) uint64 { return bits.ReverseBytes64(head(key)) }

// shortDigest returns the digest of the first size bytes of padded. For a longer
// key than maxShortKey it returns one that no slot has.
func shortDigest(padded *[keyPadding]byte, size uint32) digest {
	size = min(size, keyPadding)
	mask := (*[keyPadding]byte)(keyMask[keyPadding-size:])
	return digest{
		le.Uint64(padded[:]) & le.Uint64(mask[:]),
		le.Uint64(padded[8:])&le.Uint64(mask[8:])&(1<<56-1) | uint64(size+1)<<56,
	}
}

var keyMask = [2 * keyPadding]byte{255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255}

func digestOf(key []byte) digest {
	if len(key) > maxShortKey {
		return digest{xxhash.Sum64(key), 0xff << 56}
	}
	var padded [keyPadding]byte
	copy(padded[:], key)
	return shortDigest(&padded, uint32(len(key)))
}

// home returns the first slot to try.
func (d digest) home(slots int) int {
	// Only the top bits of a product depend on every byte.
	place, _ := bits.Mul64((d.low*0x9e3779b97f4a7c15+d.high)*0xe7037ed1a0b428db, uint64(slots))
	return int(place)
}

// intern returns the number of key, and whether it is new.
func (t *interner) intern(key []byte) (id uint32, isNew bool) {
	if 2*len(t.ends) >= len(t.slots) {
		t.grow()
	}
	d := digestOf(key)
	for i := d.home(len(t.slots)); ; i = (i + 1) & (len(t.slots) - 1) {
		s := &t.slots[i]
		if s.digest == d && (len(key) <= maxShortKey || bytes.Equal(t.key(s.id), key)) {
			return s.id, false
		}
		if s.high == 0 {
			*s = slot{d, uint32(len(t.ends))}
			t.text = append(t.text, key...)
			t.ends = append(t.ends, uint32(len(t.text)))
			return s.id, true
		}
	}
}

// unguessed stands for a word that guess leaves to intern.
const unguessed = math.MaxUint32

// guess sets the number of each word of text that is short and in its home slot,
// as nine in ten are. Nothing here branches on what a slot holds, so the cache
// misses overlap.
func (t *interner) guess(ids []uint32, text []byte, words []analysis.Span) {
	if len(t.slots) == 0 {
		t.grow()
	}
	slots := t.slots
	for i, w := range words {
		at := uint(w.Start)
		d := shortDigest((*[keyPadding]byte)(text[at:at+keyPadding:at+keyPadding]), w.End-w.Start)
		s := &slots[d.home(len(slots))]
		ids[i] = s.id | -uint32(count((s.low^d.low)|(s.high^d.high) != 0))
	}
}

// grow enlarges the table. Homes keep their order, so both tables are passed through once,
// and the commonest keys, which came first, keep their home slots.
func (t *interner) grow() {
	old := t.slots
	t.slots = make([]slot, max(minSlots, 2*len(old)))
	for _, s := range old {
		if s.high == 0 {
			continue
		}
		i := s.home(len(t.slots))
		for t.slots[i].high != 0 {
			i = (i + 1) & (len(t.slots) - 1)
		}
		t.slots[i] = s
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
