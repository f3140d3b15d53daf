package archive

import (
	"context"
	"errors"
	"slices"
	"strings"

	"ctx/engine/internal/project"
	"ctx/engine/record"
)

// This file is how a Writer treats a session that `ctx resume` began from another.
//
// The turns that it inherited are not stored again. So nothing counts twice, and
// whatever is forgotten or excluded of the origin cannot come back through the copy.
// One notice stands in their place, and the session names its origin.

// ErrOriginForgotten is a handover of a session that was forgotten a moment before.
var ErrOriginForgotten = errors.New("the session has just been forgotten")

// RecordHandover stores a handover. It moves h.Time on if another has the same.
func (s *Store) RecordHandover(ctx context.Context, h *record.Handover) error {
	return Retry(ctx, func() error {
		return s.Write(func(w *Writer) error {
			if w.ledger.Names(h.From) {
				return ErrOriginForgotten
			}
			for w.Has(h.ID()) {
				h.Time++
			}
			w.Put(h.ID(), h)
			return w.Commit(ctx)
		})
	})
}

// inherits reports an event that ctx itself wrote from another session's turns. It
// turns the first of those into the notice, and takes a brief out of a prompt.
func (s *Session) inherits(e *record.Event) bool {
	if e.Role == record.User && e.Type == record.Message && s.takeMark(e) {
		return false
	}
	if s.Resumes.IsZero() || e.Text == handoverNotice(s.Resumes) || !e.Abandons.IsZero() {
		return false
	}
	// A Codex fork gives its copies new times. Those that ctx wrote are in no turn, and so have no Origin.
	return e.Time == s.ResumedAt || s.Provider == "codex" && e.Flags.Has(record.Copied) && e.Origin.IsZero()
}

// takeMark reports a prompt with the mark of a handover, and puts the notice in the place of what ctx wrote.
func (s *Session) takeMark(e *record.Event) bool {
	h, start, found := record.FindHandover(e.Text)
	// Any text can imitate a mark, so it counts only if the store has that handover. If a restore has taken
	// the store back to before the handover, it also counts if the ledger names the session that was resumed.
	if !found || !s.writer.Has(h.ID()) && !s.writer.ledger.Names(h.From) {
		return false
	}
	if s.Resumes.IsZero() {
		s.Resumes, s.ResumedAt = h.From, h.Time
	}
	before, after := e.Text[:start], ""
	if end := strings.LastIndex(e.Text, record.BriefEnd); end > start {
		after = e.Text[end+len(record.BriefEnd):]
	}
	// The person may have pasted a brief among words of their own.
	if own := strings.TrimSpace(before + after); own != "" {
		e.Text = own
		return true
	}
	e.Role, e.Type, e.Text = record.System, record.Notice, handoverNotice(h.From)
	e.Flags &^= record.Injected | record.Copied
	return true
}

func handoverNotice(from record.ID) string { return "Resumed from " + from.Short() + "." }

// isRestoredFor reports a folder that a transcript names only because it was put back there. That is the
// case for Gemini, whose transcript is of the project that it lies under. What happened before must not move.
func (s *Session) isRestoredFor(folder string) bool {
	if s.Provider != "gemini" || !s.stored || folder == "" || folder == s.Cwd {
		return false
	}
	if s.restored == nil {
		s.restored = new(slices.ContainsFunc(s.writer.base.Handovers(), func(h *record.Handover) bool {
			return h.From == s.id && h.Native == s.Native
		}))
	}
	return *s.restored
}

// keepFolder gives an event that a restored transcript repeats the folder that it is stored with.
func (s *Session) keepFolder(id record.ID, e *record.Event) {
	if !s.isRestoredFor(e.Cwd) {
		return
	}
	if doc, stored := s.writer.base.Find(id.Key()); stored {
		_, before := s.writer.base.Event(doc)
		e.Cwd = before.Cwd
	}
}

// lineage returns the sessions whose turns the session's files repeat.
func (s *Session) lineage() []record.ID {
	h := s.Handover()
	if h == nil {
		return nil
	}
	if stored := s.writer.base.Handover(h.ID()); stored != nil {
		h = stored
	}
	return h.Lineage()
}

// mayRepeat reports a session of which nothing is forgotten or excluded, so that another's original may hold its turns.
func (w *Writer) mayRepeat(id record.ID) bool {
	s := w.base.Session(id.Key())
	if s == nil || w.ledger.Takes(s) || w.ledger.Cuts(id) {
		return false
	}
	return !slices.ContainsFunc(project.PlacesOf(s), func(place record.Place) bool { return w.excludes(s, place) })
}

// Inherited returns the sessions whose turns the screened source repeats, and whether a file that holds them may be kept.
func (sc *Screen) Inherited() (origins []record.ID, admitted bool) {
	for _, s := range sc.sessions {
		origins = append(origins, s.lineage()...)
	}
	return origins, !slices.ContainsFunc(origins, func(id record.ID) bool { return !sc.writer.mayRepeat(id) })
}
