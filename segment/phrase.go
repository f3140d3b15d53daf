package segment

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/segment/analysis"
	"ctx/segment/storage/blob"
)

// phraseMatcher tests the documents of one segment for a phrase.
type phraseMatcher struct {
	words  []phraseWord // rarest first
	all    mask         // the documents of the window that have all the words
	starts []uint32
	sieve  *sieve
}

type phraseWord struct {
	*reader
	offset int
}

func (p *Plan) newMatchers(readers []reader, b *buffers) []phraseMatcher {
	matchers := make([]phraseMatcher, len(p.phrases))
	if len(matchers) > 0 && b.sieve == nil {
		b.sieve = new(sieve)
	}
	for i, sources := range p.phrases {
		words := make([]phraseWord, len(sources))
		for offset, source := range sources {
			words[offset] = phraseWord{&readers[source], offset}
		}
		slices.SortFunc(words, func(a, b phraseWord) int { return a.source.docs - b.source.docs })
		matchers[i].words, matchers[i].sieve = words, b.sieve
	}
	return matchers
}

// WithQuoted returns those of docs that have every quoted phrase of the query.
func (p *Plan) WithQuoted(docs *roaring.Bitmap) *roaring.Bitmap {
	bySegment := make([][]uint32, len(p.index.segments))
	for doc := range roaring.Values(docs) {
		s := p.index.segmentOf(doc)
		bySegment[s] = append(bySegment[s], doc)
	}
	bySegment = slices.DeleteFunc(bySegment, func(docs []uint32) bool { return len(docs) == 0 })
	blob.Each(len(bySegment), func(i int) { bySegment[i] = p.keepQuoted(bySegment[i]) })
	return roaring.BitmapOf(slices.Concat(bySegment...)...)
}

// keepQuoted is WithQuoted for some documents of one segment, in place.
func (p *Plan) keepQuoted(docs []uint32) []uint32 {
	s, readers := p.index.segmentOf(docs[0]), p.newReaders()
	for i := range readers {
		readers[i].enter(s)
	}
	matchers := p.newMatchers(readers, new(buffers))
	return slices.DeleteFunc(docs, func(doc uint32) bool {
		doc -= p.index.bases[s]
		for i, phrase := range p.Query.Phrases {
			if phrase.Kind == analysis.Quoted && (!matchers[i].hasWords(doc) || !matchers[i].matches(doc)) {
				return true
			}
		}
		return false
	})
}

// least is the fewest postings that any of the words has in the segment.
func (m *phraseMatcher) least() int {
	return slices.MinFunc(m.words, func(a, b phraseWord) int { return a.count() - b.count() }).count()
}

// intersect sets all for a window, and reports whether it has any document.
func (m *phraseMatcher) intersect(start uint32) bool {
	rarest := m.words[0]
	rarest.seek(start)
	if rarest.doc-start >= windowSize {
		return false
	}
	m.all = rarest.viewAt(start).bits
	for _, w := range m.words[1:] {
		if !m.all.and(&w.viewAt(start).bits) {
			return false
		}
	}
	return true
}

// hasWords reports whether doc has all the words, in any order.
func (m *phraseMatcher) hasWords(doc uint32) bool {
	for _, w := range m.words {
		if _, ok := w.find(doc); !ok {
			return false
		}
	}
	return true
}

func (m *phraseMatcher) matches(doc uint32) bool {
	starts := m.words[0].positionsIn(doc)
	for i := 1; i < len(m.words) && len(starts) > 0; i++ {
		other, distance := m.words[i].positionsIn(doc), m.words[i].offset-m.words[0].offset
		if !m.sieve.mayFollow(starts, other, distance) {
			return false
		}
		m.starts = appendFollowed(m.starts[:0], starts, other, distance)
		starts = m.starts
	}
	return len(starts) > 0
}

// A sieve is a quick test that rules out most documents before the slower appendFollowed. It marks
// wanted positions in a small table with a number that changes at each use. The table is never
// cleared, since a stale mark only lets a document through to the exact test.
type sieve struct {
	stamps [2048]uint16
	stamp  uint16
}

// mayFollow reports whether a position in other may lie distance words after one in starts.
func (s *sieve) mayFollow(starts, other []uint32, distance int) bool {
	s.stamp++
	stamp, size := s.stamp, uint32(len(s.stamps))
	for _, start := range starts {
		s.stamps[(start+uint32(distance))%size] = stamp
	}
	for _, at := range other {
		if s.stamps[at%size] == stamp {
			return true
		}
	}
	return false
}

// appendFollowed appends to kept each start that has a position of other distance
// words after it. starts and kept may share their memory.
func appendFollowed(kept, starts, other []uint32, distance int) []uint32 {
	for i, j := 0, 0; i < len(starts) && j < len(other); {
		want, got := int(starts[i])+distance, int(other[j])
		if want == got {
			kept = append(kept, starts[i])
		}
		i, j = i+count(want <= got), j+count(got <= want)
	}
	return kept
}
