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

// Newest returns up to n of docs that are in p and pass accept, newest first.
//
// It walks all records by time, which soon meets n of many docs. But they may
// all be old, so once that has cost about as much as sorting them, it does that.
func (g *Generation) Newest(docs *roaring.Bitmap, p Period, accept func(doc uint32) bool, n int) (newest []uint32) {
	steps := docs.GetCardinality()
	if steps*steps <= uint64(n)*uint64(g.Records()) { // evenly spread, they would take more
		return g.newestBySorting(docs, p, accept, n)
	}
	for doc := range g.Index.Descending(colTime, uint64(max(p.Until, 0))) {
		if len(newest) == n || g.Time(doc) < p.Since {
			break
		}
		if steps--; steps == 0 {
			return g.newestBySorting(docs, p, accept, n)
		}
		if docs.Contains(doc) && accept(doc) {
			newest = append(newest, doc)
		}
	}
	return newest
}

func (g *Generation) newestBySorting(docs *roaring.Bitmap, p Period, accept func(doc uint32) bool, n int) (newest []uint32) {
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
	slices.SortFunc(all, func(a, b dated) int { return cmp.Or(cmp.Compare(b.time, a.time), cmp.Compare(b.doc, a.doc)) })
	for _, d := range all {
		if len(newest) < n && accept(d.doc) {
			newest = append(newest, d.doc)
		}
	}
	return newest
}
