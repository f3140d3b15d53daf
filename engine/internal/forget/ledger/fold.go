package ledger

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"ctx/engine/excerpt"
)

// To fold a text is to drop all that differs between the forms in which it may be
// stored or printed: case, Unicode form, white space, colour codes, invisible
// characters, and any depth of backslash escapes. These fold to `say"café"`:
//
//	Say "Café"      SAY\n  \"caf\u00e9\"      ESC[1msay ESC[0m"ｃafe◌́"
//
// Ledgers hold hashes of folded texts, so these rules must never change.

// unit is a character with its escapes, or a colour code.
type unit struct {
	span
	folded []byte // valid until the next unit
	space  bool
}

// readRune returns the character that starts s, looking through the backslashes
// of a JSON escape. Any other run of backslashes counts as one.
func readRune(s string) (r rune, width int) {
	rest := strings.TrimLeft(s, `\`)
	slashes := len(s) - len(rest)
	if slashes == 0 {
		return utf8.DecodeRuneInString(s)
	}
	if rest == "" {
		return '\\', slashes
	}
	if strings.IndexByte("ntru", rest[0]) >= 0 {
		r, width = excerpt.DecodeEscape(s[slashes-1:])
		if width > 1 {
			return r, slashes - 1 + width
		}
	}
	if rest[0] == '"' || rest[0] == '/' {
		return rune(rest[0]), slashes + 1
	}
	return '\\', slashes
}

// foldUnit appends the fold of the unit that starts s.
func foldUnit(dst []byte, s string) (out []byte, width int, space bool) {
	r, width := readRune(s)
	switch {
	case r == '\x1b':
		return dst, width + excerpt.CodeLength(bytesOf(s[width:])), false
	case r == 0: // it parts the entries of a stored list
		return append(dst, 0), width, false
	case unicode.IsSpace(r):
		return dst, width, true
	case r == '\\', r == unicode.ReplacementChar, unicode.IsControl(r):
		return dst, width, false
	case r < utf8.RuneSelf:
		return append(dst, byte(unicode.ToLower(r))), width, false
	}
	return appendFoldedWide(dst, r), width, false
}

func appendFoldedWide(dst []byte, r rune) []byte {
	const firstHangul, lastHangul = 0xac00, 0xd7a3 // which are decomposed by rule, not by table
	var buffer [utf8.UTFMax]byte
	parts := utf8.AppendRune(buffer[:0], r)
	if r >= firstHangul && r <= lastHangul {
		return norm.NFD.AppendString(dst, string(r))
	}
	if decomposed := norm.NFKD.Properties(parts).Decomposition(); decomposed != nil {
		parts = decomposed
	}
	for _, part := range string(parts) {
		part = unicode.ToLower(unicode.ToUpper(part))
		switch {
		case part == 'ß':
			dst = append(dst, "ss"...)
		case part != ' ' && !unicode.Is(unicode.Cf, part) && !unicode.Is(unicode.Variation_Selector, part):
			dst = utf8.AppendRune(dst, part)
		}
	}
	return dst
}

// units yields the units of s.
func units(s string) iter.Seq[unit] {
	return func(yield func(unit) bool) {
		var u unit
		for u.to < len(s) {
			var width int
			u.from = u.to
			u.folded, width, u.space = foldUnit(u.folded[:0], s[u.from:])
			u.to += width
			if !yield(u) {
				return
			}
		}
	}
}

// irregular marks, in asciiFolds, the bytes that need foldUnit. Those that are dropped have 0.
const irregular = 0xff

// asciiFolds gives the fold of each byte that is a unit by itself.
var asciiFolds = sync.OnceValue(func() *[256]byte {
	folds := new([256]byte)
	for c := range folds {
		folded, _, _ := foldUnit(nil, string(rune(c)))
		if c == 0 || c == '\\' || c == '\x1b' || c >= utf8.RuneSelf {
			folds[c] = irregular
		} else if len(folded) > 0 {
			folds[c] = folded[0]
		}
	}
	return folds
})

// appendFold appends the folds of all units of s. It sees every imported byte, so
// plain ones go through a table, with no branch on whether they are kept.
func appendFold(dst []byte, s string) []byte {
	folds := asciiFolds()
	for s != "" {
		dst = slices.Grow(dst, len(s))
		out := dst[len(dst) : len(dst)+len(s)]
		kept := 0
		read := 0
		for ; read < len(s); read++ {
			c := folds[s[read]]
			if c == irregular {
				break
			}
			out[kept] = c
			kept += (int(c) + 0xff) >> 8 // 1 unless c is 0
		}
		dst = dst[:len(dst)+kept]
		s = s[read:]
		if s != "" {
			dst, read, _ = foldUnit(dst, s)
			s = s[read:]
		}
	}
	return dst
}

func fold(s string) string { return string(appendFold(nil, s)) }

// foldWords is fold with one space between words.
func foldWords(s string) string {
	var out []byte
	gap := false
	for u := range units(s) {
		gap = gap || u.space
		if len(u.folded) == 0 {
			continue
		}
		if gap && len(out) > 0 {
			out = append(out, ' ')
		}
		out = append(out, u.folded...)
		gap = false
	}
	return string(out)
}

// origins returns the units of s that gave some bytes of its fold, by their offsets there.
func origins(s string, offsets []int) map[int]span {
	slices.Sort(offsets)
	found, end := make(map[int]span, len(offsets)), 0
	for u := range units(s) {
		end += len(u.folded)
		for len(offsets) > 0 && offsets[0] < end {
			found[offsets[0]], offsets = u.span, offsets[1:]
		}
		if len(offsets) == 0 {
			break
		}
	}
	return found
}
