package grep

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/mask"
	"ctx/engine/record"
	"ctx/segment"
	"ctx/segment/storage/blob"
)

// Events are read in batches that double, so a scan that stops early has wasted at most half its work.
const (
	firstBatch   = 8
	sieveBatch   = 64 // by which a sieve repays its making
	largestBatch = 1 << 15
)

// rarity is how many events may be read for each that matches, before the index is asked thoroughly.
const rarity = 4

// Scan is one search for a pattern.
type Scan struct {
	Pattern *Pattern
	Masker  mask.Masker
	Filter  segment.Filter
	Period  history.Period // one outside which Filter passes nothing
	// OnePerSession passes over a session's other events once one has matched.
	OnePerSession bool
}

// Text is what a pattern is matched against, once it is masked.
func Text(e *record.Event) string { return excerpt.Plain(schema.Text(e)) }

// Run calls found for each event that has a match, newest first, until that
// returns false. It returns how many events it read, and runs inside a blob.Guard.
func (s Scan) Run(ctx context.Context, g *archive.Generation, found func(doc uint32) bool) (read int, err error) {
	left := s.Filter.Within(g.Events()).Allow
	unindexed := roaring.And(left, g.PartlyIndexed(s.Masker.Reveals))
	narrow := func(thorough bool) {
		w := narrower{index: g.Index, thorough: thorough}
		left = roaring.Or(w.narrow(left, s.Pattern.needs), roaring.And(left, unindexed))
	}
	narrow(false)
	narrowed, hits := false, 0
	matched := map[uint64]bool{} // sessions
	accept := func(doc uint32) bool { return s.Filter.Passes(doc) && !matched[g.SessionKey(doc)] }
	for size := firstBatch; ctx.Err() == nil; size = min(2*size, largestBatch) {
		// While matches come quickly, reading on costs less than asking the index.
		if !narrowed && read > hits*rarity {
			narrow(true)
			narrowed, size = true, firstBatch
		}
		if size == sieveBatch {
			s.Pattern.sieve = newSieve(s.Pattern.tree)
		}
		batch := g.Newest(left, s.Period, accept, size)
		read += len(batch)
		matches := s.matching(ctx, g, batch)
		for _, doc := range batch {
			left.Remove(doc)
			if !matches[doc] || matched[g.SessionKey(doc)] {
				continue
			}
			hits++
			if s.OnePerSession {
				matched[g.SessionKey(doc)] = true
			}
			if !found(doc) {
				return read, ctx.Err()
			}
		}
		if len(batch) < size {
			break
		}
		s.Period.Until = g.Time(batch[size-1])
	}
	return read, ctx.Err()
}

// matching returns the events that have a match. It reads them on several cores
// and in their stored order, so that a block is decompressed once.
func (s Scan) matching(ctx context.Context, g *archive.Generation, docs []uint32) map[uint32]bool {
	docs = slices.Sorted(slices.Values(docs))
	shares := slices.Collect(slices.Chunk(docs, max(4, len(docs)/(8*blob.Workers()))))
	blob.Each(len(shares), func(i int) {
		shares[i] = slices.DeleteFunc(shares[i], func(doc uint32) bool {
			if ctx.Err() != nil {
				return true
			}
			_, event := g.Event(doc)
			return !s.Pattern.matches(Text(event), s.Masker.Mask)
		})
	})
	matches := map[uint32]bool{}
	for _, doc := range slices.Concat(shares...) {
		matches[doc] = true
	}
	return matches
}
