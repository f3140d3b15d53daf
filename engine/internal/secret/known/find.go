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

// bytesOf spares a copy of all output. Nothing writes to the result.
func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// hintOf hashes the first MinLength bytes of a text.
func hintOf(text string) uint16 { return hashWindow((*[MinLength]byte)(bytesOf(text))) }

func hashWindow(b *[MinLength]byte) uint16 {
	return uint16((binary.LittleEndian.Uint64(b[:]) + binary.LittleEndian.Uint64(b[4:])>>3) * 0x9e3779b97f4a7c15 >> 48)
}

// hinted returns a number whose lowest bit is set if some entry has the hint of those bytes.
func (s *Set) hinted(b *[MinLength]byte) uint64 {
	hint := hashWindow(b)
	return s.hints[hint/64] >> (hint % 64)
}

func isAlphanumeric(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' }

// isBoundary reports that a token may start or end at a place: anywhere but
// between two ASCII letters or digits, so that scripts without spaces need none.
// The letter of an escape such as \n is no part of the token that follows it.
func isBoundary(text string, at int) bool {
	if at == 0 || at == len(text) || !isAlphanumeric(text[at-1]) || !isAlphanumeric(text[at]) {
		return true
	}
	return at >= 2 && text[at-2] == '\\' && strings.IndexByte("nrtbf", text[at-1]) >= 0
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

// SpansLines reports whether text holds a known value that has a line break, as a key may.
func (s *Set) SpansLines(text string) bool {
	hasBreak := func(m Match) bool { return strings.Contains(text[m.From:m.To], "\n") }
	return s.Len() > 0 && s.escapes && slices.ContainsFunc(s.find(text, 0), hasBreak)
}

func (s *Set) find(text string, layers int) (found []Match) {
	for at := s.nextHint(text, 0); at >= 0; at = s.nextHint(text, at+1) {
		if e := s.longestAt(text[at:]); e != nil {
			found = append(found, Match{excerpt.EscapeStart(text, at), at + e.length(), e.id()})
		}
	}
	if layers == 0 || len(text) < MinLength || !s.mayEscape(text) {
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

// mayEscape reports whether text has an escape that could be part of a known value, or stand before one.
func (s *Set) mayEscape(text string) bool {
	if s.escapes {
		return strings.Contains(text, `\`)
	}
	return strings.Contains(text, `\u`) || strings.Contains(text, `\/`)
}

// nextHint returns the first place from at on where a token starts as a known value may, or -1.
func (s *Set) nextHint(text string, at int) int {
	// Hashing at every byte is faster than finding the tokens, whose starts no branch predictor can guess.
	type window = [MinLength]byte
	for b := bytesOf(text); at+MinLength <= len(b); at++ {
		for ; at+MinLength+4 <= len(b); at += 4 { // one branch for four places
			four := (*[MinLength + 3]byte)(b[at:])
			if (s.hinted((*window)(four[0:]))|s.hinted((*window)(four[1:]))|s.hinted((*window)(four[2:]))|s.hinted((*window)(four[3:])))&1 != 0 {
				break
			}
		}
		if s.hinted((*window)(b[at:]))&1 != 0 && isBoundary(text, at) {
			return at
		}
	}
	return -1
}
