package segment

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// live holds the statistics of the documents that are not dead. Dead documents, such as superseded
// ones, stay in their segments, and scores must not depend on how many there are.
type live struct {
	totals totals
	scorer *scorer
	dead   []*roaring.Bitmap // by segment, its dead documents that have words; nil if there are none
}

// SetDead names the documents to leave out of BM25's statistics and of
// suggestions. A Filter must still deny them. Call it before any search.
func (ix *Index) SetDead(docs *roaring.Bitmap) { ix.dead = docs }

// countLive computes those statistics. It runs at the first search, so that opening costs the same for any index.
func (ix *Index) countLive() *live {
	l := &live{totals: ix.totals, dead: make([]*roaring.Bitmap, len(ix.segments))}
	var batch [256]uint32
	all := ix.dead.ManyIterator()
	docs := batch[:all.NextMany(batch[:])]
	for i, s := range ix.segments {
		var dead []uint64 // as plain bits
		for len(docs) > 0 && docs[0] < ix.bases[i+1] {
			n, _ := slices.BinarySearch(docs, ix.bases[i+1])
			dead = l.remove(dead, docs[:n], ix.bases[i], s.lengths.All())
			docs = docs[n:]
			if len(docs) == 0 {
				docs = batch[:all.NextMany(batch[:])]
			}
		}
		if dead != nil {
			l.dead[i] = roaring.FromDense(dead, false)
		}
	}
	l.scorer = newScorer(l.totals)
	return l
}

// remove takes some documents of a segment out of the totals, and adds those that have words to dead.
func (l *live) remove(dead []uint64, docs []uint32, base uint32, lengths []byte) []uint64 {
	for _, doc := range docs {
		doc -= base
		if lengths[doc] == 0 {
			continue
		}
		if dead == nil {
			dead = make([]uint64, len(lengths)/64+1)
		}
		dead[doc/64] |= 1 << (doc % 64)
		l.totals.texts--
		l.totals.words -= uint64(typicalLength(lengths[doc]))
	}
	return dead
}

// lookupLive is lookup that counts no dead document. A term that only they have is not found.
func (ix *Index) lookupLive(term string) source {
	src := ix.lookup(term)
	for i, dead := range ix.live().dead {
		if dead != nil && src.entries[i].count > 0 {
			src.docs -= src.countAmong(i, dead)
		}
	}
	if src.docs == 0 {
		clear(src.entries)
	}
	return src
}

// countAmong returns how many of some documents of a segment have the term.
func (src *source) countAmong(segment int, docs *roaring.Bitmap) (n int) {
	s, e := src.segments[segment], src.entries[segment]
	if e.count > maxShort {
		return int(s.bitmap(src.list(segment).docs).AndCardinality(docs))
	}
	var buffer run
	p := postings{buffer.docs[:0], buffer.frequencies[:0]}
	p.readShort(s.terms.value(e), e.count, 0)
	for _, doc := range p.docs {
		n += count(docs.Contains(doc))
	}
	return n
}
