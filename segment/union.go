package segment

import "github.com/RoaringBitmap/roaring/v2"

// union joins stored bitmaps of an index's segments.
//
// The library copies a bitmap once to shift it and again to join it, which for
// one filter on 300,000 documents touched 400 KB of fresh memory. So large ones
// are shifted into plain bits instead.
type union struct {
	index          *Index
	sparse         *roaring.Bitmap
	dense, scratch []uint64
}

func (ix *Index) newUnion() union { return union{index: ix, sparse: roaring.New()} }

// bitmap opens a stored bitmap in place.
func (s *Segment) bitmap(stored []byte) *roaring.Bitmap {
	docs := roaring.New()
	if _, err := docs.FromBuffer(stored); err != nil {
		s.file.Fail(err.Error())
	}
	return docs
}

// add takes a stored bitmap.
func (u *union) add(segment int, stored []byte) {
	s, base := u.index.segments[segment], u.index.bases[segment]
	docs := s.bitmap(stored)
	if len(stored) < u.index.Len()/256 {
		u.sparse.Or(roaring.AddOffset(docs, base))
		return
	}
	if u.dense == nil {
		u.dense = make([]uint64, (u.index.Len()/containerSize+1)*containerSize/64+1)
	}
	// The library writes whole containers.
	u.scratch = append(u.scratch[:0], make([]uint64, (s.Len()/containerSize+1)*containerSize/64)...)
	docs.WriteDenseTo(u.scratch)
	dense, shift := u.dense[base/64:], base%64
	for i, word := range u.scratch[:(s.Len()+63)/64] {
		dense[i] |= word << shift
		dense[i+1] |= word >> (64 - shift)
	}
}

// result shares no memory with the segments.
func (u *union) result() *roaring.Bitmap {
	if u.dense == nil {
		return u.sparse
	}
	docs := roaring.FromDense(u.dense, false)
	docs.Or(u.sparse)
	return docs
}
