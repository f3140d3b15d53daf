package archive

import (
	"ctx/engine/internal/archive/join"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/record"
)

// This file is how the Writer treats sessions that have other names.
// Package join joins them.

// checkAliases looks at an event before it is added, if its agent stores conversations in several ways.
// The event's source may show that the session was forgotten under another name, or that it is Mixed.
//
// It returns true for a stored event that a join has already moved or retired, here or in the store
// that the event comes from. The caller must skip it, because adding it again would undo the join.
func (s *Session) checkAliases(id record.ID, e *record.Event) (joined bool) {
	if !record.HasSeveralStores(s.Provider) {
		return false
	}
	base, newSource := s.writer.base, s.Source != e.Source
	if newSource && s.writer.ledger.TakesAlias(&s.Session, e.Source) {
		s.Forgotten = true
	}
	s.Mixed = s.Mixed || newSource && !s.Source.IsZero() && s.Provider != record.AiderProvider
	doc, stored := base.Find(id.Key())
	if !stored {
		return false
	}
	if s.Mixed && s.Provider == record.CursorProvider {
		s.takeFromText(doc, e.Source)
	}
	return e.Flags.Has(record.Joined) || base.Class(doc).Has(record.Joined)
}

// takeFromText moves a stored event from Cursor's old text transcript to its newer JSON
// transcript, by storing a revision with the new source. Both files give some events the same id,
// and the two revisions tell a later join that both files have this one.
func (s *Session) takeFromText(doc uint32, source record.ID) {
	w := s.writer
	r := w.base.Record(doc)
	e, isEvent := r.Body.(*record.Event)
	if _, inBatch := w.written[r.ID]; inBatch || !isEvent {
		return
	}
	if join.Succeeds(w.base.Cursor(source.Key()), w.base.Cursor(e.Source.Key())) {
		e.Source = source
		w.add(record.Record{ID: r.ID, Revision: r.Revision + 1, Body: e}, e.Sequence)
	}
}

// Ledger returns the ledger that the Writer follows.
func (w *Writer) Ledger() *ledger.Ledger { return w.ledger }
