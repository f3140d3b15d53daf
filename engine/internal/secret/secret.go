// Package secret finds and hides credentials in text. It knows them by their
// issuers' prefixes and by the syntax around them, not by randomness alone, so
// hashes and ids stay as they are.
//
// A search has three steps. JSON escapes are undone (unescape.go), so that no
// rule has to know about them. One pass finds the cues, short strings such as
// "ghp_", "passw" or "://" (sieve.go). Each cue's rule then reads the text
// around it and reports values (scan.go lists the rules).
//
// Most rules start from a name, such as DB_PASSWORD (names.go). They "offer" the
// value that the syntax gives it, and accepts (value.go) decides by the name's
// strength and the value's shape whether that is a credential. A "gutter" is what
// a tool prints before each line, such as a line number or a diff's sign.
//
// Masking keeps JSON valid, however deeply it is escaped, and takes time in
// proportion to the text. All functions may be called concurrently.
package secret

import (
	"strings"
	"unsafe"
)

// Marker is what Mask puts in the place of a credential.
const Marker = "[REDACTED]"

// RulesVersion rises whenever the rules recognise something else. The index holds
// masked text, so its version includes this one.
const RulesVersion = 3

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
	return find(unsafe.String(unsafe.SliceData(text), len(text))) // saves copying every indexed byte
}

// Mask returns text with each credential replaced by Marker. Clean text is
// returned as it is, with no allocation.
func Mask(text string) string {
	matches := find(text)
	if len(matches) == 0 {
		return text
	}
	var masked strings.Builder
	masked.Grow(len(text))
	done := 0
	for _, m := range matches {
		masked.WriteString(text[done:m.From])
		masked.WriteString(Marker)
		done = m.To
	}
	masked.WriteString(text[done:])
	return masked.String()
}

// Spans returns where each credential starts and ends, for those who cut text.
func Spans(text string) (spans [][2]int) {
	for _, m := range find(text) {
		spans = append(spans, [2]int{m.From, m.To})
	}
	return spans
}

// MaskInPlace overwrites each credential with asterisks, so offsets keep their meaning.
func MaskInPlace(text []byte) {
	for _, m := range Find(text) {
		for i := m.From; i < m.To; i++ {
			text[i] = '*'
		}
	}
}
