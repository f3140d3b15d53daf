package rank

import (
	"maps"
	"slices"

	"ctx/engine/record"
	"ctx/segment"
	"ctx/segment/storage/blob"
	"ctx/vector"
)

const (
	// depth is how many candidates each source of them gives, at least.
	depth = 100
	// answerRounds is how many rounds may go to looking past sessions that only asked.
	answerRounds = 4
)

func (s *search) byKeyword() bool { return s.Meaning == nil || s.Meaning.Weight < 1 }

func (s *search) byMeaning() bool { return s.Meaning != nil && s.Meaning.Weight > 0 }

func (s *search) add(doc uint32) *candidate {
	c := s.candidates[doc]
	if c == nil {
		c = &candidate{Hit: Hit{Doc: doc, Session: s.g.SessionKey(doc)}, class: s.g.Class(doc)}
		c.unanswered = s.onlyAsks(c)
		s.candidates[doc] = c
	}
	return c
}

// gather is the first stage. While a few sessions fill all the places, it looks
// again without them.
func (s *search) gather() {
	f, k := s.Filter, max(depth, 3*s.Limit)
	for {
		s.work.Rounds++
		if exhausted := s.gatherRound(f, k); exhausted || s.distinct() > s.Limit {
			return
		}
		if s.Events {
			k *= 4
			continue
		}
		seen := map[uint64]bool{}
		for _, c := range s.candidates {
			seen[c.Session] = true
		}
		f.Deny = s.g.EventsOf(slices.Collect(maps.Keys(seen))...)
		f.Deny.Or(s.Filter.Deny)
		f.Deny.AddMany(slices.Collect(maps.Keys(s.candidates)))
	}
}

// distinct counts what would each be a hit: sessions or events, less copies.
func (s *search) distinct() int {
	hits := map[uint64]bool{}
	for _, c := range s.foldCopies() {
		switch {
		case s.Events:
			hits[s.pairKey(c)] = true
		case !c.unanswered || s.work.Rounds >= answerRounds:
			hits[c.Session] = true
		}
	}
	return len(hits)
}

// pairKey is the same for a tool call and its result, which are one thing.
func (s *search) pairKey(c *candidate) uint64 {
	if c.class.Type() == record.ToolOutput {
		if call, ok := s.g.Partner(c.Doc); ok {
			return uint64(call)
		}
	}
	return uint64(c.Doc)
}

// gatherRound adds the k best by keyword and the k nearest in meaning. It reports that there are no more of either.
func (s *search) gatherRound(f segment.Filter, k int) (exhausted bool) {
	var nearest []vector.Hit
	exhausted = true
	var jobs []func()
	if s.byMeaning() {
		jobs = append(jobs, func() {
			m := s.Meaning
			nearest = vector.Search(m.Files, m.Vector(), k, vector.Options{Accept: f.Passes, Exact: m.Exact, Ties: s.g.CompareAge})
		})
	}
	if s.byKeyword() {
		jobs = append(jobs, func() { exhausted = s.gatherByKeyword(f, k) })
	}
	blob.Together(jobs...)
	for _, h := range nearest {
		s.add(h.Doc).setCosine(h)
	}
	return exhausted && len(nearest) < k
}

func (s *search) gatherByKeyword(f segment.Filter, k int) (exhausted bool) {
	hits := s.Query.Top(k, f, &s.stats)
	said := 0
	for _, h := range hits {
		if s.add(h.Doc).class.IsProse() {
			said++
		}
	}
	// Tool traffic is most of the text. What was said outranks it later, so it must get that far.
	if len(hits) == k && said < k/2 {
		for _, h := range s.Query.Top(k/2, f.Within(s.g.Prose()), &s.stats) {
			s.add(h.Doc)
		}
	}
	return len(hits) < k
}

func (c *candidate) setCosine(h vector.Hit) {
	c.embedded, c.Parts.Cosine = true, float64(h.Score)
	c.Window.Start, c.Window.End = h.Start, h.End
}
