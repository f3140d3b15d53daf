package rank

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"ctx/engine/record"
	"ctx/vector"
)

// foldCopies returns the candidates, less the turns that forks have inherited from others of them.
func (s *search) foldCopies() (events []*candidate) {
	originals := map[uint64]int{}
	for _, doc := range slices.Sorted(maps.Keys(s.candidates)) {
		c, origin := s.candidates[doc], s.g.OriginKey(doc)
		at, seen := originals[origin]
		if origin == 0 || !seen {
			originals[origin], events = len(events), append(events, c)
			continue
		}
		if s.g.ComparePrecedence(doc, events[at].Doc) < 0 {
			events[at] = c
		}
	}
	return events
}

// scale maps the mean of the ten best scores to 1, and the score at depth to 0.
// The mean, unlike the single best score, lets one clear winner score well above 1.
type scale struct{ floor, top float64 }

func scaleOf(scores []float64) scale {
	if len(scores) == 0 {
		return scale{0, 1}
	}
	slices.Sort(scores)
	sc := scale{min(0, scores[0]), scores[len(scores)-1]}
	if len(scores) >= depth {
		sc = scale{floor: scores[len(scores)-depth]}
		for _, score := range scores[len(scores)-10:] {
			sc.top += score / 10
		}
	}
	// Scores that are all alike say little, and must not be spread from 0 to 1.
	sc.floor = min(sc.floor, sc.top-max(0.05*math.Abs(sc.top), 1e-9))
	return sc
}

func (sc scale) of(score float64) float64 { return max(0, (score-sc.floor)/(sc.top-sc.floor)) }

// fuse gives each event its own score, which is about 1 for the best.
func (s *search) fuse(events []*candidate) {
	var keywords []float64
	for _, c := range events {
		keywords = append(keywords, c.keyword)
	}
	byKeyword := scaleOf(keywords)
	trust := 1.0
	if !s.byMeaning() {
		byKeyword.floor = 0
	} else if s.Query.foreign { // the few of its words that history has say little, however well they match
		trust = s.Query.knownShare()
	}
	for _, c := range events {
		c.Parts.Keyword = byKeyword.of(c.keyword) * trust
		c.Score = c.Parts.Keyword
	}
	if !s.byMeaning() {
		return
	}
	s.weighMeaning(events)
	for _, c := range events {
		// Below both floors a trace of the raw scores keeps the order.
		trace := 1e-3 * (c.keyword/max(byKeyword.top, 1e-9) + max(c.Parts.Cosine, 0))
		c.Score = (1-s.Meaning.Weight)*c.Parts.Keyword + s.Meaning.Weight*c.Parts.Meaning + trace
	}
}

func (s *search) weighMeaning(events []*candidate) {
	var unknown []uint32
	for _, c := range events {
		if !c.embedded && s.Meaning.Covered.Contains(c.Doc) {
			unknown = append(unknown, c.Doc)
		}
	}
	for doc, h := range vector.Scores(s.Meaning.Files, s.Meaning.Vector(), unknown) {
		s.candidates[doc].setCosine(h)
	}
	// Measured from the baseline, 0 means unrelated whatever the model.
	baseline := float64(vector.Baseline(s.Meaning.Files, s.Meaning.Vector()))
	var cosines []float64
	for _, c := range events {
		if c.embedded {
			cosines = append(cosines, c.Parts.Cosine-baseline)
		}
	}
	byMeaning := scaleOf(cosines)
	// Text without a vector is given the meaning that its keyword score predicts
	// among the texts that have one, so that it neither gains nor loses by the lack.
	product, square := 0.5, 0.5 // so that the ratio is near 1 when few texts have a vector
	// A sum of floats depends on its order, which must not be that of the records.
	slices.SortFunc(events, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(a.keyword, b.keyword), cmp.Compare(a.Parts.Cosine, b.Parts.Cosine))
	})
	for _, c := range events {
		if c.embedded {
			c.Parts.Meaning = byMeaning.of(c.Parts.Cosine - baseline)
			product, square = product+c.Parts.Keyword*c.Parts.Meaning, square+c.Parts.Keyword*c.Parts.Keyword
		}
	}
	for _, c := range events {
		if !c.embedded {
			c.Parts.Meaning = c.Parts.Keyword * min(1, product/square)
		}
	}
}

// weighRepeatsAndAge applies the factors that do not depend on the query.
func (s *search) weighRepeatsAndAge(events []*candidate) {
	var newest int64
	first := map[uint64]uint32{} // by text, the earliest event
	for _, c := range events {
		newest = max(newest, s.g.Time(c.Doc))
		text := s.g.TextKey(c.Doc)
		if earliest, seen := first[text]; !seen || cmp.Or(cmp.Compare(s.g.Time(c.Doc), s.g.Time(earliest)), cmp.Compare(s.g.Key(c.Doc), s.g.Key(earliest))) < 0 {
			first[text] = c.Doc
		}
	}
	for _, c := range events {
		p := &c.Parts
		p.Repeat = 1
		// People do say the same thing twice, and mean it each time.
		if first[s.g.TextKey(c.Doc)] != c.Doc && !c.class.IsSaid() && c.class.Kind() == record.KindEvent {
			p.Repeat = repeatFactor
		}
		days := float64(newest-s.g.Time(c.Doc)) / (24 * 60 * 60 * 1000)
		p.Recency = 1 + recencyNudge/(1+days/recencyDays)
		p.Favour = s.favour(c, favouredScore)
		c.Score *= p.Repeat * p.Recency * p.Favour
		s.exactBonus = max(s.exactBonus, 2*c.Score) // more than a session can add
	}
}
