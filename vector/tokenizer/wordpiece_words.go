package tokenizer

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxWord is the most characters that a word has before it counts as unknown.
const maxWord = 100

// words yields each run of letters, punctuation mark and Chinese character.
func (t *wordPiece) words(text string, yield func(Word) bool) {
	s := splitter{wordPiece: t, yield: yield}
	for at := 0; at < len(text) && !s.stopped; {
		r, size := utf8.DecodeRuneInString(text[at:])
		s.read(r, text[at:at+size], at)
		at += size
	}
	s.endWord()
}

// splitter gathers normalised characters into words.
type splitter struct {
	*wordPiece
	yield   func(Word) bool
	stopped bool

	word                     Word
	count                    int // of the word's characters
	letters, key, decomposed []byte
}

func (s *splitter) read(r rune, source string, at int) {
	end := at + len(source)
	switch {
	case isDropped(r):
	case unicode.IsSpace(r):
		s.endWord()
	case r < utf8.RuneSelf || !s.stripAccents:
		s.add(r, at, end)
	default:
		s.decomposed = norm.NFD.AppendString(s.decomposed[:0], source)
		for _, part := range string(s.decomposed) {
			if !unicode.Is(unicode.Mn, part) {
				s.add(part, at, end)
			} else if s.count > 0 {
				s.word.End = end
			}
		}
	}
}

func (s *splitter) add(r rune, start, end int) {
	alone := isPunctuation(r) || s.splitChinese && isChinese(r)
	if alone {
		s.endWord()
	}
	if s.count == 0 {
		s.word.Start = start
	}
	if s.lowerCase {
		r = unicode.ToLower(r)
	}
	s.count++
	if s.count <= maxWord {
		s.letters = utf8.AppendRune(s.letters, r)
	}
	s.word.End = end
	if alone {
		s.endWord()
	}
}

func (s *splitter) endWord() {
	if s.count > 0 && !s.stopped {
		s.word.IDs = s.word.IDs[:0]
		if s.count > maxWord || !s.findPieces() {
			s.word.IDs = append(s.word.IDs[:0], s.unknown)
		}
		s.stopped = !s.yield(s.word)
	}
	s.count, s.letters = 0, s.letters[:0]
}

// findPieces takes the longest known piece off the word until none is left.
func (s *splitter) findPieces() bool {
	for rest, prefix := s.letters, ""; len(rest) > 0; prefix = "##" {
		s.key = append(append(s.key[:0], prefix...), rest...)
		id, found := s.find(s.key)
		for !found {
			_, size := utf8.DecodeLastRune(s.key)
			s.key = s.key[:len(s.key)-size]
			if len(s.key) == len(prefix) {
				return false
			}
			id, found = s.find(s.key)
		}
		s.word.IDs, rest = append(s.word.IDs, id), rest[len(s.key)-len(prefix):]
	}
	return true
}

func isDropped(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\r'
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co)
}

// isPunctuation includes ASCII's symbols, such as $ and +, as BERT does.
func isPunctuation(r rune) bool {
	return unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r)
}

// isChinese is BERT's list of ideograph blocks, which is shorter than unicode.Han.
func isChinese(r rune) bool {
	return r >= 0x3400 && (r <= 0x4DBF || 0x4E00 <= r && r <= 0x9FFF || 0xF900 <= r && r <= 0xFAFF ||
		0x20000 <= r && r <= 0x2A6DF || 0x2A700 <= r && r <= 0x2B81F || 0x2B920 <= r && r <= 0x2CEAF || 0x2F800 <= r && r <= 0x2FA1F)
}
