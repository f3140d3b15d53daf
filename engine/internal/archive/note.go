package archive

import (
	"time"

	"ctx/engine/internal/forget/ledger"
	"ctx/engine/record"
)

// Note is a note that a Writer's batch changes. It is valid until Commit, which
// stores it as it then stands.
//
// A session's events are numbered and put in order by the Writer. A note's chunks
// are numbered by the caller, who also keeps its Events and Outline.
type Note struct {
	*record.Session
	open *Session
}

// Note opens a note for changes. name gives its id, and any fields to update.
func (w *Writer) Note(name *record.Session) Note {
	s := w.Session(name)
	return Note{&s.Session, s}
}

// Forgotten reports that the ledger names the note, so nothing of it is stored.
func (n Note) Forgotten() bool { return n.open.Forgotten }

// Claim says that the note was made on this machine, unless it is known to be from another.
func (n Note) Claim() { n.open.Claim() }

// PutChunk stores a chunk of a note under the number in its Sequence, unless Core
// already has the same.
func (n Note) PutChunk(id record.ID, chunk *record.Event) {
	s := n.open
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
	s.Updated = max(s.Updated, chunk.Time)
	s.added = true
	w.add(record.Record{ID: id, Revision: before.revision + 1, Body: chunk}, chunk.Sequence)
}

// RetireChunk says that a note no longer has the chunk with that record number.
func (n Note) RetireChunk(doc uint32, now int64) {
	g := n.open.writer.base
	n.PutChunk(g.Record(doc).ID, &record.Event{Type: record.Note, Flags: record.Retired, Time: now, Sequence: g.Arrival(doc)})
}

// RedactNote takes forgotten text out of a note's whole text, before it is cut.
func (w *Writer) RedactNote(text string) string { return w.ledger.RedactNote(text) }

// Sections returns the ledger's search of notes that arrive already cut, or nil if there is nothing to seek.
func (w *Writer) Sections() *ledger.Sections { return w.ledger.NewSections() }

// dateEdit dates a note that was edited here. The time is later than that of its previous text,
// even if the clock has gone back.
func (s *Session) dateEdit() {
	if s.Digest != s.storedDigest {
		s.Edition.Written = max(time.Now().UnixMicro(), s.Edition.Written+1)
	}
}
