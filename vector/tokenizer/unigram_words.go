package tokenizer

import (
	"math"
	"slices"
	"unicode/utf8"
)

const (
	// wordStart stands for the space before a word.
	wordStart = "▁"
	// maxRun is the most bytes that are cut into pieces at once. It bounds the
	// memory for a text without spaces, and holds more tokens than a model reads.
	maxRun = 16 << 10
	// maxWordPieces is the most pieces that are yielded as one word. A longer run,
	// such as a paragraph of Chinese, comes piece by piece, so that it can be cut.
	maxWordPieces = 32
)

// words yields each run of text between spaces.
func (u *unigram) words(text string, yield func(Word) bool) {
	r := run{unigram: u, yield: yield}
	afterSpace := true
	for at := 0; at < len(text) && !r.stopped; {
		normal, size := u.normaliser.next(text[at:])
		for _, c := range normal {
			if c == ' ' || string(c) == wordStart {
				r.flush()
				afterSpace = true
				continue
			}
			if afterSpace {
				r.add('▁', span{at, at})
				afterSpace = false
			}
			r.add(c, span{at, at + size})
		}
		if len(r.text) >= maxRun {
			r.flush()
		}
		at += size
	}
	r.flush()
}

type span struct{ start, end int }

// run gathers normalised characters up to the next space.
type run struct {
	*unigram
	yield   func(Word) bool
	stopped bool

	text    []byte
	sources []span // for each byte of text, what it was made from
	best    []cut  // for each length of text, the best way to cut that much
	ids     []uint32
	ends    []int // of each of ids, in text
}

// cut is the last piece of a way to cut a text, with the score of all its pieces.
type cut struct {
	start int
	id    uint32
	score float64
}

func (r *run) add(c rune, from span) {
	r.text = utf8.AppendRune(r.text, c)
	for len(r.sources) < len(r.text) {
		r.sources = append(r.sources, from)
	}
}

// flush yields the run, and starts the next.
func (r *run) flush() {
	if len(r.text) == 0 {
		return
	}
	r.findBestCuts()
	r.collectPieces()
	if len(r.ids) <= maxWordPieces {
		r.emit(0, len(r.text), r.ids)
	} else {
		start := 0
		for i, end := range r.ends {
			r.emit(start, end, r.ids[i:i+1])
			start = end
		}
	}
	r.text, r.sources = r.text[:0], r.sources[:0]
}

func (r *run) emit(start, end int, ids []uint32) {
	r.stopped = r.stopped || !r.yield(Word{r.sources[start].start, r.sources[end-1].end, ids})
}

// findBestCuts is Viterbi's algorithm. For "▁rebase" it reaches the end with
// "base" after the best cut of "▁re", with "e" after that of "▁rebas", and so
// on, and keeps the highest sum. Of equal sums, the longer last piece wins.
func (r *run) findBestCuts() {
	r.best = append(r.best[:0], cut{})
	for range r.text {
		r.best = append(r.best, cut{score: math.Inf(-1)})
	}
	offer := func(start, size int, id uint32, score float64) {
		score += r.best[start].score
		if score > r.best[start+size].score {
			r.best[start+size] = cut{start, id, score}
		}
	}
	for start := 0; start < len(r.text); {
		_, character := utf8.DecodeRune(r.text[start:])
		known := false
		r.pieces.prefixes(r.text[start:], func(size int, id uint32, score float64) {
			offer(start, size, id, score)
			known = known || size == character
		})
		if !known {
			offer(start, character, r.unknown, r.unknownScore)
		}
		start += character
	}
}

// collectPieces follows the best cuts back from the end. Unknown characters in a row make one token.
func (r *run) collectPieces() {
	r.ids, r.ends = r.ids[:0], r.ends[:0]
	for end := len(r.text); end > 0; end = r.best[end].start {
		id := r.best[end].id
		if id == r.unknown && len(r.ids) > 0 && r.ids[len(r.ids)-1] == r.unknown {
			continue
		}
		r.ids, r.ends = append(r.ids, id), append(r.ends, end)
	}
	slices.Reverse(r.ids)
	slices.Reverse(r.ends)
}
