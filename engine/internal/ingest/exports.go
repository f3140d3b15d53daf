package ingest

import (
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/record"
)

// name identifies a session within a source. It includes the provider, because an export holds sessions of several.
type name struct{ provider, native string }

func nameOf(s *record.Session) name { return name{s.Provider, s.Native} }

// heldNote is an exported note whose chunks wait until all of them are read,
// because a forgotten text may run over several.
type heldNote struct {
	session  *record.Session
	sections *ledger.Sections
	chunks   []record.Record
}

// Restore implements provider.Restorer.
func (w *worker) Restore(s *record.Session, id record.ID, e *record.Event) {
	if w.note != nil && nameOf(w.note.session) != nameOf(s) {
		w.restoreNote()
	}
	if w.note == nil && e != nil && s.IsNote() {
		if sections := w.batch.Sections(); sections != nil {
			w.note = &heldNote{session: s.Clone(), sections: sections}
		}
	}
	if w.note == nil || e == nil {
		w.restore(s, id, e)
		return
	}
	e.Session = s.ID()
	e.Sequence = uint64(len(w.note.chunks) + 1)
	stored, _ := record.Append(nil, record.Record{ID: id, Body: e})
	chunk, _, _ := record.Decode(string(stored)) // a copy that outlives the line
	w.note.sections.Learn(chunk)
	w.note.chunks = append(w.note.chunks, chunk)
}

// restoreNote restores the chunks that are held, if any are.
func (w *worker) restoreNote() {
	note := w.note
	if note == nil {
		return
	}
	w.note = nil
	note.sections.Learn(record.Record{ID: note.session.ID(), Body: note.session})
	for _, r := range note.chunks {
		if chunk, ok := r.Body.(*record.Event); ok {
			note.sections.Clean(r.ID, chunk)
			w.restore(note.session, r.ID, chunk)
		}
	}
}

// restore adds an exported session, or one of its events. It never changes what Core has, since
// the export may be masked, or older.
func (w *worker) restore(s *record.Session, id record.ID, e *record.Event) {
	base := w.batch.Base()
	if e != nil {
		w.sent++
		e.Via = record.ViaExport
	}
	if s.IsNote() {
		// Another version of a note has other chunks, which must not be mixed with these.
		if kept := base.Session(s.ID().Key()); kept != nil && kept.Source != w.task.id {
			return
		}
	}
	if e != nil {
		if _, known := base.Find(id.Key()); known {
			if w.run.claim(w, s.ID(), true) {
				w.open(&record.Session{Provider: s.Provider, Native: s.Native}).Pass(id)
			}
			return
		}
	}
	if w.sessions[nameOf(s)] == nil {
		if _, known := base.Find(s.ID().Key()); !known {
			w.Session(s)
		}
	}
	if e != nil {
		w.add(nameOf(s), id, e)
	}
	if note := w.sessions[nameOf(s)]; note != nil && note.Labels == "" {
		note.Labels = s.Labels
	}
}

// Contradicts implements provider.ConflictChecker.
func (w *worker) Contradicts(native, key string, e *record.Event) bool {
	base := w.batch.Base()
	doc, ok := base.Find(record.EventID(w.task.Provider.Name, native, key).Key())
	if !ok {
		return false
	}
	if base.IsPastEnd(doc, w.task.id) { // the file has it only once
		return false
	}
	_, earlier := base.Event(doc)
	later := *e
	later.Flags = earlier.Flags // what ctx itself printed is forgotten by a rule of its own
	w.batch.Clean(&later)
	return earlier.Source == w.task.id && (earlier.Text != later.Text || earlier.Arguments != later.Arguments)
}

// Stored implements provider.Archived.
func (w *worker) Stored(native, key string) *record.Event {
	base := w.batch.Base()
	doc, ok := base.Find(record.EventID(w.task.Provider.Name, native, key).Key())
	if !ok {
		return nil
	}
	e, _ := base.Record(doc).Body.(*record.Event)
	return e
}
