package segment

import "slices"

// Hit is a document and its score.
type Hit struct {
	Doc   uint32
	Score float32
}

// Stats adds up the work of searches.
type Stats struct {
	Scored        int // times that a document was scored for a term
	BlocksSkipped int // blocks of postings that were not read through
}

func (s *Stats) add(more Stats) {
	s.Scored += more.Scored
	s.BlocksSkipped += more.BlocksSkipped
}

// Top returns the k best documents that pass f, best first, and equals as
// BreakTies says. It adds its work to work, which may be nil.
//
// It gives exactly what scoring every document would, but passes over those that
// cannot get in: see singleSearch and windowSearch.
func (p *Plan) Top(k int, f Filter, work *Stats) []Hit {
	if k <= 0 || f.Allow != nil && f.Allow.IsEmpty() {
		return nil
	}
	s := search{plan: p, filter: f, best: p.index.newWinners(k)}
	if len(p.Terms) == 1 && f.Allow == nil && !slices.ContainsFunc(p.bonuses, func(bonus uint32) bool { return bonus > 0 }) {
		single := singleSearch{search: &s, source: &p.sources[0], weight: p.weights[0]}
		single.readShortLists()
		single.readLongLists()
	} else {
		s.byWindows()
	}
	if work != nil {
		work.add(s.work)
	}
	winners := s.best.cut()
	hits := make([]Hit, len(winners))
	for i, w := range winners {
		hits[i] = Hit{w.doc, float32(w.points) * p.unit}
	}
	return hits
}

type search struct {
	plan   *Plan
	filter Filter
	best   *winners
	work   Stats
	run    run
}

// offer keeps an allowed document if it is good enough.
func (s *search) offer(doc, points uint32) {
	if points > 0 && s.best.admits(doc, points) && s.filter.accepts(doc) {
		s.best.add(doc, points)
	}
}
