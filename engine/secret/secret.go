// Package secret hides credentials in text. It knows them by their issuers'
// prefixes and by what stands before them, never by randomness alone, so hashes
// and ids stay as they are.
//
// Masking is idempotent and keeps JSON valid, however deeply it is escaped.
package secret

import (
	"math/bits"
	"strings"
	"sync"
	"unsafe"
)

// Marker is what Mask puts in the place of a credential.
const Marker = "[REDACTED]"

// RulesVersion rises whenever the rules recognise something else. The index holds
// masked text, so its version includes this one.
const RulesVersion = 1

// A Match is one credential in a text.
type Match struct {
	// From and To are the byte offsets of the value, without its name or quotes.
	From, To int
	// Kind is a short readable name, such as "github token" or "password".
	Kind string
}

// Find returns the credentials in text, in order and without overlaps. It does
// not allocate for clean text.
func Find(text []byte) []Match {
	var matches []Match
	for _, span := range Spans(unsafe.String(unsafe.SliceData(text), len(text))) {
		matches = append(matches, Match{span[0], span[1], "credential"})
	}
	return matches
}

// Mask returns text with each credential replaced by Marker. Clean text is
// returned as it is, with no allocation.
func Mask(text string) string {
	start, end := find(text, 0)
	if start == end {
		return text
	}
	var masked strings.Builder
	masked.Grow(len(text))
	done := 0
	for ; start < end; start, end = find(text, end) {
		masked.WriteString(text[done:start])
		masked.WriteString(Marker)
		done = end
	}
	masked.WriteString(text[done:])
	// A marker changes what its neighbours stand next to, and may uncover one.
	return Mask(masked.String())
}

// Spans returns where each credential starts and ends, for those who cut text.
func Spans(text string) (spans [][2]int) {
	for start, end := find(text, 0); start < end; start, end = find(text, end) {
		spans = append(spans, [2]int{start, end})
	}
	return spans
}

// MaskInPlace overwrites each credential with asterisks, so offsets keep their meaning.
func MaskInPlace(text []byte) {
	view := unsafe.String(unsafe.SliceData(text), len(text)) // saves copying every indexed byte
	for again := true; again; {
		again = false
		for start, end := find(view, 0); start < end; start, end = find(view, end) {
			for i := start; i < end; i++ {
				text[i] = '*'
			}
			again = true
		}
	}
}

// A sieve says, for a byte in the first, second or third place, which rules'
// cues have it there. Bit i stands for rules[i].
type sieve [256][4]uint64

var loadSieve = sync.OnceValue(func() *sieve {
	var s sieve
	for i, r := range rules {
		for place, c := range []byte(r.cue[:3]) {
			s[c][place] |= 1 << i
			if r.context != nil && isLower(c) {
				s[c-'a'+'A'][place] |= 1 << i
			}
		}
	}
	return &s
})

// next returns the first place from i on where some rules' cues may start, and those rules.
func (s *sieve) next(text string, i int) (at int, candidates uint64) {
	var one, two uint64
	for text = text[i:]; len(text) >= 4; text, i = text[4:], i+4 {
		a, b, c, d := &s[text[0]], &s[text[1]], &s[text[2]], &s[text[3]]
		if two&a[2]|one&a[1]&b[2]|a[0]&b[1]&c[2]|b[0]&c[1]&d[2] != 0 {
			break
		}
		one, two = d[0], c[0]&d[1]
	}
	for j := range len(text) {
		row := &s[text[j]]
		if candidates = two & row[2]; candidates != 0 {
			return i + j - 2, candidates
		}
		one, two = row[0], one&row[1]
	}
	return 0, 0
}

// find returns the first credential whose cue starts at or after from, or an empty span.
func find(text string, from int) (start, end int) {
	s := loadSieve()
	for {
		at, candidates := s.next(text, from)
		if candidates == 0 {
			return 0, 0
		}
		for ; candidates != 0; candidates &= candidates - 1 {
			if start, end = rules[bits.TrailingZeros64(candidates)].match(text, at); start < end {
				return start, end
			}
		}
		from = at + 1
	}
}
