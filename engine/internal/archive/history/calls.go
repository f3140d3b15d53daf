package history

import (
	"math"

	"ctx/engine/internal/archive/schema"
	"ctx/engine/record"
)

// Partner returns the result of a tool call, or the call of a result. Some agents
// reuse call ids, so that is the nearest in the session: after a call, or before a result.
func (h *Reader) Partner(doc uint32) (partner uint32, ok bool) {
	want, way := record.ToolCall, Earlier
	if h.Class(doc).Type() == record.ToolCall {
		want, way = record.ToolOutput, Later
	}
	session, call := h.SessionKey(doc), h.Index.Value(schema.ColCall, doc)
	if call == 0 {
		return 0, false
	}
	// distance counts events. What lies on the wrong side is further than all else.
	at := int64(h.Sequence(doc))
	distance := func(other uint32) int64 {
		steps := (int64(h.Sequence(other)) - at) * int64(way)
		if steps < 0 {
			return math.MaxUint32 - steps
		}
		return steps
	}
	// Mostly the two are stored close together and in order, and need no look-up.
	for steps := int64(1); steps < nearby; steps++ {
		other := doc + uint32(steps*int64(way))
		if other >= uint32(h.Index.Len()) { // before record 0, it wraps around
			break
		}
		if h.Index.Value(schema.ColCall, other) == call && h.isCurrent(other, session, want) && distance(other) == steps {
			return other, true
		}
	}
	for other := range h.Index.Between(schema.ColCall, call, call) {
		if h.isCurrent(other, session, want) && (!ok || distance(other) < distance(partner)) {
			partner, ok = other, true
		}
	}
	return partner, ok
}

// Call returns a session's latest tool call with that id.
func (h *Reader) Call(session uint64, id string) (uint32, bool) {
	doc, ok := h.lookUpCall(session, schema.CallKey(session, id), record.ToolCall, uint32(h.Index.Len()))
	if ok { // so far only 32 bits of a hash agree
		_, call := h.Event(doc)
		ok = call.CallID == id
	}
	return doc, ok
}

// RecentCall returns the session's tool call with that id that was stored last. Only a hash of the id is compared.
func (h *Reader) RecentCall(session uint64, id string) (uint32, bool) {
	return h.findCall(session, schema.CallKey(session, id), record.ToolCall, uint32(h.Index.Len()))
}

// findCall takes the match nearest to a record, since some agents reuse call ids.
func (h *Reader) findCall(session, call uint64, want record.Type, near uint32) (uint32, bool) {
	for step := uint32(0); step < nearby && call != 0; step++ { // a call is seldom far from its result
		for _, doc := range [...]uint32{near - step, near + step} {
			if doc < uint32(h.Index.Len()) && h.Index.Value(schema.ColCall, doc) == call && h.isCurrent(doc, session, want) {
				return doc, true
			}
		}
	}
	return h.lookUpCall(session, call, want, near)
}

// lookUpCall is findCall for a match that is not expected nearby.
func (h *Reader) lookUpCall(session, call uint64, want record.Type, near uint32) (best uint32, ok bool) {
	distance := func(doc uint32) uint32 { return max(doc, near) - min(doc, near) }
	for doc := range h.Index.Between(schema.ColCall, call, call) {
		if h.isCurrent(doc, session, want) && (!ok || distance(doc) < distance(best)) {
			best, ok = doc, true
		}
	}
	return best, ok
}

func (h *Reader) isCurrent(doc uint32, session uint64, want record.Type) bool {
	return h.Class(doc).Type() == want && h.SessionKey(doc) == session && !h.dead.Contains(doc)
}

// Status returns how a tool call ended, given the call or its result.
func (h *Reader) Status(doc uint32) record.Status {
	if h.Class(doc).Type() == record.ToolCall {
		if result, ok := h.Partner(doc); ok {
			doc = result
		}
	}
	return h.Class(doc).Status()
}
