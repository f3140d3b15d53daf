package history

import (
	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/schema"
	"ctx/engine/record"
)

// OriginalsOf returns every state of every file of the sessions or sources with those keys.
func (h *Reader) OriginalsOf(keys ...uint64) (states []*record.Original) {
	for doc := range roaring.Values(h.WithTags(keyTags(schema.TagOriginal, keys)...)) {
		if state, ok := h.Record(doc).Body.(*record.Original); ok {
			states = append(states, state)
		}
	}
	return states
}

// OriginalState returns the Original with that id, or nil.
func (h *Reader) OriginalState(id record.ID) *record.Original {
	return BodyOf[*record.Original](h, id.Key())
}

// Piece returns the piece with that id, or nil.
func (h *Reader) Piece(id record.ID) *record.Piece { return BodyOf[*record.Piece](h, id.Key()) }

// Image returns the image with that id, or nil.
func (h *Reader) Image(id record.ID) *record.Image { return BodyOf[*record.Image](h, id.Key()) }

// Keeping returns what the store last did about a source's originals, or nil.
func (h *Reader) Keeping(source record.ID) *record.Keeping {
	return BodyOf[*record.Keeping](h, (&record.Keeping{Source: source}).ID().Key())
}

// Keepings returns the Stamp and Outcome of each Keeping, by its source's key. It reads no record.
func (h *Reader) Keepings() map[uint64]record.Keeping {
	all := map[uint64]record.Keeping{}
	for doc := range roaring.Values(h.Where(func(c schema.Class) bool { return c.Kind() == record.KindKeeping })) {
		all[h.SessionKey(doc)] = record.Keeping{
			Stamp:   h.Stamp(doc),
			Outcome: record.Outcome(h.Index.Value(schema.ColSequence, doc)),
		}
	}
	return all
}
