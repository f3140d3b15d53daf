package analysis

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxQueryWords is how many words of a query count.
const MaxQueryWords = 1024

// Query is what to look for. A document matches if it has any of the terms.
type Query struct {
	Terms     []Term // distinct, in the order typed
	Phrases   []Phrase
	Truncated bool // words past MaxQueryWords were left out
	Language  Language

	words []string // the term of each word, stop words too
}

// Term is one term of a query.
type Term struct {
	Text     string // as it is indexed
	Word     string // as it was typed
	Position int    // of its word in the query, counting stop words
	// Part is set for a term that comes from a word without standing for all of
	// it, such as the "retry" of retryCount. It shares the word's Position.
	Part bool
}

// Phrase is a run of terms at consecutive positions. It may hold stop words.
type Phrase struct {
	Words []string
	Kind  PhraseKind
}

// PhraseKind says where a phrase came from, and so what a match is worth.
type PhraseKind uint8

// The kinds of phrase.
const (
	Quoted PhraseKind = iota // a match ranks above all documents without one
	Joined                   // typed without spaces, as a path is; a match earns a bonus
	Whole                    // the entire query; a match is only reported
)

// Parse reads a query. Nothing is a syntax error: a quote without a partner is
// punctuation, like all other symbols.
func Parse(text string) Query {
	p := parser{Query: Query{Language: languageOf(text)}}
	pieces := strings.Split(strings.Map(straightenQuote, text), `"`)
	for i, piece := range pieces {
		first := len(p.words)
		p.read([]byte(piece))
		if i%2 == 1 && i < len(pieces)-1 && len(p.words) > first {
			p.quote(first)
		}
	}
	if len(p.Terms) == 0 {
		p.Terms = p.stopped
	}
	return p.Query
}

// ParseQuoted is Parse for text that is all one quoted phrase, whatever quotes it has itself.
func ParseQuoted(text string) Query {
	return Parse(`"` + strings.ReplaceAll(strings.Map(straightenQuote, text), `"`, " ") + `"`)
}

func straightenQuote(r rune) rune {
	if r == '“' || r == '”' || r == '„' {
		return '"'
	}
	return r
}

// WithWholePhrase returns q with all its words as one more phrase, the last, if
// it has several words and no quotes.
func (q Query) WithWholePhrase() Query {
	if len(q.words) > 1 && !slices.ContainsFunc(q.Phrases, func(p Phrase) bool { return p.Kind == Quoted }) {
		q.Phrases = append(slices.Clip(q.Phrases), Phrase{q.words, Whole})
	}
	return q
}

// WithCorrection returns q with word as the meaning of the word at position.
// The terms of q keep their indexes, and phrases take the new spelling.
func (q Query) WithCorrection(position int, word string) Query {
	fix := Parse(word)
	if len(fix.words) == 0 || position < 0 || position >= len(q.words) {
		return q
	}
	q.Terms = slices.Clone(q.Terms)
	for _, t := range fix.Terms {
		t.Position = position
		q.Terms = appendTerm(q.Terms, t)
	}
	wrong := q.words[position]
	respell := func(words []string) []string {
		words = slices.Clone(words)
		for i := range words {
			if words[i] == wrong {
				words[i] = fix.words[0]
			}
		}
		return words
	}
	q.words, q.Phrases = respell(q.words), slices.Clone(q.Phrases)
	for i := range q.Phrases {
		q.Phrases[i].Words = respell(q.Phrases[i].Words)
	}
	return q
}

type parser struct {
	Query
	stopped  []Term // used if nothing else is left
	splitter Splitter
}

// read adds the words of text, and a phrase for each run without a space.
func (p *parser) read(text []byte) {
	run, previousEnd, paired := len(p.words), 0, false
	for start, end, next := NextWord(text, 0); start < len(text); start, end, next = NextWord(text, next) {
		if len(p.words) == MaxQueryWords {
			p.Truncated = true
			break
		}
		if bytes.ContainsFunc(text[previousEnd:start], breaksRun) {
			p.addPhrase(run, Joined)
			run = len(p.words)
		}
		paired, previousEnd = p.addWord(text[start:end], paired), next
	}
	p.addPhrase(run, Joined)
}

func breaksRun(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("'’,;，、。", r) }

// addWord adds the terms of a word. It reports whether the word was a pair of
// unspaced characters; a character that is in a pair is not sought alone.
func (p *parser) addWord(word []byte, afterPair bool) (pair bool) {
	tokens, position := p.splitter.Split(word), len(p.words)
	p.words = append(p.words, Stem(tokens[0].Text))
	if r, _ := utf8.DecodeRune(word); isUnspaced(r) {
		pair = len(tokens) > 1
		if !pair && afterPair {
			return false
		}
		tokens = tokens[len(tokens)-1:]
	} else if len(word) > shortHash && len(word) <= 12 && len(bytes.Trim(word, "0123456789")) == 0 {
		// One abbreviated hash in fifty has no letter in it.
		tokens = append(tokens, Token{word[:shortHash], 0, shortHash})
	}
	for i, t := range tokens {
		term := Term{Stem(t.Text), string(word[t.Start:t.End]), position, i > 0}
		if isStopWord(string(t.Text), term.Word, p.Language) {
			p.stopped = appendTerm(p.stopped, term)
		} else {
			p.Terms = appendTerm(p.Terms, term)
		}
	}
	return pair
}

// quote makes a phrase of the words from first on.
func (p *parser) quote(first int) {
	// The quoted phrase says all that the runs inside it do.
	p.Phrases = slices.DeleteFunc(p.Phrases, func(run Phrase) bool {
		return run.Kind == Joined && slices.Equal(run.Words, p.words[first:])
	})
	p.addPhrase(first, Quoted)
	if slices.ContainsFunc(p.Terms, func(t Term) bool { return slices.Contains(p.words[first:], t.Text) || t.Position >= first }) {
		return
	}
	for _, t := range p.stopped {
		if slices.Contains(p.words[first:], t.Text) {
			p.Terms = appendTerm(p.Terms, t)
		}
	}
}

func (p *parser) addPhrase(first int, kind PhraseKind) {
	words := slices.Clip(p.words[first:])
	known := slices.ContainsFunc(p.Phrases, func(old Phrase) bool { return old.Kind == kind && slices.Equal(old.Words, words) })
	if !known && (len(words) > 1 || kind == Quoted) {
		p.Phrases = append(p.Phrases, Phrase{words, kind})
	}
}

func appendTerm(terms []Term, t Term) []Term {
	i := slices.IndexFunc(terms, func(old Term) bool { return old.Text == t.Text })
	if i < 0 {
		return append(terms, t)
	}
	if terms[i].Part && !t.Part {
		terms[i] = t
	}
	return terms
}
