package archive

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

// Event returns the event of that number, and its id.
func (g *Generation) Event(doc uint32) (record.ID, *record.Event) {
	r := g.Record(doc)
	e, ok := r.Body.(*record.Event)
	if !ok {
		blob.Abort(ErrIndex)
	}
	if e.Type == record.Note {
		g.placeChunk(doc, e)
	} else {
		e.Sequence = g.Sequence(doc)
	}
	return r.ID, e
}

// Session returns the current state of the session with that key, or nil.
func (g *Generation) Session(key uint64) *record.Session { return bodyOf[*record.Session](g, key) }

// Cursor returns the current state of the cursor with that key, or nil.
func (g *Generation) Cursor(key uint64) *record.Cursor { return bodyOf[*record.Cursor](g, key) }

func bodyOf[T record.Body](g *Generation, key uint64) (body T) {
	if doc, ok := g.Find(key); ok {
		body, _ = g.Record(doc).Body.(T)
	}
	return body
}

// reordered returns the keys of the sessions whose events did not arrive in their
// order. They are few, so one look-up spares one for each session that is shown.
func (g *Generation) reordered() map[uint64]bool {
	if keys := g.outlined.Load(); keys != nil {
		return *keys
	}
	keys := map[uint64]bool{}
	for doc := range roaring.Values(g.current(tagOutlined)) {
		keys[g.SessionKey(doc)] = true
	}
	g.outlined.Store(&keys)
	return keys
}

// InOrder yields a session's events in order, and costs little if only the first are taken.
func (g *Generation) InOrder(session uint64) iter.Seq[uint32] {
	events := g.Index.Tagged(keyTag(tagSession, session))
	if g.isStoredInOrder(session, events) {
		return roaring.Values(events)
	}
	return slices.Values(g.sortBySequence(events))
}

// Timeline returns a session's events in order. A retired chunk is in no session.
func (g *Generation) Timeline(session uint64) []uint32 {
	events := g.Index.Tagged(keyTag(tagSession, session))
	if g.isStoredInOrder(session, events) {
		return events.ToArray()
	}
	return g.sortBySequence(events)
}

// isStoredInOrder holds unless an event was revised or came late, or they are a note's.
func (g *Generation) isStoredInOrder(session uint64, events *roaring.Bitmap) bool {
	return events.IsEmpty() || !events.Intersects(g.Dead) && g.Class(events.Minimum()).Type() != record.Note && !g.reordered()[session]
}

func (g *Generation) sortBySequence(events *roaring.Bitmap) []uint32 {
	docs := roaring.AndNot(events, g.Dead).ToArray()
	keys := make([]uint64, len(docs))
	for i, doc := range docs {
		keys[i] = g.Sequence(doc)<<32 | uint64(doc)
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

// nearby is how many records cost less to look at than one look-up in every segment.
const nearby = 256

// Walk yields the events of doc's session on one side of it, the nearest first.
func (g *Generation) Walk(doc uint32, way Direction) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		// Most of a session lies in order and close together, and needs no look-up.
		session, at := g.SessionKey(doc), g.Sequence(doc)
		for next, gap := doc+uint32(way), 0; next < uint32(g.Index.Len()) && gap < nearby; next += uint32(way) {
			gap++
			if g.SessionKey(next) != session || g.Sequence(next) != at+uint64(way) || !g.Class(next).IsEvent() || g.Dead.Contains(next) {
				continue
			}
			at, gap = at+uint64(way), 0
			if !yield(next) {
				return
			}
		}
		if g.ends(session, at, way) {
			return
		}
		timeline := g.Timeline(session)
		i, found := g.Seek(timeline, at)
		if found || way == Earlier {
			i += int(way)
		}
		for i >= 0 && i < len(timeline) && yield(timeline[i]) {
			i += int(way)
		}
	}
}

// ends reports that a session has no event beyond a sequence number.
func (g *Generation) ends(session, sequence uint64, way Direction) bool {
	if way == Earlier {
		return sequence <= 1
	}
	doc, ok := g.Find(session)
	return ok && sequence == g.Index.Value(colSequence, doc)
}

// Seek returns where a sequence number is, or would be, in a timeline.
func (g *Generation) Seek(timeline []uint32, sequence uint64) (int, bool) {
	return slices.BinarySearchFunc(timeline, sequence, func(doc uint32, sequence uint64) int { return cmp.Compare(g.Sequence(doc), sequence) })
}

// Conclusion returns the last answer after doc in its turn.
func (g *Generation) Conclusion(doc uint32) (answer uint32, ok bool) {
	for later := range g.Walk(doc, Later) {
		if class := g.Class(later); class.IsAnswer() {
			answer, ok = later, true
		} else if class.IsRequest() && (ok || !g.Class(doc).IsRequest()) { // a person may ask twice before an answer
			break
		}
	}
	return answer, ok
}

