// Package history looks things up in one generation of the archive: sessions,
// events and their order, tool calls, forks, notes and the places where work was done.
//
// A "doc" is a record's number, which is also that of its document in the index.
// A "key" is the first 64 bits of an id. A record is "current" unless a later
// revision supersedes it.
//
// Goroutines may share a Reader. Its methods run inside a blob.Guard, as
// archive.Store.View provides, and what they return stays valid after the files are closed.
package history

import (
	"errors"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/project"
	"ctx/engine/internal/secret/known"
	"ctx/engine/record"
	"ctx/segment"
	"ctx/segment/storage/blob"
)

// ErrIndex marks a missing, outdated or damaged index, which a rebuild repairs.
var ErrIndex = errors.New("the search index cannot be used")

// Reader looks up the sessions and events of one generation.
type Reader struct {
	Index  *segment.Index // nil if only the packs were opened; then only Record works
	Known  *known.Set     // the credentials to mask in its records
	Notes  Notes
	Places Places
	// Excerpt is set if the records are those of one, and not of packs.
	Excerpt *Excerpt

	packs   *pack.Set
	dead    *roaring.Bitmap        // the records that a later revision supersedes
	replies func() *roaring.Bitmap // superseded ones too; shared, so never changed

	layouts       sync.Map                        // a record.Layout by its session's key
	timelines     sync.Map                        // of the sessions that Walk found scattered, by key
	abandoned     sync.Map                        // a bitmap by its session's key; see Abandoned
	reorderedKeys atomic.Pointer[map[uint64]bool] // see reordered
	outlined      atomic.Pointer[roaring.Bitmap]  // see withOutline
}

// NewReader returns a reader of packs and their index. The caller keeps them open while it is in use.
func NewReader(packs *pack.Set, index *segment.Index, dead *roaring.Bitmap, secrets *known.Set, machines project.Machines) *Reader {
	h := &Reader{Index: index, Known: secrets, packs: packs, dead: dead}
	h.Notes = Notes{h}
	h.replies = sync.OnceValue(func() *roaring.Bitmap { return index.Tagged(schema.TagReply) })
	h.Places = Places{h: h, machines: machines}
	h.Places.atlas = sync.OnceValue(func() *project.Atlas { return project.NewAtlas(h.Places.Evidence()) })
	return h
}

// Record returns the record of that number.
func (h *Reader) Record(doc uint32) record.Record {
	if h.Excerpt != nil {
		return h.Excerpt.record(doc)
	}
	return h.packs.Record(doc)
}

// Event returns the event of that number, and its id.
func (h *Reader) Event(doc uint32) (record.ID, *record.Event) {
	r := h.Record(doc)
	e, ok := r.Body.(*record.Event)
	if !ok {
		blob.Abort(ErrIndex)
	}
	if e.IsChunk() {
		h.Notes.placeChunk(doc, e)
	} else {
		e.Sequence = h.Sequence(doc)
	}
	return r.ID, e
}

// Session returns the current state of the session with that key, or nil.
func (h *Reader) Session(key uint64) *record.Session { return BodyOf[*record.Session](h, key) }

// Cursor returns the current state of the cursor with that key, or nil.
func (h *Reader) Cursor(key uint64) *record.Cursor { return BodyOf[*record.Cursor](h, key) }

// BodyOf returns the current body of the record with that key, or nil if it has none of type T.
func BodyOf[T record.Body](h *Reader, key uint64) (body T) {
	if doc, ok := h.Find(key); ok {
		body, _ = h.Record(doc).Body.(T)
	}
	return body
}

// Numbers counts from one record up to another for a long pass, keeping few pages resident.
func (h *Reader) Numbers(from, to uint32) iter.Seq[uint32] { return h.packs.Numbers(from, to) }
