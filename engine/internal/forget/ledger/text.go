package ledger

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"ctx/engine/excerpt"
	"ctx/engine/record"
)

// Mark stands where forgotten text was.
const Mark = "[forgotten]"

// The bounds of a text to forget, in bytes.
const (
	MinText = window
	MaxText = 64 << 10
)

const (
	window = 4
	// escapeDepth is how many layers of JSON are looked through: arguments may
	// hold a command, which may hold a request's body.
	escapeDepth = 3
)

// Text recognises a text without holding it.
//
// Computing Sum at every byte of the history would slow an import many times over. So Hint holds
// a 16-bit hash of four of the text's bytes, those at offset At. Sum is computed only where four
// bytes have that hash. One pass serves all entries.
type Text struct {
	Length int       `json:"length"`
	Salt   record.ID `json:"salt"`
	Sum    record.ID `json:"sum"` // 128 bits of SHA-256 over Salt and the text
	At     int       `json:"at"`
	Hint   uint16    `json:"hint"`
	// Escapable says that JSON may spell the text in other ways.
	Escapable bool `json:"escapable,omitzero"`
	// Folded says that the fields above are of the text's fold, and are sought in the fold of others.
	Folded bool `json:"folded,omitzero"`
	// Words is set for a short fold: Sum with the spaces between its words.
	Words record.ID `json:"words,omitzero"`
}

// CheckText says why a text cannot be forgotten.
func CheckText(text string) error {
	switch {
	case len(text) < MinText || len(text) > MaxText:
		return fmt.Errorf("the text to forget must have from %d to %d bytes", MinText, MaxText)
	case strings.Contains(Mark, text):
		return fmt.Errorf("the text is part of %s, which takes the place of what is forgotten", Mark)
	}
	return nil
}

// TextEntries returns the entries for a text that passes CheckText: those of the
// text as it was given, and as it was stored if it was copied from ctx's output.
func TextEntries(text string) (entries []Entry) {
	for _, form := range slices.Compact([]string{text, Unframed(text)}) {
		entries = append(entries, exactEntries(form)...)
		if entry, ok := foldedEntry(form); ok {
			entries = append(entries, entry)
		}
	}
	return entries
}

// exactEntries returns entries for a text's exact bytes, with Unix and with Windows line ends.
// Unlike a folded entry, they also match inside a word, an escape or a link's colour code.
func exactEntries(text string) (entries []Entry) {
	unix := strings.ReplaceAll(text, "\r\n", "\n")
	for _, form := range slices.Compact([]string{unix, text, strings.ReplaceAll(unix, "\n", "\r\n")}) {
		if len(form) < window {
			continue
		}
		t := newText(form)
		t.Escapable = strings.ContainsFunc(form, func(r rune) bool {
			return r < ' ' || r > '~' || strings.ContainsRune(`"\/<>&'=+`, r)
		})
		entries = append(entries, Entry{Text: t})
	}
	return entries
}

func newText(form string) Text {
	t := Text{Length: len(form), At: (len(form) - window) / 2}
	// A run of one character, as in a ruler, would match too often.
	for t.At > 0 && strings.Count(form[t.At:t.At+window], form[t.At:t.At+1]) > 1 {
		t.At--
	}
	_, _ = rand.Read(t.Salt[:]) // it never fails
	t.Sum, t.Hint = t.sum(form), hint(bytesOf(form[t.At:]))
	return t
}

func (t Text) valid() bool {
	return t == Text{} || t.At >= 0 && t.Length >= window && t.Length <= 2*MaxText && t.At <= t.Length-window
}

func (t Text) sum(text string) record.ID {
	h := sha256.New()
	h.Write(t.Salt[:])
	h.Write(bytesOf(text))
	var sum [sha256.Size]byte
	return record.ID(h.Sum(sum[:0]))
}

