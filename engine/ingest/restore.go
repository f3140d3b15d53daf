package ingest

import "ctx/engine/record"

// name is what a source calls a session. Only an export speaks of several providers.
type name struct{ provider, native string }

func nameOf(s *record.Session) name { return name{s.Provider, s.Native} }

// Restore implements provider.Restorer. It never changes what Core has: the
// export may be masked, or older.
func (w *worker) Restore(s *record.Session, id record.ID, e *record.Event) {
	base := w.batch.Base()
	if e != nil {
		w.sent++
		e.Via = record.ViaExport
	}
	if s.Provider == record.NotesProvider {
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

// Contradicts implements provider.Rememberer.
func (w *worker) Contradicts(native, key string, e *record.Event) bool {
	base := w.batch.Base()
	doc, ok := base.Find(record.EventID(w.task.Provider.Name, native, key).Key())
	if !ok {
		return false
	}
	_, earlier := base.Event(doc)
	later := *e
	later.Flags = earlier.Flags // what ctx itself printed is forgotten by a rule of its own
	w.batch.Clean(&later)
	return earlier.Source == w.task.id && (earlier.Text != later.Text || earlier.Arguments != later.Arguments)
}
