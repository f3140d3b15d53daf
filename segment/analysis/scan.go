// Package analysis turns text and queries into terms, by one set of rules.
//
// There are three steps, kept apart so that an indexer can cache the costly two:
//
//   - NextWord finds the words of a text. Each word takes one position.
//   - A Splitter gives a word's tokens, with case and accents folded: the word
//     itself and the other things that should find it, which share its position.
//     These are the parts of an identifier, the first digits of a hash, a file's
//     name with its extension, and a pair of characters in unspaced scripts.
//   - Stem makes a token a term, by the rules of the language that its letters show.
//
// Paths and dotted names need no terms of their own: Parse makes them phrases.
package analysis

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	maxWord      = 256 // bytes of a word that are looked at
	maxExtension = 4
	uuidLength   = 36
	// A run of base64 this long is data, not words. Only its first word is kept.
	minBlob     = 160
	minBlobWord = 20
	minBlobLine = 60
)

// Classes of bytes.
const (
	lower = 1 << iota
	upper
	digit
	underscore
	wide // part of a character outside ASCII

	alphanumeric = lower | upper | digit
	wordByte     = alphanumeric | underscore
)

// classes is a constant, so it costs nothing at start-up.
const classes = none16 + none16 + none16 +
	"\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x00\x00\x00\x00\x00\x00" +
	"\x00\x02\x02\x02\x02\x02\x02\x02\x02\x02\x02\x02\x02\x02\x02\x02" +
	"\x02\x02\x02\x02\x02\x02\x02\x02\x02\x02\x02\x00\x00\x00\x00\x08" +
	"\x00\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01" +
	"\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x00\x00\x00\x00\x00" +
	wide16 + wide16 + wide16 + wide16 + wide16 + wide16 + wide16 + wide16

const (
	none16 = "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"
	wide16 = "\x10\x10\x10\x10\x10\x10\x10\x10\x10\x10\x10\x10\x10\x10\x10\x10"
)

// NextWord returns the first word in text[at:] as text[start:end], and where to
// look for the next. With no word left, start is len(text).
//
// A word may reach past next, into its successor: "cart.go" is followed by
// "go", and in unspaced scripts each character comes with the one after it.
func NextWord(text []byte, at int) (start, end, next int) {
	for {
		for at < len(text) && classes[text[at]]&(alphanumeric|wide) == 0 {
			at++
		}
		if at == len(text) || text[at] < utf8.RuneSelf {
			break
		}
		r, size := utf8.DecodeRune(text[at:])
		if isUnspaced(r) {
			next = characterEnd(text, at)
			if r, _ := utf8.DecodeRune(text[next:]); isUnspaced(r) {
				return at, characterEnd(text, next), next
			}
			return at, next, next
		}
		if isLetter(r) {
			break
		}
		at += size
	}
	end = at
	for end < len(text) && classes[text[end]]&wordByte != 0 {
		end++
	}
	if end == len(text) || end-at < minBlobWord && !mayContinue(text[end]) {
		return at, min(end, at+maxWord), end
	}
	end, next = extend(text, at, end)
	return at, min(end, at+maxWord), next
}

func mayContinue(c byte) bool {
	const marks uint64 = 1<<'.' | 1<<'-' | 1<<'+' | 1<<'#'
	return marks>>c&1|uint64(c/utf8.RuneSelf) != 0
}

// extend finishes a word whose ASCII beginning is text[start:end].
func extend(text []byte, start, end int) (newEnd, next int) {
	for end < len(text) {
		r, size := utf8.DecodeRune(text[end:])
		if classes[text[end]]&wordByte == 0 && (r < utf8.RuneSelf || !isLetter(r) && !unicode.IsMark(r) || isUnspaced(r)) {
			break
		}
		end += size
	}
	size, rest := end-start, text[end:]
	switch {
	case size >= minBlobWord && isBase64(text[start:min(end, start+maxWord)]):
		if stop := blobEnd(text, start); stop-start >= minBlob {
			return end, max(end, stop)
		}
	case size == 8 && isUUID(text[start:]):
		return start + uuidLength, start + uuidLength
	case size == 1 && classes[text[start]]&(lower|upper) != 0 && len(rest) > 0:
		if c := text[start] | 0x20; rest[0] == '#' && (c == 'c' || c == 'f') {
			return end + 1, end + 1
		} else if len(rest) > 1 && string(rest[:2]) == "++" && (c == 'c' || c == 'g') {
			return end + 2, end + 2
		}
		return end, end
	}
	return end + extensionLength(rest), end
}

// extensionLength measures the file extension that rest starts with, if any.
func extensionLength(rest []byte) int {
	if len(rest) < 2 || rest[0] != '.' {
		return 0
	}
	n := 1
	for n < len(rest) && n <= maxExtension && classes[rest[n]] == lower {
		n++
	}
	if n == 1 || n < len(rest) && (classes[rest[n]]&wordByte != 0 || rest[n] == '(') {
		return 0
	}
	return n
}

func isUUID(text []byte) bool {
	if len(text) < uuidLength || len(text) > uuidLength && classes[text[uuidLength]]&alphanumeric != 0 {
		return false
	}
	for i, c := range text[:uuidLength] {
		if dash := i == 8 || i == 13 || i == 18 || i == 23; dash != (c == '-') || !dash && !isHexDigit(c) {
			return false
		}
	}
	return true
}

func isHexDigit(c byte) bool { return classes[c] == digit || c|0x20 >= 'a' && c|0x20 <= 'f' }

// isBase64 reports whether word changes case too often to be made of words.
func isBase64(word []byte) bool {
	changes := 0
	for i := 1; i < len(word); i++ {
		if classes[word[i]]|classes[word[i-1]] == lower|upper {
			changes++
		}
	}
	return changes*3 >= len(word)
}

// blobEnd returns the end of the base64 at text[at:], across full lines.
func blobEnd(text []byte, at int) int {
	end := base64End(text, at)
	for end < len(text) && text[end] == '\n' {
		line := base64End(text, end+1)
		if line-end <= minBlobLine {
			break
		}
		end = line
	}
	return end
}

func base64End(text []byte, at int) int {
	for at < len(text) && (classes[text[at]]&alphanumeric != 0 || text[at] == '+' || text[at] == '/') {
		at++
	}
	return at
}

func isLetter(r rune) bool { return !isSymbol(r) && (unicode.IsLetter(r) || unicode.IsDigit(r)) }

// isSymbol is a shortcut for the arrows, dashes and box drawings of terminals.
func isSymbol(r rune) bool { return r >= 0x2190 && r < 0x2c00 || r >= 0x2000 && r < 0x2070 }

// isUnspaced reports whether r is of a script that does not mark its words.
func isUnspaced(r rune) bool {
	switch {
	case r < 0xe00 || isSymbol(r):
		return false
	case r >= 0x4e00 && r <= 0x9fff, r == 'ー', r == 'ｰ':
		return true
	}
	return !unicode.IsPunct(r) && unicode.In(r, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Han,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// characterEnd returns the end of the character at text[at:], composed or not.
func characterEnd(text []byte, at int) int {
	_, size := utf8.DecodeRune(text[at:])
	return at + max(size, norm.NFKC.NextBoundary(text[at:], true))
}
