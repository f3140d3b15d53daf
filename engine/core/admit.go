package core

import (
	"context"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/project"
	"ctx/engine/record"
)

// This file is how a Writer keeps out what was forgotten or excluded.

// Exclude sets the workspaces whose history writers leave out: folders with
// forward slashes, or projects' names. If one is no longer excluded, every
// source is read again, since its cursor has passed what was left out.
func (s *Store) Exclude(ctx context.Context, workspaces []string) error {
	return Retry(ctx, func() error {
		same := false
		if err := s.View(func(g *Generation) error { same = slices.Equal(g.Excluded, workspaces); return nil }); err != nil || same {
			return err
		}
		return s.Write(func(w *Writer) error {
			if slices.ContainsFunc(w.excluded, func(old string) bool { return !slices.Contains(workspaces, old) }) {
				w.rewindCursors()
			}
			if w.excluded = workspaces; w.batch.records > 0 {
				return w.Commit(ctx)
			}
			return s.amend(ctx, &w.base.Manifest, nil, func(next *Manifest) error {
				next.Excluded = workspaces
				return nil
			})
		})
	})
}

func (w *Writer) rewindCursors() {
	for doc := range roaring.Values(w.base.Where(Class.IsSource)) {
		r := w.base.Record(doc)
		if cursor, ok := r.Body.(*record.Cursor); ok {
			cursor.Stamp, cursor.State = 0, ""
			w.Put(r.ID, cursor)
		}
	}
}

// Excludes reports whether a place is in one of the workspaces, as Exclude takes them.
func Excludes(workspaces []string, cwd, remote string) bool {
	if len(workspaces) == 0 {
		return false
	}
	place := project.PlaceOf(cwd, remote)
	return slices.ContainsFunc(workspaces, func(workspace string) bool {
		if project.IsAbs(workspace) {
			return project.Within(place.Folder, workspace)
		}
		return strings.HasSuffix("/"+place.Remote, "/"+project.Remote(workspace)) ||
			strings.Contains(strings.ToLower(place.Folder)+"/", "/"+strings.ToLower(workspace)+"/")
	})
}

// Forgot reports whether the ledger keeps a session out.
func (w *Writer) Forgot(s *record.Session) bool { return w.ledger.Takes(s) }

// Clean takes forgotten text out of an event, as storing it would.
func (w *Writer) Clean(e *record.Event) { w.ledger.Clean(e) }

// judge decides whether the session may be stored, given what is now known of it.
func (s *Session) judge() {
	s.Forgotten = s.Forgotten || s.writer.Forgot(&s.Session)
	s.excluded = s.excluded || s.excludes(s.Cwd, s.Remote)
}

// excludes passes notes, which the user adds on purpose.
func (s *Session) excludes(cwd, remote string) bool {
	return s.Provider != record.NotesProvider && Excludes(s.writer.excluded, cwd, remote)
}

func (s *Session) refused() bool { return s.Forgotten || s.excluded }

// credit notes that a source gave the session an event.
func (s *Session) credit(source record.ID) {
	if w := s.writer; w.ledger.NamesSessions() {
		w.Credits[source] = w.Credits[source] || !s.Forgotten
	}
}

// Credits says, of each source that gave a Writer events, whether any was not forgotten.
type Credits map[record.ID]bool

// Add takes in another Writer's credits, as a Writer must that stores the cursors of its sources.
func (c Credits) Add(more Credits) {
	for source, kept := range more {
		c[source] = c[source] || kept
	}
}

// conceals is Eraser.conceals for a cursor that is about to be stored.
func (w *Writer) conceals(source record.ID, c *record.Cursor) bool {
	kept, gave := w.Credits[source]
	if kept || !w.ledger.NamesSessions() {
		return false
	}
	before := w.base.Cursor(source.Key())
	if before != nil && before.Path != "" {
		return false
	}
	return gave || before != nil && before.Events > 0 || w.ledger.NamesSource(source) || c.Events == 0 && len(c.Problems) == 0
}

// store puts the session in the batch. Of an excluded one only its place is
// kept, by which its later lines are known.
func (s *Session) store() {
	switch {
	case !s.refused(), s.added:
		s.writer.Put(s.id, &s.Session)
	case !s.Forgotten && !s.stored:
		s.writer.Put(s.id, &record.Session{Provider: s.Provider, Native: s.Native, Cwd: s.Cwd, Remote: s.Remote})
	}
}

// putRaw may hold a raw record back until Commit, when it is known whose it is.
func (w *Writer) putRaw(raw *record.Raw) {
	if !w.ledger.NamesSessions() && len(w.excluded) == 0 {
		w.put(raw.ID(), raw)
		return
	}
	kept := *raw
	kept.Data, kept.Cause = strings.Clone(raw.Data), strings.Clone(raw.Cause)
	w.raws, w.heldBytes = append(w.raws, &kept), w.heldBytes+len(raw.Data)
}

func (w *Writer) storeRaws() {
	refused := map[record.ID]bool{} // sessions, and their sources
	for _, s := range w.order {
		if s.refused() {
			refused[s.id], refused[s.Source] = true, true
		}
	}
	for _, raw := range w.raws {
		out := refused[raw.Source] || w.ledger.NamesSource(raw.Source)
		if !raw.Session.IsZero() {
			s := w.base.Session(raw.Session.Key())
			out = refused[raw.Session] || w.ledger.Names(raw.Session) || s != nil && Excludes(w.excluded, s.Cwd, s.Remote)
		}
		if !out {
			w.put(raw.ID(), raw)
		}
	}
}
