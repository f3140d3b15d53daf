package segment

import (
	"cmp"
	"iter"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/segment/analysis"
	"ctx/segment/storage/blob"
)

// unreadTag is on each document that has letters or digits which no term spells.
const unreadTag = "\x00unread"

// Holding returns those of docs that may have some pieces of a literal, each
// in the word after the one before. It never leaves out one that does.
func (ix *Index) Holding(docs *roaring.Bitmap, pieces ...analysis.Piece) *roaring.Bitmap {
	found := make([][]uint32, len(ix.segments))
	blob.Each(len(found), func(i int) { found[i] = ix.holdingIn(i, docs, pieces) })
	holding := roaring.BitmapOf(slices.Concat(found...)...)
	if slices.ContainsFunc(pieces, func(p analysis.Piece) bool { return p.MayBeUnread }) {
		holding.Or(roaring.And(docs, ix.Tagged(unreadTag)))
	}
	return holding
}

// soughtPiece is a piece with the terms that it may be in.
type soughtPiece struct {
	terms    []entry
	postings int
	toEnd    uint32 // how many pieces follow it
}

func (ix *Index) holdingIn(segment int, among *roaring.Bitmap, pieces []analysis.Piece) []uint32 {
	s, base := ix.segments[segment], ix.bases[segment]
	if !among.IntersectsWithInterval(uint64(base), uint64(ix.bases[segment+1])) {
		return nil
	}
	sought := make([]soughtPiece, len(pieces))
	for i, p := range pieces {
		sought[i] = soughtPiece{terms: s.termsHolding(p), toEnd: uint32(len(pieces) - 1 - i)}
		for _, e := range sought[i].terms {
			sought[i].postings += e.count
		}
	}
	slices.SortFunc(sought, func(a, b soughtPiece) int { return cmp.Compare(a.postings, b.postings) })
	docs := s.docsWith(sought[0].terms)
	docs = slices.DeleteFunc(docs, func(doc uint32) bool { return !among.Contains(base + doc) })
	if len(sought) > 1 {
		docs = s.inSequence(docs, sought)
	}
	for i := range docs {
		docs[i] += base
	}
	return docs
}

// termsHolding returns the terms that p may be in. A stem has lost the end of
// its token, so those tokens are sought among the words.
func (s *Segment) termsHolding(p analysis.Piece) (entries []entry) {
	stems := map[string]bool{}
	if p.Starts && p.Ends {
		stems[analysis.Stem(p.Text)] = true
	} else {
		for word := range s.words.holding(p) {
			stems[analysis.Stem(word)] = true
		}
		for term, e := range s.terms.holding(p) {
			delete(stems, string(term))
			entries = append(entries, e)
		}
	}
	for stem := range stems {
		if e := s.terms.lookup([]byte(stem)); e.count > 0 {
			entries = append(entries, e)
		}
	}
	return entries
}

// holding yields the keys that p may be in. A key is valid until the next.
func (d *dictionary) holding(p analysis.Piece) iter.Seq2[[]byte, entry] {
	if p.Starts {
		return d.withPrefix(p.Text)
	}
	return func(yield func([]byte, entry) bool) {
		var key []byte
		for group := range d.groupsWith(p.Text) {
			r := dictionaryReader{dictionary: d, group: group}
			for r.load(); len(r.table) > 0; {
				key, _ = r.next(key)
				if p.In(key) && !yield(key, r.entry) {
					return
				}
			}
		}
	}
}

// docsWith returns the documents that have any of some terms, in order.
func (s *Segment) docsWith(terms []entry) []uint32 {
	bits := make([]uint64, s.Len()/64+1)
	mark := func(docs []uint32) {
		for _, doc := range docs {
			bits[doc/64] |= 1 << (doc % 64)
		}
	}
	var short postings
	var buffer [blockSize]uint32
	for _, e := range terms {
		if e.count <= maxShort {
			short.reset()
			short.readShort(s.terms.value(e), e.count, 0)
			mark(short.docs)
			continue
		}
		for c := newCursor(s.openList(e).docs); c.doc != noDoc; {
			mark(c.take(buffer[:], noDoc))
		}
	}
	return roaring.FromDense(bits, false).ToArray()
}

// inSequence returns those of docs that have the pieces at consecutive positions.
// Each piece says where the sequence would end, and all must agree on some place.
func (s *Segment) inSequence(docs []uint32, pieces []soughtPiece) []uint32 {
	var agreed []uint64 // a document in the high half, a position in the low
	for i, p := range pieces {
		var ends []uint64
		for doc, positions := range s.positionsOf(p.terms, docs) {
			for _, at := range positions {
				end := uint64(doc)<<32 | uint64(at+p.toEnd)
				if _, found := slices.BinarySearch(agreed, end); found || i == 0 {
					ends = append(ends, end)
				}
			}
		}
		slices.Sort(ends)
		agreed, docs = ends, docs[:0]
		for _, end := range agreed {
			docs = append(docs, uint32(end>>32))
		}
		docs = slices.Compact(docs)
	}
	return docs
}

// positionsOf yields each term's positions in each of docs that has it.
func (s *Segment) positionsOf(terms []entry, docs []uint32) iter.Seq2[uint32, []uint32] {
	return func(yield func(uint32, []uint32) bool) {
		r := reader{source: &source{segments: []*Segment{s}, entries: make([]entry, 1), lists: make([]list, 1)}}
		for i := 0; i < len(terms) && len(docs) > 0; i++ {
			r.source.entries[0], r.source.lists[0] = terms[i], list{}
			r.enter(0)
			for rest := docs; len(rest) > 0; {
				if positions := r.positionsIn(rest[0]); len(positions) > 0 && !yield(rest[0], positions) {
					return
				}
				// The cursor has stopped at the term's next document.
				passed, _ := slices.BinarySearch(rest[1:], r.doc)
				rest = rest[1+passed:]
			}
		}
	}
}
