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
	// OnePerSession takes one line of each session, from its newest event that has a match.
	OnePerSession bool
	Lines         int // how many matching lines are enough
}

// Hit is an event, and how many of its matching lines are wanted.
type Hit struct {
	Doc   uint32
	Lines int
}

// Text is what a pattern is matched against, once it is masked.
func Text(e *record.Event) string { return excerpt.Plain(schema.Text(e)) }

// Run returns the newest events that have a match, and how many events it read. It runs inside a blob.Guard.
func (s Scan) Run(ctx context.Context, g *archive.Generation) (hits []Hit, read int, err error) {
	left := s.Filter.Within(g.Events()).Allow
	unindexed := roaring.And(left, g.PartlyIndexed(s.Masker.Reveals))
	narrow := func(thorough bool) {
		w := narrower{index: g.Index, thorough: thorough}
		left = roaring.Or(w.narrow(left, s.Pattern.needs), roaring.And(left, unindexed))
	}
	narrow(false)
	narrowed := false
	matched := map[uint64]bool{} // sessions
	accept := func(doc uint32) bool { return s.Filter.Passes(doc) && !matched[g.SessionKey(doc)] }
	for size := firstBatch; ctx.Err() == nil; size = min(2*size, largestBatch) {
		// While matches come quickly, reading on costs less than asking the index.
		if !narrowed && read > len(hits)*rarity {
			narrow(true)
			narrowed, size = true, firstBatch
		}
		if size == sieveBatch {
			s.Pattern.sieve = newSieve(s.Pattern.tree)
		}
		batch := g.Newest(left, s.Period, accept, size)
		read += len(batch)
		lines := s.countLines(ctx, g, batch)
		for _, doc := range batch {
			left.Remove(doc)
			if lines[doc] == 0 || matched[g.SessionKey(doc)] {
				continue
			}
			if s.OnePerSession {
				matched[g.SessionKey(doc)] = true
			}
			hits = append(hits, Hit{doc, min(lines[doc], s.Lines)})
			s.Lines -= lines[doc]
			if s.Lines <= 0 {
				return hits, read, ctx.Err()
			}
		}
		if len(batch) < size {
			break
		}
		s.Period.Until = g.Time(batch[size-1])
	}
	return hits, read, ctx.Err()
}

// countLines returns how many lines of each event match. It reads them on several
// cores and in their stored order, so that a block is decompressed once.
func (s Scan) countLines(ctx context.Context, g *archive.Generation, docs []uint32) map[uint32]int {
	most := s.Lines
	if s.OnePerSession {
		most = 1
	}
	docs = slices.Sorted(slices.Values(docs))
	counts, share := make([]int, len(docs)), max(2, len(docs)/(8*blob.Workers()))
	blob.Each((len(docs)+share-1)/share, func(i int) {
		for at := i * share; at < min(len(docs), (i+1)*share) && ctx.Err() == nil; at++ {
			_, event := g.Event(docs[at])
			counts[at] = s.Pattern.count(Text(event), s.Masker.Mask, most)
		}
	})
	lines := map[uint32]int{}
	for at, count := range counts {
		if count > 0 {
			lines[docs[at]] = count
		}
	}
	return lines
}
