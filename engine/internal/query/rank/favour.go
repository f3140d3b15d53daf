package rank

import (
	"github.com/RoaringBitmap/roaring/v2"

	"ctx/segment"
)

// Each time or project that a question names about doubles the score of its events.
const (
	favouredKeyword = 1.5 // before scaling, which would put a favoured event far down the list at 0
	favouredScore   = 1.35
)

// gatherFavoured adds the best of the events that have all that the question names, which others may have crowded out.
func (s *search) gatherFavoured() {
	if len(s.Favoured) == 0 {
		return
	}
	f := s.Filter
	for _, favoured := range s.Favoured {
		if favoured.Allow != nil {
			f = f.Within(favoured.Allow.Clone())
		}
		f.Deny = roaring.Or(f.Deny, favoured.Deny)
		f.Accept = both(f, favoured)
	}
	s.gatherRound(f, depth/2)
}

func both(a, b segment.Filter) func(uint32) bool {
	return func(doc uint32) bool { return (a.Accept == nil || a.Accept(doc)) && (b.Accept == nil || b.Accept(doc)) }
}

// favour multiplies a factor for each thing that the question names and an event has.
// One that has every word too is all that was asked for, and gets the factor twice.
func (s *search) favour(c *candidate, factor float64) float64 {
	if c.Complete {
		factor *= factor
	}
	product := 1.0
	for _, f := range s.Favoured {
		if f.Passes(c.Doc) {
			product *= factor
		}
	}
	return product
}
