package history

import (
	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/schema"
	"ctx/engine/record"
)

// Handover returns the handover with that id, or nil.
func (h *Reader) Handover(id record.ID) *record.Handover {
	return BodyOf[*record.Handover](h, id.Key())
}

// Handovers returns every handover, in the order in which they were stored.
func (h *Reader) Handovers() (all []*record.Handover) {
	for doc := range roaring.Values(h.Where(func(c schema.Class) bool { return c.Kind() == record.KindHandover })) {
		if handover, ok := h.Record(doc).Body.(*record.Handover); ok {
			all = append(all, handover)
		}
	}
	return all
}
