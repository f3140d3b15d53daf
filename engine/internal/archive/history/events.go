package history

import (
	"cmp"
	"iter"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/schema"
	"ctx/engine/record"
)

// reordered returns the keys of the sessions whose events did not arrive in order. They are few,
// so listing them once is cheaper than asking for each session that is shown.
func (h *Reader) reordered() map[uint64]bool {
	if keys := h.reorderedKeys.Load(); keys != nil {
		return *keys
	}
	keys := map[uint64]bool{}
	for doc := range roaring.Values(h.WithTags(schema.TagOutlined)) {
		keys[h.SessionKey(doc)] = true
	}
	h.reorderedKeys.Store(&keys)
	return keys
}

// InOrder yields a session's events in order, and costs little if only the first are taken.
func (h *Reader) InOrder(session uint64) iter.Seq[uint32] {
	events := h.Index.Tagged(schema.KeyTag(schema.TagSession, session))
	if h.isStoredInOrder(session, events) {
		return roaring.Values(events)
	}
	return slices.Values(h.sortBySequence(events))
}

// Timeline returns a session's events in order. A retired chunk is in no session.
func (h *Reader) Timeline(session uint64) []uint32 {
	events := h.Index.Tagged(schema.KeyTag(schema.TagSession, session))
	if h.isStoredInOrder(session, events) {
		return events.ToArray()
	}
	return h.sortBySequence(events)
}

// isStoredInOrder reports that the events' record numbers are in the session's order. They are
// not if an event was revised or arrived late, nor for a note's chunks.
func (h *Reader) isStoredInOrder(session uint64, events *roaring.Bitmap) bool {
	return events.IsEmpty() || !events.Intersects(h.dead) && !h.Class(events.Minimum()).IsChunk() && !h.reordered()[session]
}

func (h *Reader) sortBySequence(events *roaring.Bitmap) []uint32 {
	docs := roaring.AndNot(events, h.dead).ToArray()
	keys := make([]uint64, len(docs))
	for i, doc := range docs {
		keys[i] = h.Sequence(doc)<<32 | uint64(doc)
	}
	slices.Sort(keys)
	for i, key := range keys {
		docs[i] = uint32(key)
	}
	return docs
}

// Direction is a way to walk through a session.
type Direction int

// The directions.
const (
	Earlier Direction = -1
	Later   Direction = 1
)

// nearby is how far a scan of neighbouring records goes. Up to there, it costs less than one look-up in every segment.
const nearby = 256

// Walk yields the events of doc's session on one side of it, the nearest first.
func (h *Reader) Walk(doc uint32, way Direction) iter.Seq[uint32] {
	if h.Excerpt != nil {
		return h.walkExcerpt(doc, way)
	}
	return func(yield func(uint32) bool) {
		// Most of a session lies in order and close together, and needs no look-up.
		session, at := h.SessionKey(doc), h.Sequence(doc)
		_, scattered := h.timelines.Load(session)
		for next, gap := doc+uint32(way), 0; !scattered && next < uint32(h.Index.Len()) && gap < nearby; next += uint32(way) {
			gap++
			if h.SessionKey(next) != session ||
				h.Sequence(next) != at+uint64(way) ||
				!h.Class(next).IsEvent() ||
				h.dead.Contains(next) {
				continue
			}
			at, gap = at+uint64(way), 0
			if !yield(next) {
				return
			}
		}
		if h.ends(doc, at, way) {
			return
		}
		timeline := h.sharedTimeline(session)
		i, found := h.Seek(timeline, at)
		if found || way == Earlier {
			i += int(way)
		}
		for i >= 0 && i < len(timeline) && yield(timeline[i]) {
			i += int(way)
		}
	}
}

// sharedTimeline is Timeline for callers that only read it. A search walks one session many times.
func (h *Reader) sharedTimeline(session uint64) []uint32 {
	timeline, ok := h.timelines.Load(session)
	if !ok {
		timeline, _ = h.timelines.LoadOrStore(session, h.Timeline(session))
	}
	return timeline.([]uint32)
}

// ends reports that an event's session has none beyond a sequence number.
func (h *Reader) ends(event uint32, sequence uint64, way Direction) bool {
	if way == Earlier {
		return sequence <= 1
	}
	doc, ok := h.FindSessionOf(event)
	return ok && sequence == h.Index.Value(schema.ColSequence, doc)
}

// Seek returns where a sequence number is, or would be, in a timeline.
func (h *Reader) Seek(timeline []uint32, sequence uint64) (int, bool) {
	return slices.BinarySearchFunc(timeline, sequence, func(doc uint32, sequence uint64) int {
		return cmp.Compare(h.Sequence(doc), sequence)
	})
}

// Conclusion returns the last answer after doc in its turn.
func (h *Reader) Conclusion(doc uint32) (answer uint32, ok bool) {
	for later := range h.Walk(doc, Later) {
		if class := h.Class(later); class.IsAnswer() {
			answer, ok = later, true
		} else if class.IsRequest() && (ok || !h.Class(doc).IsRequest()) { // a person may ask twice before an answer
			break
		}
	}
	return answer, ok
}

// layout returns the outline of the note or session with that key.
func (h *Reader) layout(note uint64) record.Layout {
	if cached, ok := h.layouts.Load(note); ok {
		return cached.(record.Layout)
	}
	var layout record.Layout
	if doc, ok := h.Find(note); ok && h.withOutline().Contains(doc) {
		layout = h.Session(note).Outline.Layout()
	}
	h.layouts.Store(note, layout)
	return layout
}

// outlinedPlace returns the place that its session's outline gives an event.
func (h *Reader) outlinedPlace(doc uint32) uint64 {
	place, _ := h.layout(h.SessionKey(doc)).Find(h.Index.Value(schema.ColSequence, doc))
	return place
}

// IsPastEnd reports that an event lies beyond the last one that a source had when
// it was last read. If the source gave it, the source has since been cut short.
func (h *Reader) IsPastEnd(doc uint32, source record.ID) bool {
	s := h.Session(h.SessionKey(doc))
	if s == nil || s.Ends.Of(source) == 0 {
		return false
	}
	end, _ := s.Outline.Layout().Find(s.Ends.Of(source))
	return h.Sequence(doc) > end
}

// FirstRequest returns the start of a session's first request. It is for a session whose own
// Request field was cleared by a forget.
func (h *Reader) FirstRequest(session uint64) string {
	for doc := range h.InOrder(session) {
		if request := h.RequestAt(doc); request != "" {
			return request
		}
	}
	return ""
}

// RequestAt returns what a session's Request would be if it began with that event, or "".
func (h *Reader) RequestAt(doc uint32) string {
	if h.Class(doc).IsRequest() {
		if _, e := h.Event(doc); schema.IsOpening(e) {
			return schema.RequestOf(e.Text)
		}
	}
	return ""
}

// withOutline returns the sessions and notes that have an outline, which spares reading the records of the others.
func (h *Reader) withOutline() *roaring.Bitmap {
	docs := h.outlined.Load()
	if docs == nil {
		docs = h.Index.Tagged(schema.TagOutlined, schema.TagNoteOutlined)
		h.outlined.Store(docs)
	}
	return docs
}
