package rank

import (
	"cmp"
	"math"
)

// Scores only compare hits with each other: the best of a hundred poor matches
// scores as high as a perfect one. Whether a hit fits the query is judged apart,
// by two measures that mean the same in any store and for any model.
//
// Words. A word that one record in e^x has carries x nats of information: its IDF.
// It takes ln(records) nats to single out one record, and less is found together by
// chance. So what a hit has of the query is held against both that and the whole query:
//
//	words = found / √(asked × ln(records))
//
// Meaning. Each model has its own cosine for unrelated texts, such as 0.2 or 0.6.
// The squared length of the mean of everyday messages' vectors is just that:
//
//	meaning = (cosine − unrelated) / (1 − unrelated)
//
// Each has a bar. In a hybrid search, a surplus of one makes up for a lack of the other.
const (
	wordsBar   = 0.88
	meaningBar = 0.28
	// translatedShare is the part of meaningBar that a query in another language must reach: no translation is as near as the original.
	translatedShare = 0.9

	// The share of a query that counts as all of it is kept between these, so that
	// a few words need not single out a record, and a pasted page must still be mostly there.
	leastShare, mostShare = 0.5, 0.9

	// passageWords is the length above which a text has words by chance, in proportion to its length.
	passageWords = 400
	// judgedHits is how many hits are judged. Further down, one that seems to fit is more often chance.
	judgedHits = 5
)

// judge says which of the first hits fit the query.
func (s *search) judge(hits []Hit, events []*candidate) {
	for i := range hits[:min(len(hits), judgedHits)] {
		h := &hits[i]
		var matches []*candidate
		for _, c := range events {
			if c.Session == h.Session {
				matches = append(matches, c)
			}
		}
		h.Parts.Fit = s.fitOf(s.candidates[h.Doc], matches)
		h.Fits = h.Parts.Fit >= 1 || h.Complete || h.Parts.Exact
	}
}

// fitOf weighs a session's matches, given its best. At 1 they are on the bar.
func (s *search) fitOf(best *candidate, matches []*candidate) float64 {
	words := s.wordsFit(matches) / wordsBar
	if !s.byMeaning() {
		return words
	}
	meaning := s.meaningFit(matches) / meaningBar
	switch {
	case !s.byKeyword():
		return meaning
	case best.class.IsProse() && !best.embedded: // its vector may be still to come
		return max(words, (words+meaning)/2)
	case s.Query.foreign: // history in another language cannot have its words
		return max(meaning/translatedShare, (words+meaning)/2)
	default:
		return (words + meaning) / 2
	}
}

// wordsFit counts a word in full if the best passage has it, and by half if only another of the matches does.
func (s *search) wordsFit(matches []*candidate) float64 {
	records := math.Log(float64(max(s.g.Index.Population(), 2)))
	var asked, together, anywhere float64
	for _, w := range s.Query.words {
		asked += cmp.Or(w.weight, records+math.Ln2) // the IDF of a word that occurs nowhere
	}
	best := make([]float64, len(s.Query.words))
	for _, c := range matches {
		chance, sum := math.Log(max(1, float64(c.length)/passageWords)), 0.0
		for i, weight := range c.words {
			sum += max(0, weight-chance)
			best[i] = max(best[i], weight-chance)
		}
		together = max(together, sum)
	}
	for _, weight := range best {
		anywhere += weight
	}
	if asked == 0 {
		return 0
	}
	share := min(max(math.Sqrt(records/asked), leastShare), mostShare)
	return (together + anywhere) / 2 / (share * asked)
}

func (s *search) meaningFit(matches []*candidate) float64 {
	if len(s.Meaning.Files) == 0 {
		return 0
	}
	var unrelated float64
	for _, x := range s.Meaning.Files[0].Centre() {
		unrelated += float64(x * x)
	}
	cosine := unrelated
	for _, c := range matches {
		cosine = max(cosine, c.Parts.Cosine)
	}
	return (cosine - unrelated) / max(1-unrelated, 1e-6)
}
