package grep

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"ctx/engine/internal/secret"
	"ctx/segment/storage/blob"
)

// need is what a line must hold to match: a literal, all of some needs, or one
// of them. `func (Test|Fuzz).*Endpoints` needs all of "func ", one of "Test" and
// "Fuzz", and "Endpoints". The zero need is met by any line.
//
// A masked line meets it only if the stored line does, so it can be asked of the index.
type need struct {
	literal  *literal
	all, one []need
}

type literal struct {
	text    string
	anyCase bool
	lowered string // if anyCase: its longest run of ASCII, in lower case
}

func (n need) isNothing() bool { return n.literal == nil && n.all == nil && n.one == nil }

func (n need) has(is func(*literal) bool) bool {
	return n.literal != nil && is(n.literal) || slices.ContainsFunc(slices.Concat(n.all, n.one), func(n need) bool { return n.has(is) })
}

// longest returns the longest of the literals that n needs all of, or nil.
func (n need) longest() *literal {
	best := n.literal
	for _, each := range n.all {
		if l := each.longest(); l != nil && (best == nil || len(l.text) > len(best.text)) {
			best = l
		}
	}
	return best
}

// indexIn returns the first place where s may have the literal, or -1.
func (l *literal) indexIn(s subject) int {
	switch {
	case !l.anyCase:
		return strings.Index(s.text, l.text)
	case s.lowered == "":
		return 0
	}
	return strings.Index(s.lowered, l.lowered)
}

func (n need) metBy(s subject) bool {
	if n.literal != nil {
		return n.literal.indexIn(s) >= 0
	}
	for _, each := range n.all {
		if !each.metBy(s) {
			return false
		}
	}
	return n.one == nil || slices.ContainsFunc(n.one, func(n need) bool { return n.metBy(s) })
}

func needsOf(re *syntax.Regexp) (n need) {
	switch re.Op {
	case syntax.OpLiteral:
		return literalNeed(string(re.Rune), re.Flags&syntax.FoldCase != 0)
	case syntax.OpCapture, syntax.OpPlus:
		return needsOf(re.Sub[0])
	case syntax.OpRepeat:
		if re.Min > 0 {
			return needsOf(re.Sub[0])
		}
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if part := needsOf(sub); !part.isNothing() {
				n.all = append(n.all, part)
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			n.one = append(n.one, needsOf(sub))
		}
		if slices.ContainsFunc(n.one, need.isNothing) {
			return need{}
		}
	}
	return n
}

// literalNeed leaves out what a stored text need not have for a match: any part
// of the marker of a credential, and U+FFFD, which matches a byte that is not UTF-8.
func literalNeed(text string, anyCase bool) (n need) {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '[' || r == ']' || r == utf8.RuneError }) {
		if isInMarker(part) || anyCase && isInMarker(strings.ToUpper(part)) {
			continue
		}
		l := &literal{text: part, anyCase: anyCase}
		for run := range strings.FieldsFuncSeq(part, func(r rune) bool { return r >= utf8.RuneSelf }) {
			if anyCase && len(run) > len(l.lowered) {
				l.lowered = lowerASCII(run)
			}
		}
		n.all = append(n.all, need{literal: l})
	}
	return n
}

func isInMarker(part string) bool {
	return strings.Contains(secret.Marker, part) //nolint:gocritic // the constant is indeed what is searched
}

// lowerASCII keeps every byte in its place, which strings.ToLower does not, and takes eight at a time.
func lowerASCII(text string) string {
	const each, high = 0x0101010101010101, 0x8080808080808080
	lowered := make([]byte, len(text)+7)
	copy(lowered, text)
	for at := 0; at < len(text); at += 8 {
		x := binary.LittleEndian.Uint64(lowered[at:])
		// Adding 0x80-c to a byte below 0x80 sets its high bit if it is at least c.
		low := x &^ high
		capitals := (low + (0x80-'A')*each) &^ (low + (0x7f-'Z')*each) &^ x & high
		binary.LittleEndian.PutUint64(lowered[at:], x|capitals>>2)
	}
	return blob.AsString(lowered[:len(text)])
}
