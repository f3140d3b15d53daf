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
	unit    float32   // the worth of one point of a whole-number score
	weights []float32 // each term's highest score, in points
	bonuses []uint32  // what each phrase earns, in points
	sources map[string]*source
}

// TermStats describes a term across the whole index.
type TermStats struct {
	Docs int // how many documents have it
	IDF  float32
}

// source is where a term's postings are, in each segment.
type source struct {
	docs    int
	entries []entry
	lists   []*list // opened on first use
}

// Prepare looks up the terms of q.
func (ix *Index) Prepare(q analysis.Query) *Plan {
	p := &Plan{Query: q, index: ix, scorer: newScorer(ix.totals), sources: map[string]*source{}}
	var unquoted float32 // the most that a document can score without quoted phrases
	for _, t := range q.Terms {
		docs := p.source(t.Text).docs
		stats := TermStats{docs, idf(docs, ix.totals.texts)}
		p.Terms, p.weights = append(p.Terms, stats), append(p.weights, stats.IDF*(bm25K1+1))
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

func (p *Plan) source(term string) *source {
	src := p.sources[term]
	if src == nil {
		segments := p.index.segments
		src = &source{entries: make([]entry, len(segments)), lists: make([]*list, len(segments))}
		for i, s := range segments {
			src.entries[i] = s.terms.lookup([]byte(term))
			src.docs += src.entries[i].count
		}
		p.sources[term] = src
	}
	return src
}

// list returns a term's postings in a segment, or nil if it has none.
func (p *Plan) list(term string, segment int) *list {
	src := p.source(term)
	if src.lists[segment] == nil && src.entries[segment].count > 0 {
		l := p.index.segments[segment].openList(src.entries[segment])
		src.lists[segment] = &l
	}
	return src.lists[segment]
}

// Filter limits a search. The zero Filter lets everything through.
type Filter struct {
	Allow, Deny *roaring.Bitmap // nil for no limit
	// Accept, if set, has the last word. Top asks it only about documents that
	// would otherwise be among the best so far.
	Accept func(doc uint32) bool
}

func (f *Filter) passes(doc uint32) bool {
	return (f.Allow == nil || f.Allow.Contains(doc)) && (f.Deny == nil || !f.Deny.Contains(doc))
}

// Matches returns the documents that have any term and pass f. The caller owns it.
func (p *Plan) Matches(f Filter) *roaring.Bitmap {
	docs := roaring.New()
	for i, s := range p.index.segments {
		for _, t := range p.Query.Terms {
			if l := p.list(t.Text, i); l != nil {
				docs.Or(s.readBitmap(l.docs, p.index.bases[i]))
			}
		}
	}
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
	terms, phrases := p.Query.Terms, p.Query.Phrases
	e := Evidence{Positions: make([][]uint32, len(terms)), Phrases: make([]bool, len(phrases))}
	readers, matchers := make([]reader, len(terms)), make([]*phraseMatcher, len(phrases))
	for len(docs) > 0 {
		s := p.index.segmentOf(docs[0])
		for i, t := range terms {
			readers[i] = reader{cursor: cursor{doc: noDoc}}
			if l := p.list(t.Text, s); l != nil {
				readers[i] = newReader(l)
			}
		}
		for i, phrase := range phrases {
			matchers[i] = p.newPhraseMatcher(phrase, s)
		}
		for ; len(docs) > 0 && docs[0] < p.index.bases[s+1]; docs = docs[1:] {
			doc := docs[0] - p.index.bases[s]
			length := p.index.segments[s].lengths.Bytes(int(doc), 1)[0]
			var points, bonus uint32
			for i := range readers {
				if e.Positions[i] = e.Positions[i][:0]; readers[i].seek(doc) {
					e.Positions[i] = readers[i].appendPositions(e.Positions[i])
					points += p.scorer.score(p.weights[i], uint32(len(e.Positions[i])), length)
				}
			}
			for i, m := range matchers {
				if e.Phrases[i] = m != nil && m.matches(doc); e.Phrases[i] {
					bonus += p.bonuses[i]
				}
			}
			e.Doc, e.Length = docs[0], int(decodeLength(length))
			e.Score, e.BM25 = float32(points+bonus)*p.unit, float32(points)*p.unit
			visit(e)
		}
	}
}
