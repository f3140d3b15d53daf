package secret

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strings"
	"sync"
)

// A sieve finds any number of cues in one pass. It knows each cue by its anchor,
// the four bytes of it that are rarest in ordinary text, and looks up a hash of
// every three bytes of the text. The anchor "oken" may stand where "oke" is marked
// as a first half and the next three bytes, "ken", as a second half. Anchors of
// three bytes alone stopped the pass at one place in 36 of real history.
type sieve struct {
	marks [1 << markBits]uint8
	// chains holds, for the hash of a first half, one more than the index of an entry, or 0.
	chains  [1 << chainBits]uint16
	entries []sieveEntry
}

const markBits, chainBits = 15, 11

// The marks of three bytes.
const (
	secondHalf = 1 << iota
	firstHalf
	wholeCue
)

type sieveEntry struct {
	cue
	half   uint32 // the first half of the anchor, as foldThree gives it
	offset int    // of the anchor in the cue
	next   uint16 // the next entry of its chain
}

var loadSieve = sync.OnceValue(func() *sieve { return newSieve(allCues()) })

func newSieve(cues []cue) *sieve {
	v := &sieve{entries: make([]sieveEntry, 0, len(cues))}
	ranks := newCommonness()
	for _, c := range cues {
		offset := ranks.rarestFour(c.text)
		var anchor [8]byte
		copy(anchor[:], c.text[offset:])
		first := hashThree(anchor[:])
		if len(c.text) == 3 {
			v.marks[first] |= wholeCue
		} else {
			v.marks[first] |= firstHalf
			v.marks[hashThree(anchor[1:])] |= secondHalf
		}
		chain := &v.chains[first>>(markBits-chainBits)]
		v.entries = append(v.entries, sieveEntry{c, foldThree(anchor[:]), offset, *chain})
		*chain = uint16(len(v.entries))
	}
	return v
}

// foldThree returns the first three of at least four bytes, without their case.
func foldThree(text []byte) uint32 { return binary.LittleEndian.Uint32(text) & 0xdfdfdf }

func hashThree(text []byte) uint32 { return foldThree(text) * 0x1e35a7bd >> (32 - markBits) }

// commonness ranks bytes by how often ordinary text holds them. Those that it leaves at 0 are the rarest.
type commonness [256]uint8

func newCommonness() *commonness {
	const rareToCommon = "qzjx_-kwvyb:/.gfhmpudclnsiroate "
	ranks := new(commonness)
	for i := range len(rareToCommon) {
		ranks[rareToCommon[i]] = uint8(i + 1)
	}
	return ranks
}

// rarestFour returns where the four bytes of a cue start that text is least likely to hold.
// Every command that prints runs it for each cue.
func (ranks *commonness) rarestFour(text string) (offset int) {
	const commonWords = "content user signed identified access kind password every string( ion( created by credit decode use enable keyword mapping convert access code fatal"
	const commonWordCost = 64
	least := math.MaxInt
	for i := 0; i+4 <= len(text) && len(text) > 4; i++ {
		four := [4]byte{lower(text[i]), lower(text[i+1]), lower(text[i+2]), lower(text[i+3])}
		sum := int(ranks[four[0]] + ranks[four[1]] + ranks[four[2]] + ranks[four[3]])
		if sum < least && strings.Contains(commonWords, string(four[:])) {
			sum += commonWordCost
		}
		if sum < least {
			offset, least = i, sum
		}
	}
	return offset
}

// A block is the 16 places that are tested at once, and the bytes that their anchors reach into.
type block [blockPlaces + 4]byte

const blockPlaces = 16

// run tries the rule of each cue in the text.
func (v *sieve) run(s *scan) {
	text := bytesOf(s.text)
	var last block
	for i := 0; i < len(text); i += blockPlaces {
		b := &last
		if i+len(last) <= len(text) {
			b = (*block)(text[i:])
		} else {
			clear(last[copy(last[:], text[i:]):])
		}
		for hits := v.test(b); hits != 0; {
			bit := bits.Len64(hits) - 1
			hits &^= 1 << bit
			place := blockPlaces - 1 - bit/3
			for n := v.chains[hashThree(b[place:])>>(markBits-chainBits)]; n != 0; n = v.entries[n-1].next {
				if e := &v.entries[n-1]; e.half == foldThree(b[place:]) && e.standsAt(s.text, i+place-e.offset) {
					s.try(&e.cue, i+place-e.offset)
				}
			}
		}
	}
}

// test returns three bits for each place of a block, the first place highest.
// The lowest of the three says that an anchor may start there.
func (v *sieve) test(b *block) uint64 {
	// Written out, as the compiler does not unroll loops.
	marks := ((v.mark(b[0:])*8+v.mark(b[1:]))*8+v.mark(b[2:]))*8 + v.mark(b[3:])
	marks = (((marks*8+v.mark(b[4:]))*8+v.mark(b[5:]))*8+v.mark(b[6:]))*8 + v.mark(b[7:])
	marks = (((marks*8+v.mark(b[8:]))*8+v.mark(b[9:]))*8+v.mark(b[10:]))*8 + v.mark(b[11:])
	marks = (((marks*8+v.mark(b[12:]))*8+v.mark(b[13:]))*8+v.mark(b[14:]))*8 + v.mark(b[15:])
	marks = marks*8 + v.mark(b[16:])
	return (marks>>4&marks | marks>>5) & 0o1111111111111111
}

func (v *sieve) mark(text []byte) uint64 { return uint64(v.marks[hashThree(text)]) }

func (c *cue) standsAt(text string, at int) bool {
	if at < 0 || at >= len(text) {
		return false
	}
	if c.anyCase {
		return hasPrefixFold(text[at:], c.text)
	}
	return strings.HasPrefix(text[at:], c.text)
}
