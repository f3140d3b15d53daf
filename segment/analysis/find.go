package analysis

import (
	"slices"
	"sync"
	"unicode/utf8"
)

// Match is an occurrence of a query's term in a text.
type Match struct {
	Term       int // index into Query.Terms
	Start, End int // byte offsets
}

// Finder finds a query's terms in texts. It remembers the words that it has
// analysed, and goroutines may share it.
type Finder struct {
	query Query
	sieve *sieve

	mu       sync.Mutex
	splitter Splitter
	seen     map[string][]Match
}

// Finder returns a Finder of q's terms.
func (q Query) Finder() *Finder {
	return &Finder{query: q, sieve: newSieve(q.Terms), seen: map[string][]Match{}}
}

// Find returns the occurrences of the terms in text, ordered by Start. They
// overlap where an identifier matches both whole and in part.
func (f *Finder) Find(text []byte) (matches []Match) {
	for done := 0; done < len(text); {
		hit := f.sieve.next(text, done)
		from := hit
		for from > done && (classes[text[from-1]] != 0 || text[from-1] == '-') {
			from--
		}
		start, end, next := NextWord(text, from)
		for next <= hit && start < len(text) {
			start, end, next = NextWord(text, next)
		}
		if start == len(text) {
			break
		}
		for _, m := range f.inWord(text[start:end]) {
			matches = append(matches, Match{m.Term, start + m.Start, start + m.End})
		}
		done = next
	}
	return matches
}

func (f *Finder) inWord(word []byte) []Match {
	const mostSeen = 1 << 16
	f.mu.Lock()
	defer f.mu.Unlock()
	matches, ok := f.seen[string(word)]
	if !ok {
		matches = f.query.match(f.splitter.Split(word))
		if len(f.seen) < mostSeen {
			f.seen[string(word)] = matches
		}
	}
	return matches
}

// match returns the tokens of one word that are terms of q.
func (q Query) match(tokens []Token) (matches []Match) {
	for _, token := range tokens {
		stem := ""
		for i, t := range q.Terms {
			if fixed := fixedPrefix(t.Text); len(token.Text) < len(fixed) || string(token.Text[:len(fixed)]) != fixed {
				continue
			}
			if stem == "" {
				stem = Stem(token.Text)
			}
			if stem == t.Text {
				matches = append(matches, Match{i, token.Start, token.End})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return a.Start - b.Start })
	return matches
}

// sieve finds the places where a term may start, in under a nanosecond a byte,
// which is a tenth of the cost of analysing every word.
//
// It is the shift-or method with four lanes of 16 bits. A term owns one bit in
// each lane, and lane i of a byte's entry has that bit clear if the byte may be
// the term's i'th. The highest bit belongs to a pattern of any three bytes and
// then the start of a character that may fold into a term's.
type sieve [256]uint64

const (
	sieveLanes   = 4
	sieveIdle    = 0xffff_7fff_7fff_7fff // the state in which nothing has begun
	sieveMatched = 0xffff << 48          // lower states have a match
	sieveWide    = 1 << 63
)

func newSieve(terms []Term) *sieve {
	s, anyByte := new(sieve), ^uint64(sieveIdle)
	for i, t := range terms {
		prefix := fixedPrefix(t.Text)
		for lane := range sieveLanes {
			bit := uint64(1) << (16*lane + i%15)
			if lane >= len(prefix) {
				anyByte |= bit
				continue
			}
			s[prefix[lane]] |= bit
			if classes[prefix[lane]] == lower {
				s[prefix[lane]&^0x20] |= bit
			}
		}
		if t.Text != "" && t.Text[0] >= utf8.RuneSelf {
			for _, c := range []byte{t.Text[0], 0xe2, 0xe3} {
				s[c] |= sieveWide
			}
		}
	}
	for c := range s {
		// Between these lie symbols and unspaced scripts, which seldom fold.
		if c >= 0xc2 && c < 0xe2 || c >= 0xef {
			s[c] |= sieveWide
		}
		s[c] = ^(s[c] | anyByte)
	}
	return s
}

// next returns an offset at or before the next word that may match, but not
// before from. It steps over underscores, which folding drops.
func (s *sieve) next(text []byte, from int) int {
	state, at := uint64(sieveIdle), len(text)
	for i, c := range text[from:] {
		if c == '_' {
			continue
		}
		state = state<<16 | s[c]
		if state < sieveMatched {
			at = from + i
			break
		}
	}
	if state|sieveWide == sieveIdle {
		return at
	}
	return max(from, stepBack(text, at, sieveLanes-1))
}

// stepBack returns the offset n bytes before at, not counting underscores.
func stepBack(text []byte, at, n int) int {
	for n > 0 && at > 0 {
		at--
		if text[at] != '_' {
			n--
		}
	}
	return at
}
