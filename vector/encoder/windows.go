package encoder

import (
	"strings"
	"unicode/utf8"

	"ctx/segment/storage/blob"
)

// Span is a range of bytes in a text.
type Span struct{ Start, End int }

type word struct {
	Span
	tokens int
}

// Windows cuts text into consecutive passages that each fit the model and
// together hold all of its words. It prefers to cut between paragraphs, then
// lines, then sentences. A text without words has no windows.
func (m *Model) Windows(text string) []Span {
	var spans []Span
	var pending []word
	room, tokens := m.maxTokens-len(m.passagePrefix)-1, 0
	emit := func(n int) {
		spans = append(spans, Span{pending[0].Start, pending[n-1].End})
		for _, w := range pending[:n] {
			tokens -= w.tokens
		}
		pending = append(pending[:0], pending[n:]...)
	}
	err := blob.Guard(func() error {
		for w := range m.tokenizer.Words(text) {
			pending, tokens = append(pending, word{Span{w.Start, w.End}, len(w.IDs)}), tokens+len(w.IDs)
			if tokens > 2*room {
				emit(bestCut(text, pending, room))
			}
		}
		return nil
	})
	if err != nil {
		return []Span{{0, len(text)}} // Passages reports the damage
	}
	for tokens > room {
		emit(bestCut(text, pending, min(room, tokens*3/4))) // so that the last window is not too short to have a meaning
	}
	if len(pending) > 0 {
		emit(len(pending))
	}
	return spans
}

// bestCut returns how many words to take: those up to the strongest break in
// the second half of room, and at least one.
func bestCut(text string, words []word, room int) int {
	best, strongest, tokens := 1, 0, 0
	for i := 1; i < len(words); i++ {
		tokens += words[i-1].tokens
		if tokens > room {
			break
		}
		strength := 0
		if tokens >= room/2 {
			strength = breakStrength(text, words[i-1], words[i])
		}
		if strength >= strongest {
			best, strongest = i, strength
		}
	}
	return best
}

// breakStrength ranks the gap between two words, from 4 for a paragraph's end to 0 for no space.
func breakStrength(text string, before, after word) int {
	gap := text[before.End:max(before.End, after.Start)]
	last, _ := utf8.DecodeLastRuneInString(text[:before.End])
	switch {
	case strings.Contains(gap, "\n"):
		return 2 + min(2, strings.Count(gap, "\n"))
	case gap != "" && strings.ContainsRune(".!?", last), strings.ContainsRune("。！？", last):
		return 2
	case gap != "":
		return 1
	}
	return 0
}
