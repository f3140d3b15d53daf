package rank

import (
	"math"
	"slices"

	"ctx/engine/record"
)

// finalScore is the score that puts an exact match above all others.
func (s *search) finalScore(h *Hit) float64 {
	if h.Parts.Exact {
		return h.Score + s.exactBonus
	}
	return h.Score
}

func (s *search) withFinalScore(h Hit) Hit {
	h.Score = s.finalScore(&h)
	return h
}

func (s *search) sorted(events []*candidate) []*candidate {
	slices.SortFunc(events, func(a, b *candidate) int { return s.compare(a.Doc, b.Doc, s.finalScore(&a.Hit), s.finalScore(&b.Hit)) })
	return events
}

// eachEvent makes a hit of each event, with a call and its result as one.
func (s *search) eachEvent(events []*candidate) (hits []Hit) {
	taken := map[uint64]bool{}
	for _, c := range s.sorted(events) {
		if c.class.Kind() != record.KindEvent {
			continue
		}
		if pair := s.pairKey(c); !taken[pair] {
			taken[pair], hits = true, append(hits, s.withFinalScore(c.Hit))
		}
	}
	return s.sortAndDampNotes(hits)
}

// eachSession makes a hit of each session's best event, scored by all its matches.
func (s *search) eachSession(events []*candidate) []Hit {
	var groups [][]*candidate
	index := map[uint64]int{}
	for _, c := range s.sorted(events) {
		at, seen := index[c.Session]
		if !seen {
			at, index[c.Session], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], c)
	}
	hits := make([]Hit, len(groups))
	for i, group := range groups {
		hits[i] = s.sessionHit(group)
	}
	return s.sortAndDampNotes(hits)
}

func (s *search) sessionHit(group []*candidate) Hit {
	best := group[0]
	hit, share := best.Hit, sessionShare
	hit.Others = slices.Grow(hit.Others, len(group)-1)
	texts := []uint64{s.g.TextKey(best.Doc)}
	elsewhere := make([]float64, len(s.Query.words))
	for _, c := range group[1:] {
		hit.Others = append(hit.Others, c.Hit)
		if text := s.g.TextKey(c.Doc); !slices.Contains(texts, text) && share > 0.001 {
			texts = append(texts, text)
			hit.Parts.Session, share = hit.Parts.Session+share*min(c.Score, best.Score), share/2
		}
		for i, weight := range c.words {
			elsewhere[i] = max(elsewhere[i], weight*c.Parts.Kind)
		}
	}
	var missing, total float64
	for i, w := range s.Query.words {
		total += w.weight
		if len(best.words) > 0 && best.words[i] == 0 {
			missing += elsewhere[i]
		}
	}
	if total > 0 {
		hit.Parts.Session += sessionWords * best.Score * missing / total
	}
	if best.class.IsChunk() { // each chunk of a note is ranked alone
		hit.Parts.Session = 0
	}
	if hit.Parts.Exact { // the session that quotes a string most often is not where it came from
		hit.Parts.Session *= exactSessionShare
	}
	hit.Parts.Length = s.lengthFactor(best)
	hit.Score = (hit.Score + hit.Parts.Session) * hit.Parts.Length
	hit.More = len(hit.Others)
	return s.withFinalScore(hit)
}

// lengthFactor does for sessions what BM25 does for texts: among a thousand events, some
// match any query by chance. An exact match is no chance.
func (s *search) lengthFactor(best *candidate) float64 {
	if best.class.IsChunk() || best.Parts.Exact {
		return 1
	}
	return 1 / (1 + lengthPenalty*math.Log1p(float64(s.sessionOf(best).events)/shortSession))
}

// sortAndDampNotes sorts hits, and keeps a large folder of notes from drowning history.
func (s *search) sortAndDampNotes(hits []Hit) []Hit {
	byScore := func(a, b Hit) int { return s.compare(a.Doc, b.Doc, a.Score, b.Score) }
	slices.SortFunc(hits, byScore)
	isNote := func(h Hit) bool { return s.candidates[h.Doc].class.IsChunk() }
	if !slices.ContainsFunc(hits, func(h Hit) bool { return !isNote(h) }) {
		return hits
	}
	factor := 1.0
	for i, h := range hits {
		if isNote(h) {
			hits[i].Score, factor = h.Score*factor, factor*noteDecay
		}
	}
	slices.SortStableFunc(hits, byScore)
	return hits
}