// Partner returns the result of a tool call, or the call of a result. Some agents
// reuse call ids, so that is the nearest in the session: after a call, or before a result.
func (g *Generation) Partner(doc uint32) (partner uint32, ok bool) {
	want, way := record.ToolCall, Earlier
	if g.Class(doc).Type() == record.ToolCall {
		want, way = record.ToolOutput, Later
	}
	session, call := g.SessionKey(doc), g.Index.Value(colCall, doc)
	if call == 0 {
		return 0, false
	}
	// distance counts events. What lies on the wrong side is further than all else.
	at := int64(g.Sequence(doc))
	distance := func(other uint32) int64 {
		steps := (int64(g.Sequence(other)) - at) * int64(way)
		if steps < 0 {
			return math.MaxUint32 - steps
		}
		return steps
	}
	// Mostly the two are stored close together and in order, and need no look-up.
	for other, steps := doc+uint32(way), int64(1); other < uint32(g.Index.Len()) && steps < nearby; other, steps = other+uint32(way), steps+1 {
		if g.Index.Value(colCall, other) == call && g.isCurrent(other, session, want) && distance(other) == steps {
			return other, true
		}
	}
	for other := range g.Index.Between(colCall, call, call) {
		if g.isCurrent(other, session, want) && (!ok || distance(other) < distance(partner)) {
			partner, ok = other, true
		}
	}
	return partner, ok
}

// Call returns a session's latest tool call with that id.
func (g *Generation) Call(session uint64, id string) (uint32, bool) {
	doc, ok := g.lookUpCall(session, callKey(session, id), record.ToolCall, g.Records())
	if ok { // so far only 32 bits of a hash agree
		_, call := g.Event(doc)
		ok = call.CallID == id
	}
	return doc, ok
}

// findCall takes the match nearest to a record, since some agents reuse call ids.
func (g *Generation) findCall(session, call uint64, want record.Type, near uint32) (uint32, bool) {
	for step := uint32(0); step < nearby && call != 0; step++ { // a call is seldom far from its result
		for _, doc := range [...]uint32{near - step, near + step} {
			if doc < uint32(g.Index.Len()) && g.Index.Value(colCall, doc) == call && g.isCurrent(doc, session, want) {
				return doc, true
			}
		}
	}
	return g.lookUpCall(session, call, want, near)
}

// lookUpCall is findCall for a match that is not expected nearby.
func (g *Generation) lookUpCall(session, call uint64, want record.Type, near uint32) (best uint32, ok bool) {
	distance := func(doc uint32) uint32 { return max(doc, near) - min(doc, near) }
	for doc := range g.Index.Between(colCall, call, call) {
		if g.isCurrent(doc, session, want) && (!ok || distance(doc) < distance(best)) {
			best, ok = doc, true
		}
	}
	return best, ok
}

func (g *Generation) isCurrent(doc uint32, session uint64, want record.Type) bool {
	return g.Class(doc).Type() == want && g.SessionKey(doc) == session && !g.Dead.Contains(doc)
}

// Status returns how a tool call ended, given the call or its result.
func (g *Generation) Status(doc uint32) record.Status {
	if g.Class(doc).Type() == record.ToolCall {
		if result, ok := g.Partner(doc); ok {
			doc = result
		}
	}
	return g.Class(doc).Status()
}

// Copies yields the events that share doc's origin, itself among them.
func (g *Generation) Copies(doc uint32) iter.Seq[uint32] {
	origin := g.OriginKey(doc)
	if origin == 0 {
		return slices.Values([]uint32{doc})
	}
	return g.WithOrigin(origin)
}

// WithOrigin yields the events whose origin has that key, superseded ones too.
func (g *Generation) WithOrigin(key uint64) iter.Seq[uint32] {
	return g.Index.Between(colOrigin, key, key)
}

// Original returns the event that doc is a copy of, or doc itself.
func (g *Generation) Original(doc uint32) uint32 {
	origin := g.OriginKey(doc)
	if origin == 0 {
		return doc
	}
	best := doc
	for other := range g.Index.Between(colOrigin, origin, origin) {
		if other != best && !g.Dead.Contains(other) && g.ComparePrecedence(other, best) < 0 {
			best = other
		}
	}
	return best
}

// ComparePrecedence orders two like events by their claim to be the original:
// the one that is not marked as a copy, then the earlier one, then the one in
// the session that began first. It does not depend on the order of import.
func (g *Generation) ComparePrecedence(a, b uint32) int {
	copied := func(doc uint32) int {
		if g.Class(doc).Has(record.Copied) {
			return 1
		}
		return 0
	}
	if order := cmp.Or(copied(a)-copied(b), cmp.Compare(g.Time(a), g.Time(b))); order != 0 {
		return order
	}
	sa, sb := g.SessionKey(a), g.SessionKey(b)
	if sa == sb {
		return cmp.Compare(g.Sequence(a), g.Sequence(b))
	}
	return cmp.Or(cmp.Compare(g.started(sa), g.started(sb)), cmp.Compare(sa, sb))
}

func (g *Generation) started(session uint64) int64 {
	if doc, ok := g.Find(session); ok {
		return int64(g.Index.Value(colDigest, doc))
	}
	return 0
}

// Parent returns the session that s came from. A fork that never names its
// parent is known by the turns that it starts with.
func (g *Generation) Parent(s *record.Session) (record.ID, record.Relation) {
	if s.Parent != "" {
		return record.SessionID(s.Provider, s.Parent), s.Relation
	}
	var parent uint64
	key := s.ID().Key()
	for doc := range g.InOrder(key) {
		if !g.Class(doc).IsSaid() {
			continue
		}
		owner := g.SessionKey(g.Original(doc))
		if owner == key {
			break
		}
		parent = owner // the last one, in a fork of a fork
	}
	if parent != 0 {
		if p := g.Session(parent); p != nil {
			return p.ID(), record.Fork
		}
	}
	return record.ID{}, s.Relation
}
