package segment

import (
	"github.com/RoaringBitmap/roaring/v2"
)

// live is what scoring knows of the documents that count. Superseded ones stay
// in their segments, and scores must not depend on how many there are.
type live struct {
	totals totals
	scorer *scorer
	dead   []*roaring.Bitmap // by segment, its dead documents that have words; nil if there are none
}

// SetDead names the documents to leave out of BM25's statistics and of
// suggestions. A Filter must still deny them. Call it before any search.
func (ix *Index) SetDead(docs *roaring.Bitmap) { ix.dead = docs }

// countLive waits for the first search, so that opening costs the same for any index.
func (ix *Index) countLive() *live {
	l := &live{totals: ix.totals, dead: make([]*roaring.Bitmap, len(ix.segments))}
	var batch [256]uint32
	segment := 0
	for docs := ix.dead.ManyIterator(); ; {
		n := docs.NextMany(batch[:])
		if n == 0 {
			break
		}
		for _, doc := range batch[:n] {
			for doc >= ix.bases[segment+1] {
				segment++
			}
			l.remove(segment, doc-ix.bases[segment], ix.segments[segment])
		}
	}
	l.scorer = newScorer(l.totals)
	return l
}

func (l *live) remove(segment int, doc uint32, s *Segment) {
	words := typicalLength(s.lengths.Bytes(int(doc), 1)[0])
	if words == 0 {
		return
	}
	l.totals.texts--
	l.totals.words -= uint64(words)
	if l.dead[segment] == nil {
		l.dead[segment] = roaring.New()
	}
	l.dead[segment].Add(doc)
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
