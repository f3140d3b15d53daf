package segment

import (
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/segment/analysis"
)

const (
	// joinedShare is the part of its words' idf that a joined phrase earns.
	joinedShare = 0.5
	// scoreBits is the size of the highest score, which a float32 holds exactly.
	scoreBits = 23
)

// Plan is a query bound to an index.
type Plan struct {
	Query analysis.Query
	Terms []TermStats // of each of Query.Terms

	index   *Index
	scorer  *scorer
	unit    float32    // scores are whole numbers of points; this is the BM25 score of one point
	weights []float32  // each term's highest score, in points
	bonuses []uint32   // what each phrase earns, in points
	sources []source   // of each term, then of the words that only phrases have
	phrases [][]int    // the sources of each phrase's words
	buffers []*buffers // of each worker, kept from one Top for the next
}

// TermStats describes a term across the whole index.
type TermStats struct {
	Docs int // how many documents have it, less the dead ones
	IDF  float32
}

// source is where a term's postings are, in each segment.
type source struct {
	term     string
	docs     int
	segments []*Segment
	entries  []entry
	lists    []list // opened on first use
}

// Prepare looks up the terms of q.
func (ix *Index) Prepare(q analysis.Query) *Plan {
	n := len(q.Terms)
	p := &Plan{
		Query: q, Terms: make([]TermStats, n), index: ix, scorer: ix.live().scorer,
		weights: make([]float32, n), sources: make([]source, n), buffers: []*buffers{{}},
	}
	var unquoted float32 // the most that a document can score without quoted phrases
	for i, t := range q.Terms {
		p.sources[i] = ix.lookupLive(t.Text)
		docs := max(p.sources[i].docs, ix.collection.Docs[t.Text])
		stats := TermStats{docs, idf(docs, ix.live().totals.texts)}
		p.Terms[i], p.weights[i] = stats, stats.IDF*(bm25K1+1)
		if docs > 0 {
			unquoted += stats.IDF * (bm25K1 + 1)
		}
	}
	bonuses, quoted := make([]float32, len(q.Phrases)), 0
	for i, phrase := range q.Phrases {
		for j, t := range q.Terms {
			if phrase.Kind == analysis.Joined && slices.Contains(phrase.Words, t.Text) {
				bonuses[i] += joinedShare * p.Terms[j].IDF
			}
		}
		unquoted += bonuses[i]
		p.phrases = append(p.phrases, make([]int, len(phrase.Words)))
		for j, term := range phrase.Words {
			p.phrases[i][j] = p.sourceOf(term)
		}
	}
	for i, phrase := range q.Phrases {
		if phrase.Kind == analysis.Quoted {
			bonuses[i], quoted = unquoted, quoted+1
		}
	}
	_, exponent := math.Frexp(float64(unquoted) * float64(1+quoted))
	p.unit = float32(math.Ldexp(1, exponent-scoreBits))
	for i := range p.weights {
		p.weights[i] /= p.unit
	}
	for _, bonus := range bonuses {
		p.bonuses = append(p.bonuses, uint32(bonus/p.unit))
	}
	return p
}

// sourceOf returns the number of a word's source, which it adds if need be.
func (p *Plan) sourceOf(term string) int {
	for i := range p.sources {
		if p.sources[i].term == term {
			return i
		}
	}
	p.sources = append(p.sources, p.index.lookup(term))
	return len(p.sources) - 1
}

func (ix *Index) lookup(term string) source {
	src, key := source{term: term, segments: ix.segments, entries: make([]entry, len(ix.segments))}, []byte(term)
	for i, s := range src.segments {
		src.entries[i] = s.terms.lookup(key)
		src.docs += src.entries[i].count
	}
	if src.docs > 0 {
		src.lists = make([]list, len(src.entries))
	}
	return src
}

// list returns the postings in a segment that has some.
func (src *source) list(segment int) *list {
	if src.lists[segment].count == 0 {
		src.lists[segment] = src.segments[segment].openList(src.entries[segment])
	}
	return &src.lists[segment]
}

// Filter limits a search. The zero Filter lets everything through.
type Filter struct {
	Allow, Deny *roaring.Bitmap // nil for no limit
	// Accept, if set, is a further test. Top asks it, from any goroutine, only
	// about documents that may be among the best so far.
	Accept func(doc uint32) bool
}

// Passes reports whether f lets doc through.
func (f Filter) Passes(doc uint32) bool {
	return (f.Allow == nil || f.Allow.Contains(doc)) && f.accepts(doc)
}

// accepts is Passes for a document that is known to be allowed.
func (f *Filter) accepts(doc uint32) bool {
	return (f.Deny == nil || !f.Deny.Contains(doc)) && (f.Accept == nil || f.Accept(doc))
}

// Within returns f narrowed to docs, which the caller must not use again.
func (f Filter) Within(docs *roaring.Bitmap) Filter {
	if f.Allow != nil {
		docs.And(f.Allow)
	}
	f.Allow = docs
	return f
}

// Matches returns the documents that have any term and pass f. The caller owns it.
func (p *Plan) Matches(f Filter) *roaring.Bitmap {
	all := p.index.newUnion()
	for i := range p.index.segments {
		for term := range p.Terms {
			if src := &p.sources[term]; src.entries[i].count > 0 {
				all.add(i, src.list(i).docs)
			}
		}
	}
	docs := all.result()
	if f.Allow != nil {
		docs.And(f.Allow)
	}
	if f.Deny != nil {
		docs.AndNot(f.Deny)
	}
	if f.Accept == nil {
		return docs
	}
	return roaring.BitmapOf(slices.DeleteFunc(docs.ToArray(), func(doc uint32) bool { return !f.Accept(doc) })...)
}

// Evidence is how one document matches. Its slices last until the visit ends.
type Evidence struct {
	Doc    uint32
	Score  float32 // as Top gives it: BM25 and the bonuses for phrases
	BM25   float32
	Length int // in words, rounded up by as much as an eighth above 64
	// Positions has those of each of Query.Terms, ascending; their number is the
	// term's frequency. The parts of an identifier share its position.
	Positions [][]uint32
	Phrases   []bool // whether each of Query.Phrases matches
}

// Inspect calls visit for each of docs, which ascend and need not match.
func (p *Plan) Inspect(docs []uint32, visit func(Evidence)) {
	e := Evidence{Positions: make([][]uint32, len(p.Terms)), Phrases: make([]bool, len(p.phrases))}
	readers := p.newReaders()
	matchers := p.newMatchers(readers, p.buffers[0])
	for len(docs) > 0 {
		s := p.index.segmentOf(docs[0])
		for i := range readers {
			readers[i].enter(s)
		}
		for ; len(docs) > 0 && docs[0] < p.index.bases[s+1]; docs = docs[1:] {
			doc := docs[0] - p.index.bases[s]
			length := p.index.segments[s].lengths.Bytes(int(doc), 1)[0]
			var points, bonus uint32
			for i := range p.Terms {
				e.Positions[i] = readers[i].positionsIn(doc)
				if len(e.Positions[i]) > 0 {
					points += p.scorer.score(p.weights[i], uint32(len(e.Positions[i])), length)
				}
			}
			for i := range matchers {
				e.Phrases[i] = matchers[i].hasWords(doc) && matchers[i].matches(doc)
				if e.Phrases[i] {
					bonus += p.bonuses[i]
				}
			}
			e.Doc, e.Length = docs[0], int(decodeLength(length))
			e.Score, e.BM25 = float32(points+bonus)*p.unit, float32(points)*p.unit
			visit(e)
		}
	}
}
