package segment

import (
	"math"
	"slices"

	"ctx/segment/analysis"
	"ctx/segment/storage/blob"
)

// vocabulary remembers the analysis of each word, so that it is done only once.
//
//	form   a word as it was written     parseHeaders
//	word   each of its folded tokens    parseheaders, parse, headers
//	term   the stem of each of those    parsehead, pars, header
type vocabulary struct {
	forms, words, terms interner

	formInfo []form
	tokens   []token // of all forms
	wordInfo []word

	splitter analysis.Splitter
	stem     []byte
}

type form struct {
	term        uint32 // of its first token
	first, size uint32 // its part of tokens
	count       uint32 // in the inverter's round
}

type token struct{ word, term uint32 }

const noWord = math.MaxUint32

func (t token) hasTermOf(other token) bool { return t.term == other.term }

type word struct {
	term, count uint32
	spelling    spelling
}

func (v *vocabulary) size() int {
	return v.forms.size() + v.words.size() + v.terms.size() + 16*len(v.formInfo) + 8*len(v.tokens) + 16*len(v.wordInfo)
}

func (v *vocabulary) reset() {
	v.forms.reset()
	v.words.reset()
	v.terms.reset()
	v.formInfo, v.tokens, v.wordInfo = v.formInfo[:0], v.tokens[:0], v.wordInfo[:0]
}

// appendForms appends the number of each word's form. text needs keyPadding bytes of spare capacity.
func (v *vocabulary) appendForms(forms []uint32, text []byte, words []analysis.Span) []uint32 {
	first := len(forms)
	forms = slices.Grow(forms, len(words))[:first+len(words)]
	ids := forms[first:]
	v.forms.guess(ids, text, words)
	for i, id := range ids {
		if id == unguessed {
			written, isNew := text[words[i].Start:words[i].End], false
			ids[i], isNew = v.forms.intern(written)
			if isNew {
				v.analyse(written)
			}
		}
	}
	return forms
}

// analyse records the tokens of a new form, one for each distinct term.
func (v *vocabulary) analyse(written []byte) {
	first := len(v.tokens)
	for _, t := range v.splitter.Split(written) {
		token := v.tokenOf(t.Text, written[t.Start:t.End])
		if !slices.ContainsFunc(v.tokens[first:], token.hasTermOf) {
			v.tokens = append(v.tokens, token)
		}
	}
	v.formInfo = append(v.formInfo, form{term: v.tokens[first].term, first: uint32(first), size: uint32(len(v.tokens) - first)})
}

func (v *vocabulary) tokenOf(folded, written []byte) token {
	// Most new tokens are numbers and hashes, which are neither stemmed nor suggested.
	if slices.ContainsFunc(folded, func(c byte) bool { return c-'0' <= 9 }) {
		term, _ := v.terms.intern(folded)
		return token{noWord, term}
	}
	id, isNew := v.words.intern(folded)
	if isNew {
		v.stem = analysis.AppendStem(v.stem[:0], folded)
		term, _ := v.terms.intern(v.stem)
		v.wordInfo = append(v.wordInfo, word{term: term, spelling: spellingOf(written)})
	} else if info := &v.wordInfo[id]; info.spelling != (spelling{}) {
		info.spelling = info.spelling.plainer(spellingOf(written))
	}
	return token{id, v.wordInfo[id].term}
}

func (v *vocabulary) writeWords(out *blob.Writer) {
	dictionary := newDictionaryWriter(out, "words")
	var value []byte
	for _, id := range v.words.sorted(isListed) {
		if w := v.wordInfo[id]; w.count > 0 {
			value = w.spelling.append(value[:0])
			dictionary.add(v.words.key(id), int(w.count), value)
		}
	}
	dictionary.finish()
}
