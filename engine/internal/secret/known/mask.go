package known

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"ctx/engine/excerpt"
	"ctx/engine/internal/secret"
)

// Mask is secret.Mask that also hides the set's values.
func (s *Set) Mask(text string) string {
	found := s.Find(text)
	if len(found) == 0 {
		return secret.Mask(text)
	}
	// Find both kinds in the original text before masking either. Otherwise one could mask a part of
	// a credential, and the other would no longer recognise the rest.
	for _, span := range secret.Spans(text) {
		found = append(found, Match{From: span[0], To: span[1]})
	}
	slices.SortFunc(found, func(a, b Match) int { return cmp.Compare(a.From, b.From) })
	var masked strings.Builder
	done := 0
	for _, m := range found {
		if m.From >= done {
			masked.WriteString(text[done:m.From])
			masked.WriteString(secret.Marker)
		}
		done = max(done, m.To)
	}
	masked.WriteString(text[done:])
	return secret.Mask(masked.String())
}

// MaskInPlace is secret.MaskInPlace that also hides the set's values.
func (s *Set) MaskInPlace(text []byte) {
	found := s.Find(string(text))
	secret.MaskInPlace(text)
	for _, m := range found {
		for i := m.From; i < m.To; i++ {
			text[i] = '*'
		}
	}
}

// MaskShortened is Mask for a text that excerpt.Head shortened before it was
// stored, perhaps in the middle of a value that was not yet known. Such a start
// of a value cannot be checked against its sum, so whatever may be one is dropped.
func (s *Set) MaskShortened(text string) string {
	if s.Len() == 0 {
		return secret.Mask(text)
	}
	pieces := strings.Split(s.Mask(text), excerpt.Ellipsis)
	for i, piece := range pieces[:len(pieces)-1] {
		pieces[i] = piece[:s.brokenValue(piece)]
	}
	return strings.Join(pieces, excerpt.Ellipsis)
}

// brokenValue returns where a value may start that goes on past the end of text, or the text's length.
func (s *Set) brokenValue(text string) int {
	for at := s.nextHint(text, 0); at >= 0; at = s.nextHint(text, at+1) {
		alike := s.withHint(hintOf(text[at:]))
		if alike[len(alike)-1].length() > len(text)-at {
			return at
		}
	}
	// A start that is too short for a hint can only be in a long word, since Head drops a short one whole.
	word := text[strings.LastIndexFunc(text, unicode.IsSpace)+1:]
	if len(word) < excerpt.WordReach-1 || strings.HasSuffix(word, secret.Marker) {
		return len(text)
	}
	for at := len(text) - MinLength + 1; at < len(text); at++ {
		if text[at] < utf8.RuneSelf && isBoundary(text, at) && !strings.HasSuffix(text[:at], secret.Marker[:1]) {
			return at
		}
	}
	return len(text)
}

// MaskTitle masks the title that an agent gave a session. Some agents cut it
// from the first request, perhaps in the middle of a credential; then the
// session's own copy of that request, masked, takes its place.
func (s *Set) MaskTitle(title, request string) string {
	title = s.Mask(excerpt.Plain(title))
	if title == "" {
		return ""
	}
	request = s.MaskShortened(request)
	start := strings.TrimRight(excerpt.Head(title, len(title)), "."+excerpt.Ellipsis)
	agreed := 0
	for agreed < min(len(start), len(request)) && start[agreed] == request[agreed] {
		agreed++
	}
	// They part where the request is masked, and the title has one last word from there on.
	last, hidden := start[agreed:], request[agreed:]
	if last != "" && !strings.Contains(last, " ") && (strings.HasPrefix(hidden, secret.Marker) || hidden == excerpt.Ellipsis) {
		return request
	}
	return title
}
