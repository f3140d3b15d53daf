package history

import (
	"cmp"
	"iter"
	"slices"

	"ctx/engine/internal/archive/schema"
	"ctx/engine/record"
)

// Copies yields the events that share doc's origin, itself among them.
func (h *Reader) Copies(doc uint32) iter.Seq[uint32] {
	origin := h.OriginKey(doc)
	if origin == 0 {
		return slices.Values([]uint32{doc})
	}
	return h.WithOrigin(origin)
}

// WithOrigin yields the events whose origin has that key, superseded ones too.
func (h *Reader) WithOrigin(key uint64) iter.Seq[uint32] {
	return h.Index.Between(schema.ColOrigin, key, key)
}

// Original returns the event that doc is a copy of, or doc itself.
func (h *Reader) Original(doc uint32) uint32 {
	origin := h.OriginKey(doc)
	if origin == 0 {
		return doc
	}
	best := doc
	for other := range h.Index.Between(schema.ColOrigin, origin, origin) {
		if other != best && !h.dead.Contains(other) && h.ComparePrecedence(other, best) < 0 {
			best = other
		}
	}
	return best
}

// ComparePrecedence orders two like events by their claim to be the original:
// the one that is not marked as a copy, then the earlier one, then the one in
// the session that began first. It does not depend on the order of import.
func (h *Reader) ComparePrecedence(a, b uint32) int {
	copied := func(doc uint32) int {
		if h.Class(doc).Has(record.Copied) {
			return 1
		}
		return 0
	}
	if order := cmp.Or(copied(a)-copied(b), cmp.Compare(h.Time(a), h.Time(b))); order != 0 {
		return order
	}
	sa, sb := h.SessionKey(a), h.SessionKey(b)
	if sa == sb {
		return cmp.Compare(h.Sequence(a), h.Sequence(b))
	}
	return cmp.Or(cmp.Compare(h.started(sa), h.started(sb)), cmp.Compare(sa, sb))
}

func (h *Reader) started(session uint64) int64 {
	if doc, ok := h.Find(session); ok {
		return int64(h.Index.Value(schema.ColDigest, doc))
	}
	return 0
}

// Parent returns the session that s came from. A fork that never names its
// parent is known by the turns that it starts with.
func (h *Reader) Parent(s *record.Session) (record.ID, record.Relation) {
	if s.Parent != "" {
		return record.SessionID(s.Provider, s.Parent), s.Relation
	}
	if !s.Resumes.IsZero() {
		return s.Resumes, record.Fork
	}
	var parent uint64
	key := s.ID().Key()
	for doc := range h.InOrder(key) {
		if !h.Class(doc).IsSaid() {
			continue
		}
		owner := h.SessionKey(h.Original(doc))
		if owner == key {
			break
		}
		parent = owner // the last one, in a fork of a fork
	}
	if parent != 0 {
		if p := h.Session(parent); p != nil {
			return p.ID(), record.Fork
		}
	}
	return record.ID{}, s.Relation
}

// StandIn follows an event that a join retired as a duplicate to the event that was kept. For any
// other it returns doc.
func (h *Reader) StandIn(doc uint32) uint32 {
	// An event that stands in for one may be retired by a later join. There is a step for each store.
	for range 4 {
		if class := h.Class(doc); !class.Has(record.Joined) || !class.Has(record.Retired) {
			break
		}
		next, ok := h.Find(h.OriginKey(doc))
		if !ok || h.Class(next).Kind() != record.KindEvent {
			break
		}
		doc = next
	}
	return doc
}
