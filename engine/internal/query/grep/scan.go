package grep

import (
	"context"
	"slices"
	"sync/atomic"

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

// Events are read in batches that at most double, so a scan that stops early has wasted at most half its work.
const (
	firstBatch   = 8
	largestBatch = 1 << 15
)

// sieveAfter is the number of events by which a sieve repays its making.
const sieveAfter = 100

// rarity is how many events may be read for each that matches, before the index is asked thoroughly.
const rarity = 4

// keptBytes is how much text a scan keeps of its hits, so that they need not be read and masked again.
const keptBytes = 8 << 20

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
	kept  *MaskedEvent
}

// MaskedEvent is an event with the text that a pattern is matched against.
type MaskedEvent struct {
	ID    record.ID
	Event *record.Event
	Text  string
}

// Read returns a hit's event.
func (h Hit) Read(g *archive.Generation, masker mask.Masker) MaskedEvent {
	if h.kept != nil {
		return *h.kept
	}
	id, event := g.Event(h.Doc)
	return MaskedEvent{id, event, masker.Mask(textOf(event))}
}

func textOf(e *record.Event) string { return excerpt.Plain(schema.Text(e)) }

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
	r := &reader{Scan: &s, g: g, mayHoldSecrets: roaring.Or(unindexed, g.Index.Tagged(schema.TagMasked))}
	wanted, quickly := s.Lines, 0 // quickly were read before the index was asked thoroughly
	matched := map[uint64]bool{}  // sessions
	accept := func(doc uint32) bool { return s.Filter.Passes(doc) && !matched[g.SessionKey(doc)] }
	for size := firstBatch; ctx.Err() == nil; size = nextBatch(size, read-quickly, wanted-s.Lines, s.Lines) {
		// While matches come quickly, reading on costs less than asking the index.
		if !narrowed && read > len(hits)*rarity {
			narrow(true)
			wanted, quickly = s.Lines, read
			narrowed, size = true, firstBatch
		}
		if read < sieveAfter && read+size >= sieveAfter {
			s.Pattern.sieve = newSieve(s.Pattern.tree)
		}
		batch := g.Newest(left, s.Period, accept, size)
		read += len(batch)
		found := r.findHits(ctx, batch)
		for _, doc := range batch {
			left.Remove(doc)
			hit := found[doc]
			if hit.Lines == 0 || matched[g.SessionKey(doc)] {
				continue
			}
			if s.OnePerSession {
				matched[g.SessionKey(doc)] = true
			}
			hit.Lines = min(hit.Lines, s.Lines)
			hits = append(hits, hit)
			s.Lines -= hit.Lines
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

// nextBatch returns how many events should give the lines that are still wanted, at the rate so far.
func nextBatch(last, read, found, wanted int) int {
	size := min(2*last, largestBatch)
	if found > 0 {
		size = min(size, max(firstBatch, last/2, read*wanted/found))
	}
	return size
}

// reader reads events for a scan. Goroutines may share it.
type reader struct {
	*Scan
	g              *archive.Generation
	mayHoldSecrets *roaring.Bitmap // events in which masking may find more than the known values
	kept           atomic.Int64    // bytes
}

// findHits returns those of some events that have a match. It reads them on several
// cores and in their stored order, so that a block is decompressed once.
func (r *reader) findHits(ctx context.Context, docs []uint32) map[uint32]Hit {
	docs = slices.Sorted(slices.Values(docs))
	all, share := make([]Hit, len(docs)), max(2, len(docs)/(8*blob.Workers()))
	blob.Each((len(docs)+share-1)/share, func(i int) {
		for at := i * share; at < min(len(docs), (i+1)*share) && ctx.Err() == nil; at++ {
			all[at] = r.examine(docs[at])
		}
	})
	hits := map[uint32]Hit{}
	for _, hit := range all {
		if hit.Lines > 0 {
			hits[hit.Doc] = hit
		}
	}
	return hits
}

// examine counts the matching lines of an event.
func (r *reader) examine(doc uint32) Hit {
	id, event := r.g.Event(doc)
	s := r.Pattern.subjectOf(textOf(event))
	joinsLines := func() bool { return r.mayHoldSecrets.Contains(doc) || r.g.Known.SpansLines(s.text) }
	if !r.Pattern.mayMatch(s, joinsLines) {
		return Hit{}
	}
	if masked := r.Masker.Mask(s.text); masked != s.text {
		s = r.Pattern.subjectOf(masked)
	}
	most := r.Lines
	if r.OnePerSession {
		most = 1
	}
	hit := Hit{Doc: doc, Lines: r.Pattern.count(s, most)}
	if hit.Lines > 0 && r.kept.Add(int64(len(s.text)+len(event.Result))) <= keptBytes {
		hit.kept = &MaskedEvent{id, event, s.text}
	}
	return hit
}
