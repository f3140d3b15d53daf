package history

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/schema"
)

// Period is a range of Unix milliseconds, both ends included.
type Period struct{ Since, Until int64 }

// Always is the Period that holds every time.
func Always() Period { return Period{0, math.MaxInt64} }

// Holds reports whether a time is in p.
func (p Period) Holds(time int64) bool { return time >= p.Since && time <= p.Until }

// During returns the records whose Time is in p, or nil if those are so many
// that it is cheaper to ask for the time of each match.
func (h *Reader) During(p Period) *roaring.Bitmap {
	lo, hi := uint64(max(p.Since, 0)), uint64(max(p.Until, 0))
	if h.Index.CountBetween(schema.ColTime, lo, hi) > h.Index.Len()/32 {
		return nil
	}
	return roaring.BitmapOf(slices.Collect(h.Index.Between(schema.ColTime, lo, hi))...)
}

// AllDuring is During however many the records are.
func (h *Reader) AllDuring(p Period) *roaring.Bitmap {
	bits := make([]uint64, h.Index.Len()/64+1)
	for doc := range h.Index.Between(schema.ColTime, uint64(max(p.Since, 0)), uint64(max(p.Until, 0))) {
		bits[doc/64] |= 1 << (doc % 64)
	}
	return roaring.FromDense(bits, false)
}

// CompareAge puts the newer of two records first, and then the one with the lower
// id. It is how ranking breaks ties: record numbers differ with the order of import.
func (h *Reader) CompareAge(a, b uint32) int {
	if order := cmp.Compare(h.Time(b), h.Time(a)); order != 0 {
		return order
	}
	return cmp.Compare(h.Key(a), h.Key(b))
}

// Newest returns up to n of docs that are in p and pass accept, newest first.
// Those of one time come by session, and in each the later event first.
//
// It walks all records by time, which soon meets n of many docs. But they may
// all be old, so once that has cost about as much as sorting them, it does that.
func (h *Reader) Newest(docs *roaring.Bitmap, p Period, accept func(doc uint32) bool, n int) []uint32 {
	steps := docs.GetCardinality()
	if steps*steps <= uint64(n)*uint64(h.Index.Len()) { // evenly spread, they would take more
		return h.newestBySorting(docs, p, accept, n)
	}
	list := newest{h: h, accept: accept, n: n}
	for doc := range h.Index.Descending(schema.ColTime, uint64(max(p.Until, 0))) {
		time := h.Time(doc)
		if time < p.Since || !list.reach(time) {
			break
		}
		if docs.Contains(doc) {
			list.add(doc)
			continue
		}
		steps--
		if steps == 0 {
			return h.newestBySorting(docs, p, accept, n)
		}
	}
	return list.finish()
}

func (h *Reader) newestBySorting(docs *roaring.Bitmap, p Period, accept func(doc uint32) bool, n int) []uint32 {
	type dated struct {
		doc  uint32
		time int64
	}
	var all []dated
	for doc := range roaring.Values(docs) {
		if time := h.Time(doc); p.Holds(time) {
			all = append(all, dated{doc, time})
		}
	}
	slices.SortFunc(all, func(a, b dated) int { return cmp.Compare(b.time, a.time) })
	list := newest{h: h, accept: accept, n: n}
	for _, d := range all {
		if !list.reach(d.time) {
			break
		}
		list.add(d.doc)
	}
	return list.finish()
}

// newest gathers up to n records, which it is given newest first. It puts records of the same time in a fixed order.
type newest struct {
	h      *Reader
	accept func(doc uint32) bool
	n      int

	docs []uint32
	time int64
	tied []uint32 // of that time, and not yet in docs
}

// reach moves on to a time, and reports whether more records are wanted.
func (l *newest) reach(time int64) bool {
	if time != l.time {
		l.finish()
		l.time = time
	}
	return len(l.docs) < l.n
}

func (l *newest) add(doc uint32) { l.tied = append(l.tied, doc) }

// finish takes the tied records that are wanted. All the chunks of a large note
// may be among them, so it orders no more sessions than it must.
func (l *newest) finish() []uint32 {
	if len(l.tied) == 1 {
		l.take(l.tied)
	} else if len(l.tied) > 1 {
		sessions := l.h.bySession(l.tied)
		for _, session := range slices.Sorted(maps.Keys(sessions)) {
			if len(l.docs) < l.n {
				l.take(l.h.latestFirst(sessions[session]))
			}
		}
	}
	l.tied = l.tied[:0]
	return l.docs
}

func (l *newest) take(docs []uint32) {
	for _, doc := range docs {
		if len(l.docs) == l.n {
			return
		}
		if l.accept(doc) {
			l.docs = append(l.docs, doc)
		}
	}
}

// bySession groups records. The groups may share memory with docs.
func (h *Reader) bySession(docs []uint32) map[uint64][]uint32 {
	groups := map[uint64][]uint32{}
	for len(docs) > 0 {
		session, n := h.SessionKey(docs[0]), 1
		for n < len(docs) && h.SessionKey(docs[n]) == session {
			n++
		}
		if groups[session] == nil {
			groups[session] = docs[:n:n]
		} else {
			groups[session] = append(groups[session], docs[:n]...)
		}
		docs = docs[n:]
	}
	return groups
}

// latestFirst sorts some events of one session, in place.
func (h *Reader) latestFirst(docs []uint32) []uint32 {
	const many = 64 // events, for which one look-up of the outline costs less than Sequence
	place := h.Sequence
	if len(docs) > many {
		layout := h.layout(h.SessionKey(docs[0]))
		place = func(doc uint32) uint64 {
			at, _ := layout.Find(h.Arrival(doc))
			return at
		}
	}
	keys := make([]uint64, len(docs))
	for i, doc := range docs {
		keys[i] = place(doc)<<32 | uint64(doc)
	}
	slices.Sort(keys)
	for i, key := range keys {
		docs[len(docs)-1-i] = uint32(key)
	}
	return docs
}
