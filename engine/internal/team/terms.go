package team

import (
	"strings"

	"ctx/segment/analysis"
)

// analyzer spells out a text's terms for the cluster. It is for one goroutine.
type analyzer struct {
	splitter analysis.Splitter
	seen     map[string]wordTerms // stemming is most of the work, and most words repeat
}

// wordTerms are each followed by a space.
type wordTerms struct{ whole, parts string }

// of returns the term of each word in order, so that phrases match, and after them the terms of the words' parts.
func (a *analyzer) of(text string) string {
	var wholes, parts strings.Builder
	bytes := []byte(text)
	for start, end, next := analysis.NextWord(bytes, 0); start < len(bytes); start, end, next = analysis.NextWord(bytes, next) {
		terms := a.ofWord(bytes[start:end])
		wholes.WriteString(terms.whole)
		parts.WriteString(terms.parts)
	}
	return wholes.String() + parts.String()
}

func (a *analyzer) ofWord(word []byte) wordTerms {
	const mostSeen = 1 << 17
	terms, ok := a.seen[string(word)]
	if ok {
		return terms
	}
	for i, token := range a.splitter.Split(word) {
		term := spell(analysis.Stem(token.Text)) + " "
		if i == 0 {
			terms.whole = term
		} else {
			terms.parts += term
		}
	}
	if a.seen == nil || len(a.seen) == mostSeen {
		a.seen = map[string]wordTerms{}
	}
	a.seen[string(word)] = terms
	return terms
}

// spell returns a term as the cluster has it. Its tokenizer would split one that has a space or is too long.
func spell(term string) string {
	const longest = 200
	return strings.ReplaceAll(strings.ToValidUTF8(term[:min(len(term), longest)], ""), " ", "_")
}
