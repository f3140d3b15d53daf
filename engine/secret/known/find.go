package known

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sort"
	"strings"
	"unsafe"

	"ctx/engine/excerpt"
)

// escapeDepth is how many layers of JSON are looked through: arguments may hold
// a command, which may hold a request's body.
const escapeDepth = 3

// Match is one known credential in a text.
type Match struct {
	From, To int // bytes
	ID       ID
}

// hintOf hashes the first MinLength bytes of a text.
func hintOf(text string) uint16 {
	b := unsafe.Slice(unsafe.StringData(text), len(text)) // spares a copy at each byte of all output
	mixed := binary.LittleEndian.Uint64(b) + uint64(binary.LittleEndian.Uint32(b[8:]))*0x2545f4914f6cdd1d
	return uint16(mixed * 0x9e3779b97f4a7c15 >> 48)
}

func (s *Set) hasHint(hint uint16) bool { return s.hints[hint/8]>>(hint%8)&1 != 0 }

func isAlphanumeric(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' }

// isBoundary reports that a token may start or end at a place: anywhere but
// between two ASCII letters or digits. So scripts without spaces need none.
func isBoundary(text string, at int) bool {
	return at == 0 || at == len(text) || !isAlphanumeric(text[at-1]) || !isAlphanumeric(text[at])
}

// Lookup returns the id of a value that the set has.
func (s *Set) Lookup(value string) (id ID, ok bool) {
	if s.Len() == 0 || len(value) < MinLength {
		return id, false
	}
	if e := s.longestAt(value); e != nil && e.length() == len(value) {
		return e.id(), true
	}
	return id, false
}

// withHint returns the entries that have a hint.
func (s *Set) withHint(hint uint16) []entry {
	from := sort.Search(len(s.entries), func(i int) bool { return s.entries[i].hint() >= hint })
	rest := s.entries[from:]
	return rest[:sort.Search(len(rest), func(i int) bool { return rest[i].hint() > hint })]
}

// longestAt returns the entry of the longest value that text starts with as a whole token, or nil.
func (s *Set) longestAt(text string) (best *entry) {
	for rest := s.withHint(hintOf(text)); len(rest) > 0; {
		// Tokens of one issuer share their start. All that also share a length and a salt take one sum.
		wanted := rest[0]
		alike := rest[:sort.Search(len(rest), func(i int) bool { return !bytes.Equal(rest[i][:sumAt], wanted[:sumAt]) })]
		rest = rest[len(alike):]
		length := wanted.length()
		if length < MinLength || length > len(text) || !isBoundary(text, length) {
			continue
		}
		wanted.setSum(text[:length])
		at, found := slices.BinarySearchFunc(alike, wanted, compareKeys)
		if found && (best == nil || length > best.length() || alike[at].order() < best.order()) {
			best = &alike[at]
		}
	}
	return best
}

// Find returns where text holds a known value as a whole token, as it is or under
// layers of JSON escapes. Matches may overlap, and are in no order.
func (s *Set) Find(text string) []Match {
	if s.Len() == 0 {
		return nil
	}
	return s.find(text, escapeDepth)
}

func (s *Set) find(text string, layers int) (found []Match) {
	for at := s.nextHint(text, 0); at >= 0; at = s.nextHint(text, at+1) {
		if e := s.longestAt(text[at:]); e != nil {
			found = append(found, Match{excerpt.EscapeStart(text, at), at + e.length(), e.id()})
		}
	}
	if layers == 0 || len(text) < MinLength || strings.IndexByte(text, '\\') < 0 {
		return found
	}
	plain := excerpt.Unescape(text, nil)
	if len(plain) == len(text) {
		return found
	}
	inner := s.find(plain, layers-1)
	if len(inner) == 0 {
		return found
	}
	var origins []int
	excerpt.Unescape(text, &origins)
	for _, m := range inner {
		found = append(found, Match{origins[m.From], origins[m.To], m.ID})
	}
	return found
}

// nextHint returns the first place from at on where a token starts as a known value may, or -1.
func (s *Set) nextHint(text string, at int) int {
	// Hashing at every byte is faster than finding the tokens, whose starts no branch predictor can guess.
	for ; at+MinLength <= len(text); at++ {
		if s.hasHint(hintOf(text[at:at+MinLength])) && isBoundary(text, at) {
			return at
		}
	}
	return -1
}
