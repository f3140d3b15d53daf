package history

import (
	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/schema"
)

// Abandoned returns the events of a session that a rewind took back. The notice of each
// rewind names the first of them, so none had to be stored again. Do not change the result.
func (h *Reader) Abandoned(session uint64) *roaring.Bitmap {
	if known, ok := h.abandoned.Load(session); ok {
		return known.(*roaring.Bitmap)
	}
	abandoned := roaring.New()
	var timeline []uint32
	for notice := range roaring.Values(h.WithTags(schema.KeyTag(schema.TagRewind, session))) {
		_, rewind := h.Event(notice)
		first, ok := h.Find(rewind.Abandons.Key())
		if !ok || h.SessionKey(first) != session {
			continue
		}
		if timeline == nil {
			timeline = h.Timeline(session)
		}
		from, _ := h.Seek(timeline, h.Sequence(first))
		to, _ := h.Seek(timeline, rewind.Sequence)
		abandoned.AddMany(timeline[min(from, to):to])
	}
	h.abandoned.Store(session, abandoned)
	return abandoned
}

// IsAbandoned reports an event that a rewind took back.
func (h *Reader) IsAbandoned(doc uint32) bool { return h.Abandoned(h.SessionKey(doc)).Contains(doc) }
