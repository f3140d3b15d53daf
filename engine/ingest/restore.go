package ingest

import "ctx/engine/record"

// name is what a source calls a session. Only an export speaks of several providers.
type name struct{ provider, native string }

func nameOf(s *record.Session) name { return name{s.Provider, s.Native} }

// Restore implements provider.Restorer. It never changes what Core has: the
// export may be masked, or older.
func (w *worker) Restore(s *record.Session, id record.ID, e *record.Event) {
	base := w.batch.Base()
	if s.Provider == record.NotesProvider {
		// Another version of a note has other chunks, which must not be mixed with these.
		if kept := base.Session(s.ID().Key()); kept != nil && kept.Source != w.task.id {
			return
		}
	}
	if e != nil {
		if _, known := base.Find(id.Key()); known {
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

// Earlier implements provider.Rememberer.
func (w *worker) Earlier(native, key string) *record.Event {
	base := w.batch.Base()
	if doc, ok := base.Find(record.EventID(w.task.Provider.Name, native, key).Key()); ok {
		if _, e := base.Event(doc); e.Source == w.task.id {
			return e
		}
	}
	return nil
}
