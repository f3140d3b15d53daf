package analysis

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	// MaxTokens is the most tokens that one word gives.
	MaxTokens = 31
	maxToken  = maxWord // bytes; longer tokens are cut, in text and queries alike
	shortHash = 7       // the digits by which Git abbreviates
)

// Token is one way to find a word.
type Token struct {
	Text       []byte // folded, not stemmed
	Start, End int    // within the word
}

// Splitter splits words into tokens. The zero value is ready to use.
type Splitter struct {
	tokens []Token
	text   []byte
	cuts   []int
}

// Split returns the tokens of a word from NextWord, valid until the next call.
// The first stands for the word itself, and is what phrases are made of.
func (s *Splitter) Split(word []byte) []Token {
	s.tokens, s.text = s.tokens[:0], s.text[:0]
	if r, _ := utf8.DecodeRune(word); isUnspaced(r) {
		first := characterEnd(word, 0)
		s.add(word, 0, first)
		if first < len(word) {
			s.add(word, 0, len(word))
		}
		return s.tokens
	}
	name := word
	if i := bytes.IndexAny(word, ".+#"); i > 0 {
		name = word[:i]
	}
	s.add(name, 0, len(name))
	if len(name) < len(word) {
		s.add(word, 0, len(word))
	}
	for start := 0; start < len(name); {
		end := len(name)
		if i := bytes.IndexByte(name[start:], '_'); i >= 0 {
			end = start + i
		}
		s.addParts(name, start, end)
		start = end + 1
	}
	return s.tokens
}

// addParts adds the tokens of name[start:end], which has no underscore.
func (s *Splitter) addParts(name []byte, start, end int) {
	piece := name[start:end]
	if isHash(piece) {
		s.add(name, start, end)
		s.add(name, start, start+shortHash)
		return
	}
	s.cuts = appendCuts(s.cuts[:0], piece)
	// Many tiny parts mean a random id, which would only add noise.
	if len(s.cuts) > 3 && len(piece) < 3*len(s.cuts) {
		s.cuts = append(s.cuts[:0], len(piece))
	}
	from := 0
	for _, cut := range s.cuts {
		if cut-from > 1 {
			s.add(name, start+from, start+cut)
		}
		from = cut
	}
}

// isHash reports whether piece is hexadecimal, and not just a number or a word.
func isHash(piece []byte) bool {
	var seen byte
	for _, c := range piece {
		if !isHexDigit(c) && c != '-' {
			return false
		}
		seen |= classes[c]
	}
	return len(piece) >= shortHash && seen&digit != 0 && (seen != digit || len(piece) >= 32)
}

// appendCuts appends the end of each part of a name such as parseHTTPHeader2.
func appendCuts(cuts []int, piece []byte) []int {
	var before, previous byte
	previousAt := 0
	for at := 0; at < len(piece); {
		class, size := classAt(piece[at:])
		switch {
		case class == 0:
			at += size
			continue
		case previous == 0:
		case (class == digit) != (previous == digit), previous == lower && class == upper:
			cuts = append(cuts, at)
		case before == upper && previous == upper && class == lower && !isPlural(piece[at:]):
			cuts = append(cuts, previousAt)
		}
		before, previous, previousAt = previous, class, at
		at += size
	}
	return append(cuts, len(piece))
}

// isPlural reports whether rest is the ending of a name such as URLs.
func isPlural(rest []byte) bool {
	return rest[0] == 's' && (len(rest) == 1 || classes[rest[1]] != lower)
}

// classAt returns the class of text's first character, or 0 for a combining mark.
func classAt(text []byte) (class byte, size int) {
	if text[0] < utf8.RuneSelf {
		return classes[text[0]], 1
	}
	switch r, size := utf8.DecodeRune(text); {
	case unicode.IsMark(r):
		return 0, size
	case unicode.IsUpper(r):
		return upper, size
	default:
		return lower, size
	}
}

// add appends the token for word[start:end], unless the word already has it.
func (s *Splitter) add(word []byte, start, end int) {
	from := len(s.text)
	s.text = AppendFolded(s.text, word[start:end])
	text := s.text[from:min(len(s.text), from+maxToken)]
	for _, t := range s.tokens {
		if bytes.Equal(t.Text, text) {
			return
		}
	}
	if len(s.tokens) < MaxTokens {
		s.tokens = append(s.tokens, Token{text, start, end})
	}
}

// AppendFolded appends word without its case, accents, underscores and dashes.
func AppendFolded(out, word []byte) []byte {
	for i, c := range word {
		switch {
		case c >= utf8.RuneSelf:
			return appendFoldedWide(out, word[i:])
		case classes[c] == upper:
			out = append(out, c|0x20)
		case c != '_' && c != '-':
			out = append(out, c)
		}
	}
	return out
}

func appendFoldedWide(out, word []byte) []byte {
	var folded []byte
	for _, r := range string(norm.NFKD.Bytes(word)) {
		// Going through the capital joins the two sigmas, and the two Turkish i's.
		r = unicode.ToLower(unicode.ToUpper(r))
		isShortI := r == breve && bytes.HasSuffix(folded, []byte("и"))
		if plain := plainLetters(r); plain != "" {
			folded = append(folded, plain...)
		} else if isShortI || !isAccent(r) && r != '_' {
			folded = utf8.AppendRune(folded, r)
		}
	}
	return append(out, norm.NFC.Bytes(folded)...)
}

// breve makes й of и. That is a letter of its own, by which Russian's stemmer knows endings.
const breve = '\u0306'

// isAccent reports whether r is a mark that writers often leave out: those of
// Latin, Greek, Cyrillic, Hebrew and Arabic, and the variation selectors.
func isAccent(r rune) bool {
	return (r >= 0x300 && r < 0x700 || r >= 0xfe00 && r < 0xfe10) && unicode.Is(unicode.Mn, r)
}

// plainLetters spells the Latin letters that Unicode does not decompose.
func plainLetters(r rune) string {
	switch r {
	case 'ß':
		return "ss"
	case 'æ':
		return "ae"
	case 'œ':
		return "oe"
	case 'ø':
		return "o"
	case 'ł':
		return "l"
	case 'đ':
		return "d"
	}
	return ""
}
