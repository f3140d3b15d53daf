// Package rank orders history by relevance, in two stages.
//
// The first stage gathers candidates: the exact top of BM25 and of the vectors,
// widened until it holds enough sessions. The second scores each candidate from
// the index alone, without reading any text:
//
//	keyword = (BM25 + phrases + nearness + lead) × kind
//	own     = keyword and meaning, each scaled to its own top, then weighted; × turn
//	event   = (own + shares of its neighbour's and its session's best) × repeat × recency × favour
//	session = (its best event + diminishing shares of its other events) × length
//
// An exact match of a quoted phrase, an identifier or a long string comes
// before all that is not exact. Last, fit.go judges whether the best hits are good ones.
package rank

import (
	"cmp"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/archive/schema"
	"ctx/segment"
	"ctx/vector"
)

// Request is one search.
type Request struct {
	Query   *Query
	Meaning *Meaning // nil for keywords alone
	Filter  segment.Filter
	Period  history.Period // for Latest and Newest: one outside which Filter passes nothing
	Limit   int
	Events  bool // a hit for each event, not for each session
	// Favoured passes the events of each time or project that the question names.
	Favoured []segment.Filter
	// Definition is a name whose declarations come first, if any.
	Definition string
}

// Meaning is the vector side of a search.
type Meaning struct {
	Files   []*vector.File
	Covered *roaring.Bitmap  // the records that have vectors
	Vector  func() []float32 // of the query; it may wait for the encoder
	Weight  float64          // 1 ranks by vectors alone
	Exact   bool             // scan every vector, not the prefilter
}

// Hit is an event, and the session that it stands for.
type Hit struct {
	Doc     uint32
	Session uint64
	Score   float64
	Parts   Parts
	// Complete says that it has every word of the query.
	Complete bool
	// Fits says that it is likely to be what the query asks for, not merely the nearest thing.
	Fits bool
	// Window is the part of its text that is nearest in meaning.
	Window Window
	// Others are the session's other matches among the candidates, best first.
	Others []Hit
	More   int // how many other matches it has, at least
}

// Own is how well the event itself matches, apart from what its neighbours and its session add.
func (h Hit) Own() float64 { return h.Parts.Keyword + h.Parts.Meaning }

// Window is a range of bytes in an event's masked text. End is 0 if there is none.
type Window struct{ Start, End uint32 }

// Parts explain a score.
type Parts struct {
	Exact     bool    `json:"exact"`
	BM25      float64 `json:"bm25"`
	Phrases   float64 `json:"phrases"`
	Nearness  float64 `json:"nearness"`
	Lead      float64 `json:"lead"`
	Kind      float64 `json:"kind"`    // a factor
	Keyword   float64 `json:"keyword"` // the above together, scaled
	Cosine    float64 `json:"cosine"`
	Meaning   float64 `json:"meaning"` // the cosine scaled, or an estimate for text without a vector
	Neighbour float64 `json:"neighbour"`
	Context   float64 `json:"context"` // from the best event of its session
	Turn      float64 `json:"turn"`    // a factor, for a request that was never answered or a remark between tool calls
	Repeat    float64 `json:"repeat"`  // a factor
	Recency   float64 `json:"recency"` // a factor
	Session   float64 `json:"session"` // added for the session's other matches
	Favour    float64 `json:"favour"`  // a factor, for the time and project that the question names
	Length    float64 `json:"length"`  // a factor, for a long session
	Fit       float64 `json:"fit"`     // of the first hits: at 1 or more, it fits the query
}

// Work is what a search cost.
type Work struct {
	Rounds        int `json:"rounds"`
	DocsScored    int `json:"docs_scored"`
	BlocksSkipped int `json:"blocks_skipped"`
	Candidates    int `json:"candidates"`
	CopiesFolded  int `json:"copies_folded"`
}

// candidate is an event on its way to being a Hit.
type candidate struct {
	Hit
	class      schema.Class
	neighbours []*candidate // the messages beside it that pass it a share of their score
	length     int          // in words
	keyword    float64      // before scaling
	words      []float64    // for each word of the query, the weight that the event has of it
	unanswered bool         // its session only asked
	embedded   bool         // Parts.Cosine is known
}

type search struct {
	Request
	g          *archive.Generation
	candidates map[uint32]*candidate
	sessions   map[uint64]sessionFacts
	exactBonus float64
	work       Work
	stats      segment.Stats
}

// Search returns the best hits, and whether there are more. It runs inside a blob.Guard.
func Search(g *archive.Generation, req Request) (hits []Hit, more bool, work Work) {
	s := &search{Request: req, g: g, candidates: map[uint32]*candidate{}, sessions: map[uint64]sessionFacts{}}
	s.gather()
	s.gatherFavoured()
	s.scoreKeywords(slices.Collect(maps.Keys(s.candidates)))
	s.addNeighbours()
	s.liftDefinitions()
	events := s.foldCopies()
	s.work.CopiesFolded = len(s.candidates) - len(events)
	s.fuse(events)
	s.weighTurns(events)
	s.addContext(events)
	s.weighRepeatsAndAge(events)
	if req.Events {
		hits = s.eachEvent(events)
	} else {
		hits = s.eachSession(events)
	}
	s.judge(hits, events)
	s.work.DocsScored, s.work.BlocksSkipped, s.work.Candidates = s.stats.Scored, s.stats.BlocksSkipped, len(s.candidates)
	return hits[:min(len(hits), req.Limit)], len(hits) > req.Limit, s.work
}

// compare puts the higher score first. It never depends on record numbers, which
// differ with the order of import.
func (s *search) compare(a, b uint32, scoreA, scoreB float64) int {
	if scoreA != scoreB {
		return cmp.Compare(scoreB, scoreA)
	}
	return s.g.CompareAge(a, b)
}
