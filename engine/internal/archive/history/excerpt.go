package history

import (
	"iter"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/project"
	"ctx/engine/internal/secret/known"
	"ctx/engine/record"
	"ctx/segment"
)

// Excerpt is a few records of a history that is kept elsewhere. A Reader of it
// answers as one of a generation does, so the same code ranks and shows both.
type Excerpt struct {
	// Records are sessions and their events. Each session's events stand together and in order.
	Records []record.Record
	// Breaks has the events before which a turn, or the request or answer of one, is missing.
	Breaks roaring.Bitmap
	// Embed has the events that are worth comparing with a query by meaning.
	Embed []uint32
	// Collection is the statistics of the whole history.
	Collection segment.Collection
}

// ReadExcerpt indexes an excerpt, in memory.
func ReadExcerpt(x *Excerpt, secrets *known.Set) *Reader {
	indexer := schema.NewIndexer()
	for _, r := range x.Records {
		indexer.AddRecord(r, 0)
	}
	index := indexer.Sample(x.Collection)
	index.BreakTies(schema.ColTime, schema.ColID)
	h := NewReader(nil, index, roaring.New(), secrets, project.Machines{})
	h.Excerpt = x
	return h
}

// record returns a record that the caller may change.
func (x *Excerpt) record(doc uint32) record.Record {
	r := x.Records[doc]
	switch body := r.Body.(type) {
	case *record.Event:
		r.Body = new(*body)
	case *record.Session:
		r.Body = new(*body)
	}
	return r
}

// walkExcerpt is Walk that ends at a break, beyond which an answer would be to another request.
func (h *Reader) walkExcerpt(doc uint32, way Direction) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for at, next := doc, doc+uint32(way); next < uint32(h.Index.Len()); at, next = next, next+uint32(way) {
			if !h.Class(next).IsEvent() ||
				h.SessionKey(next) != h.SessionKey(doc) ||
				h.Excerpt.Breaks.Contains(max(at, next)) ||
				!yield(next) {
				return
			}
		}
	}
}
