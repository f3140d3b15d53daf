package archive

import (
	"ctx/engine/record"
)

// A note's chunks are stored once, and its record.Outline says where each now stands.

// PutChunk stores a chunk of a note under the number in its Sequence, unless Core
// already has the same. The caller keeps the note's Events and Outline.
func (s *Session) PutChunk(id record.ID, chunk *record.Event) {
	if s.refused() {
		return
	}
	w := s.writer
	chunk.Session = s.id
	w.ledger.Clean(chunk)
	before, known := w.written[id]
	if doc, stored := w.base.Find(id.Key()); stored && !known {
		r, content := w.base.packs.Decode(doc)
		before = version{revision: r.Revision, digest: content.Digest(), sequence: w.base.Arrival(doc)}
	}
	var digest uint64
	w.buffer, digest = record.Append(w.buffer[:0], record.Record{Body: chunk})
	switch {
	case before.revision == 0:
		w.Added++
	case digest == before.digest && chunk.Sequence == before.sequence:
		return
	default:
		w.Revised++
	}
	s.Updated, s.added = max(s.Updated, chunk.Time), true
	w.add(record.Record{ID: id, Revision: before.revision + 1, Body: chunk}, chunk.Sequence)
}

// RetireChunk says that a note no longer has the chunk with that record number.
func (s *Session) RetireChunk(doc uint32, time int64) {
	g := s.writer.base
	s.PutChunk(g.Record(doc).ID, &record.Event{Type: record.Note, Flags: record.Retired, Time: time, Sequence: g.Arrival(doc)})
}
