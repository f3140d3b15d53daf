package analysis

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxPiece is the most bytes of a piece, before folding and after. It is well within maxToken.
const maxPiece = 40

// A Piece is what a literal string tells of one token of every text that holds
// it, in any case. For "nection reset by" the pieces are a token that ends in
// "nection", the token "reset", and a token that starts with "by".
type Piece struct {
	Text         []byte // folded, not stemmed
	Starts, Ends bool   // the token starts, or ends, with Text
	// MayBeUnread says that a text for which LeavesUnread holds need have no such token.
	MayBeUnread bool
}

// In reports whether a token may be the one that p tells of.
func (p Piece) In(token []byte) bool {
	switch {
	case p.Starts && p.Ends:
		return bytes.Equal(token, p.Text)
	case p.Starts:
		return bytes.HasPrefix(token, p.Text)
	case p.Ends:
		return bytes.HasSuffix(token, p.Text)
	default:
		return bytes.Contains(token, p.Text)
	}
}

func isASCII(text []byte) bool {
	return !bytes.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// Phrases returns the pieces of a literal, in runs whose pieces are in
// consecutive words. It leaves out those too short to be worth seeking.
func Phrases(literal string) (phrases [][]Piece) {
	for _, p := range hanPieces(literal) {
		phrases = append(phrases, []Piece{p})
	}
	inPhrase := false // the last piece ended its word, and only ASCII has come since
	for at := 0; at < len(literal); {
		end := len(literal)
		if length := strings.IndexFunc(literal[at:], func(r rune) bool { return !foldsAlone(r) }); length >= 0 {
			end = at + length
		}
		if end == at {
			_, size := utf8.DecodeRuneInString(literal[at:])
			at, inPhrase = at+size, inPhrase && literal[at] < utf8.RuneSelf
			continue
		}
		p := pieceAt(literal, at, end)
		switch {
		case !p.isTelling():
		case inPhrase && p.Starts:
			phrases[len(phrases)-1] = append(phrases[len(phrases)-1], p)
		default:
			phrases = append(phrases, []Piece{p})
		}
		at, inPhrase = end, p.isTelling() && p.Ends
	}
	return phrases
}

// isTelling reports whether few enough tokens have p.
func (p Piece) isTelling() bool {
	switch {
	case p.Starts && p.Ends:
		return len(p.Text) >= 1
	case p.Starts:
		return len(p.Text) >= 2
	default:
		return len(p.Text) >= 3
	}
}

// hanPieces returns each pair of Chinese characters, or the one that stands alone.
func hanPieces(literal string) (pieces []Piece) {
	const size = 3 // of each, in UTF-8
	for run := range strings.FieldsFuncSeq(literal, func(r rune) bool { return r < 0x4e00 || r > 0x9fff }) {
		for at := 0; at == 0 || at+size < len(run); at += size {
			pieces = append(pieces, Piece{Text: []byte(run[at:min(at+2*size, len(run))]), Starts: true})
		}
	}
	return pieces
}

// foldsAlone reports a character that never ends a word, and is folded the same
// in any case and beside any other: most of Latin, Greek and Cyrillic.
func foldsAlone(r rune) bool {
	const afterCyrillic = 0x530
	if r < utf8.RuneSelf {
		return classes[r]&wordByte != 0
	}
	if r >= afterCyrillic || !unicode.In(r, unicode.Lu, unicode.Ll) {
		return false
	}
	folded := AppendFolded(nil, []byte(string(r)))
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		if !isLetter(other) || !bytes.Equal(AppendFolded(nil, []byte(string(other))), folded) {
			return false
		}
	}
	return true
}

// pieceAt describes literal[start:end], which lies within one word.
func pieceAt(literal string, start, end int) Piece {
	run := literal[start:end]
	p := Piece{MayBeUnread: true}
	if start > 0 && partsWords(literal[start-1], run[:min(len(run), 4)]) {
		p.Starts = true
		p.MayBeUnread = strings.IndexByte("+/\n", literal[start-1]) >= 0 // which base64 has too
	}
	p.Ends = end < len(literal) && partsWords(literal[end], run[max(0, len(run)-4):])
	if len(run) > maxPiece {
		run, p.Ends = strings.ToValidUTF8(run[:maxPiece], ""), false
	}
	p.Text = AppendFolded(nil, []byte(run))
	if len(p.Text) > maxPiece {
		p.Text, p.Ends = p.Text[:maxPiece], false
	}
	return p
}

// partsWords reports whether c surely ends the word that has these bytes next to it.
func partsWords(c byte, beside string) bool {
	if c == '-' { // a UUID is one word, of groups of four or more digits
		return strings.Trim(beside, "0123456789abcdefABCDEF") != ""
	}
	return c < utf8.RuneSelf
}

// LeavesUnread reports whether text has letters or digits in or right after
// these words that no token spells: a run of base64, or the end of a very long word.
func LeavesUnread(text []byte, words []Span) bool {
	for _, w := range words {
		if w.End-w.Start >= minBlobWord && leavesUnread(text, w) {
			return true
		}
	}
	return false
}

func leavesUnread(text []byte, w Span) bool {
	word := text[w.Start:w.End]
	// Folding may make a character four times as long, and some ligatures, which start with this byte, eleven.
	const ligature = 0xef
	if len(word) == maxWord || len(word) > maxToken/4 && !isASCII(word) || bytes.IndexByte(word, ligature) >= 0 {
		return true
	}
	_, _, next := NextWord(text, int(w.Start))
	// Only a UUID can end before an underscore, and a piece takes that for one word.
	return next > int(w.End) || next < len(text) && text[next] == '_'
}
