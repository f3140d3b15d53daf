package analysis

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/russian"
)

// A text names no language, so a word's letters choose its stemmer. A word with a
// letter from outside these alphabets, such as Ukrainian's і or Persian's پ, is kept whole.
func isEnglishLetter(r rune) bool { return r >= 'a' && r <= 'z' }
func isRussianLetter(r rune) bool { return r >= 'а' && r <= 'я' }
func isGreekLetter(r rune) bool   { return r >= 'α' && r <= 'ω' }
func isArabicLetter(r rune) bool  { return r >= 0x621 && r <= 0x64a }

// Stem returns the term for a token's text.
func Stem(token []byte) string { return string(AppendStem(nil, token)) }

// AppendStem appends the term for a token's text.
func AppendStem(out, token []byte) []byte {
	switch {
	case consistsOf(token, isEnglishLetter):
		return appendSnowball(out, token, english.Stem)
	case consistsOf(token, isRussianLetter):
		return appendSnowball(out, token, russian.Stem)
	case consistsOf(token, isArabicLetter):
		return appendSnowball(out, token, arabic.Stem)
	case consistsOf(token, isGreekLetter):
		return append(out, stemGreek(token)...)
	}
	return append(out, token...)
}

func consistsOf(token []byte, isLetter func(rune) bool) bool {
	for _, r := range string(token) {
		if !isLetter(r) {
			return false
		}
	}
	return true
}

func appendSnowball(out, token []byte, stem func(*snowballstem.Env) bool) []byte {
	env := snowballstem.NewEnv(string(token))
	stem(env)
	if env.Current() == "" { // the word was nothing but Arabic's stretching stroke
		return append(out, token...)
	}
	return append(out, env.Current()...)
}

// greekEndings are the endings for case, number and person, folded, the longest first.
const greekEndings = "ματοσ ματων ματα ουμε ουσ εισ εων εωσ ουν ετε μα οσ ου οι ων ασ εσ ησ ει α ε η ι ο υ ω"

// stemGreek cuts one ending, if three letters remain. Nouns in -μα keep their μ, as those in -μος do.
func stemGreek(token []byte) []byte {
	const shortest = 3
	for ending := range strings.FieldsSeq(greekEndings) {
		stem, found := bytes.CutSuffix(token, []byte(ending))
		if found && strings.HasPrefix(ending, "μ") {
			stem = token[:len(stem)+len("μ")]
		}
		if found && utf8.RuneCount(stem) >= shortest {
			return stem
		}
	}
	return token
}

// fixedPrefix returns the beginning that all words with this stem share. Arabic's
// stemmer also cuts prefixes. The others only cut endings, apart from these in
// English: hoping gives hope, happy happi, dying die, skies sky and possibility possible.
func fixedPrefix(stem string) string {
	if first, _ := utf8.DecodeRuneInString(stem); isArabicLetter(first) {
		return ""
	}
	n := len(stem)
	if n > 2 && (stem[n-2:] == "ie" || stem[n-2:] == "le") {
		return stem[:n-2]
	}
	if n > 2 && (slices.Contains([]byte("eiy"), stem[n-1]) || stem[n-2:] == "bl") {
		return stem[:n-1]
	}
	return stem
}
