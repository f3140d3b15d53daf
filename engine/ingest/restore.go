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
}
