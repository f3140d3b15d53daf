package core

import (
	"cmp"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// Period is a range of Unix milliseconds, both ends included.
type Period struct{ Since, Until int64 }

// Always is the Period that holds every time.
func Always() Period { return Period{0, math.MaxInt64} }

// Holds reports whether a time is in p.
func (p Period) Holds(time int64) bool { return time >= p.Since && time <= p.Until }

// During returns the records whose Time is in p, or nil if those are so many
// that it is cheaper to ask for the time of each match.
func (g *Generation) During(p Period) *roaring.Bitmap {
	lo, hi := uint64(max(p.Since, 0)), uint64(max(p.Until, 0))
	if g.Index.CountBetween(colTime, lo, hi) > g.Index.Len()/32 {
		return nil
	}
	return roaring.BitmapOf(slices.Collect(g.Index.Between(colTime, lo, hi))...)
}

// CompareAge puts the newer of two records first, and then the one with the lower
// id. It is how ranking breaks ties: record numbers differ with the order of import.
func (g *Generation) CompareAge(a, b uint32) int {
	if order := cmp.Compare(g.Time(b), g.Time(a)); order != 0 {
		return order
	}
	return cmp.Compare(g.Key(a), g.Key(b))
}

// Newest returns up to n of docs that are in p and pass accept, newest first.
// Those of one time come by session, and in each the later event first.
//
// It walks all records by time, which soon meets n of many docs. But they may
// all be old, so once that has cost about as much as sorting them, it does that.
func (g *Generation) Newest(docs *roaring.Bitmap, p Period, accept func(doc uint32) bool, n int) []uint32 {
	steps := docs.GetCardinality()
	if steps*steps <= uint64(n)*uint64(g.Records()) { // evenly spread, they would take more
		return g.newestBySorting(docs, p, accept, n)
	}
	list := newest{g: g, accept: accept, n: n}
	for doc := range g.Index.Descending(colTime, uint64(max(p.Until, 0))) {
		time := g.Time(doc)
		if time < p.Since || !list.reach(time) {
			break
		}
		if steps--; steps == 0 {
			return g.newestBySorting(docs, p, accept, n)
		}
		if docs.Contains(doc) {
			list.add(doc)
		}
	}
	return list.finish()
}

func (g *Generation) newestBySorting(docs *roaring.Bitmap, p Period, accept func(doc uint32) bool, n int) []uint32 {
	type dated struct {
		doc  uint32
		time int64
	}
	var all []dated
	for doc := range roaring.Values(docs) {
		if time := g.Time(doc); p.Holds(time) {
			all = append(all, dated{doc, time})
		}
	}
	slices.SortFunc(all, func(a, b dated) int { return cmp.Compare(b.time, a.time) })
	list := newest{g: g, accept: accept, n: n}
	for _, d := range all {
		if !list.reach(d.time) {
			break
		}
		list.add(d.doc)
	}
	return list.finish()
}

// newest takes records in falling order of time, and puts in order those of each time.
type newest struct {
	g      *Generation
	accept func(doc uint32) bool
	n      int

	docs []uint32
	time int64
	tied []tiedRecord // of that time, and not yet in docs
}

type tiedRecord struct {
	doc               uint32
	session, sequence uint64
}

// reach moves on to a time, and reports whether more records are wanted.
func (l *newest) reach(time int64) bool {
	if time != l.time {
		l.finish()
		l.time = time
	}
	return len(l.docs) < l.n
}

func (l *newest) add(doc uint32) { l.tied = append(l.tied, tiedRecord{doc: doc}) }

func (l *newest) finish() []uint32 {
	if len(l.tied) > 1 {
		for i, r := range l.tied {
			l.tied[i] = tiedRecord{r.doc, l.g.SessionKey(r.doc), l.g.Sequence(r.doc)}
		}
		slices.SortFunc(l.tied, func(a, b tiedRecord) int {
			return cmp.Or(cmp.Compare(a.session, b.session), cmp.Compare(b.sequence, a.sequence))
		})
	}
	for _, r := range l.tied {
		if len(l.docs) < l.n && l.accept(r.doc) {
			l.docs = append(l.docs, r.doc)
		}
	}
	l.tied = l.tied[:0]
	return l.docs
}