// bytesOf spares a copy of all imported text. Nothing writes to the result.
func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// stringOf is for bytes that do not change while the result is in use.
func stringOf(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func hint(b []byte) uint16 { return uint16(binary.LittleEndian.Uint32(b) * 0x9e3779b1 >> 16) }

// matcher finds the texts of some entries. A nil matcher has none.
type matcher struct {
	hinted    [1 << 16]uint8
	byHint    map[uint16][]Text
	escapable bool
	longest   int
}

// with adds an entry, and returns the matcher, which is new if m is nil.
func (m *matcher) with(t Text) *matcher {
	if m == nil {
		m = &matcher{byHint: map[uint16][]Text{}}
	}
	m.hinted[t.Hint] = 1
	m.byHint[t.Hint] = append(m.byHint[t.Hint], t)
	m.escapable = m.escapable || t.Escapable
	m.longest = max(m.longest, t.Length)
	return m
}

type span struct{ from, to int }

// skip returns how many places at the start of b have no entry's hint.
func (m *matcher) skip(b []byte) int {
	rest := b
	for ; len(rest) >= 8; rest = rest[4:] { // one branch for four places
		if m.hinted[hint(rest)]|m.hinted[hint(rest[1:])]|m.hinted[hint(rest[2:])]|m.hinted[hint(rest[3:])] != 0 {
			break
		}
	}
	for len(rest) >= window && m.hinted[hint(rest)] == 0 {
		rest = rest[1:]
	}
	return len(b) - len(rest)
}

type match struct {
	span
	entry Text
}

// matches returns where s holds exactly the bytes of an entry.
func (m *matcher) matches(s string) (found []match) {
	b := bytesOf(s)
	for i := m.skip(b); i+window <= len(b); i += 1 + m.skip(b[i+1:]) {
		for _, t := range m.byHint[hint(b[i:])] {
			if from := i - t.At; from >= 0 && from+t.Length <= len(s) && t.sum(s[from:from+t.Length]) == t.Sum {
				found = append(found, match{span{from, from + t.Length}, t})
			}
		}
	}
	return found
}

// find returns where s holds forgotten text, as it is or under layers of JSON escapes.
func (m *matcher) find(s string, layers int) (found []span) {
	if m == nil {
		return nil
	}
	for _, at := range m.matches(s) {
		found = append(found, span{excerpt.EscapeStart(s, at.from), at.to})
	}
	if layers == 0 || !m.escapable || strings.IndexByte(s, '\\') < 0 {
		return found
	}
	var inner []span
	if plain := excerpt.Unescape(s, nil); len(plain) < len(s) {
		inner = m.find(plain, layers-1)
	}
	if len(inner) > 0 {
		var origins []int
		excerpt.Unescape(s, &origins)
		for _, at := range inner {
			found = append(found, span{origins[at.from], origins[at.to]})
		}
	}
	return found
}

// Redact returns s with Mark in the place of each forgotten text.
func (l *Ledger) Redact(s string) string { return l.redact(s, justMark) }

// RedactNote is Redact for the whole text of a note. Later lines keep their numbers.
func (l *Ledger) RedactNote(s string) string { return l.redact(s, markWithLines) }

func (l *Ledger) redact(s string, mark func(string) string) string {
	if l.texts == nil && l.folded == nil && len(l.secrets) == 0 || s == "" {
		return s
	}
	return replaceSpans(s, slices.Concat(l.texts.find(s, escapeDepth), l.folded.findFolded(s), l.findSecrets(s)), mark)
}

func justMark(string) string { return Mark }

func markWithLines(gone string) string { return Mark + strings.Repeat("\n", strings.Count(gone, "\n")) }

// replaceSpans puts a mark in the place of each span of s, and of those that overlap it.
func replaceSpans(s string, found []span, mark func(gone string) string) string {
	if len(found) == 0 {
		return s
	}
	slices.SortFunc(found, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var out strings.Builder
	done := 0
	for len(found) > 0 {
		gone := found[0]
		found = found[1:]
		for len(found) > 0 && found[0].from < gone.to {
			gone.to = max(gone.to, found[0].to)
			found = found[1:]
		}
		out.WriteString(s[done:gone.from] + mark(s[gone.from:gone.to]))
		done = gone.to
	}
	return out.String() + s[done:]
}
