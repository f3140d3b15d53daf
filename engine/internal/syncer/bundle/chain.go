package bundle

import (
	"cmp"
	"slices"
)

// Place is where a bundle stands. Each data root writes one chain to a remote, numbered from 1.
type Place struct {
	Chain  string `json:"chain"` // random
	Number uint64 `json:"number"`
}

// Span returns the span of this place alone.
func (p Place) Span() Span { return Span{p.Chain, p.Number, p.Number} }

// Span is a run of places in one chain.
type Span struct {
	Chain string `json:"chain"`
	First uint64 `json:"first"`
	Last  uint64 `json:"last"`
}

// Spans is a set of places. Its spans are sorted, and no two touch.
type Spans []Span

// With returns the set with more places.
func (s Spans) With(more ...Span) (united Spans) {
	all := slices.Concat(s, more)
	slices.SortFunc(all, func(a, b Span) int { return cmp.Or(cmp.Compare(a.Chain, b.Chain), cmp.Compare(a.First, b.First)) })
	for _, span := range all {
		if last := len(united) - 1; last >= 0 && united[last].Chain == span.Chain && span.First <= united[last].Last+1 {
			united[last].Last = max(united[last].Last, span.Last)
		} else {
			united = append(united, span)
		}
	}
	return united
}

// Has reports whether the set has a place.
func (s Spans) Has(p Place) bool {
	return slices.ContainsFunc(s, func(span Span) bool { return span.Chain == p.Chain && span.First <= p.Number && p.Number <= span.Last })
}

// Gaps returns the places that the set lacks, before the last one of each chain.
func (s Spans) Gaps() (gaps Spans) {
	for i, span := range s {
		first := uint64(1)
		if i > 0 && s[i-1].Chain == span.Chain {
			first = s[i-1].Last + 1
		}
		if first < span.First {
			gaps = append(gaps, Span{span.Chain, first, span.First - 1})
		}
	}
	return gaps
}
