package archive

import (
	"cmp"
	"slices"
	"strings"

	"ctx/engine/internal/project"
	"ctx/engine/record"
)

// This file is how a Writer records where events ran, and keeps out what was forgotten or excluded.

// Forgot reports whether the ledger keeps a session out.
func (w *Writer) Forgot(s *record.Session) bool { return w.ledger.Takes(s) }

// Clean takes forgotten text out of an event, as storing it would.
func (w *Writer) Clean(e *record.Event) { w.ledger.Clean(e) }

// Claim says that the session ran on this machine, unless it is known to have run on another.
func (s *Session) Claim() {
	base := s.writer.base
	if s.Machine.IsZero() {
		s.Machine, s.Host = base.Machine, base.Machines().Name(base.Machine)
	}
}

// checkAdmission takes in what a source says of the session's places, and decides whether it may be stored.
func (s *Session) checkAdmission(news *record.Session) {
	w := s.writer
	if s.Machine.IsZero() && (s.Host == "" || !news.Machine.IsZero()) {
		s.Machine = news.Machine
		s.Host = strings.Clone(news.Host)
	}
	if news.Places != "" {
		s.trail.AddRecorded(news.Places)
	}
	s.trail.Start(s.Cwd)
	if news.Places == "" {
		s.trail.Declare(news.Cwd, news.Remote, news.Commit)
	}
	s.Forgotten = s.Forgotten || w.Forgot(&s.Session) || !s.stored && !w.foreign && w.ledger.TakesByFolder(&s.Session)
	s.Forgotten = s.Forgotten || w.ledger.TakesAlias(&s.Session, s.Source)
	s.excluded = s.excluded || len(w.exclusions.Excluded) > 0 && w.excludes(&s.Session, s.trail.At(s.Cwd))
}

// locate records where an event ran, and reports whether that place may be stored.
func (s *Session) locate(e *record.Event) bool {
	w := s.writer
	s.trail.Locate(e)
	s.trail.See(e, s.storedCall)
	return len(w.exclusions.Excluded) == 0 || !w.excludes(&s.Session, s.trail.At(cmp.Or(e.WorkedIn, e.Cwd)))
}

// storedCall returns the session's call with that id, if an earlier batch had it.
func (s *Session) storedCall(id string) *record.Event {
	if !s.stored {
		return nil
	}
	g := s.writer.base
	doc, ok := g.Call(s.id.Key(), id)
	if !ok {
		return nil
	}
	_, call := g.Event(doc)
	return call
}

// places returns the session's places. Of an excluded one it keeps what recognises the project.
func (s *Session) places() record.Places {
	s.trail.Start(s.Cwd)
	if len(s.writer.exclusions.Excluded) == 0 {
		return s.trail.Places()
	}
	places := s.trail.Places().All()
	for i, place := range places {
		wasStored := slices.ContainsFunc(s.Places.All(), func(p record.Place) bool {
			return p.Folder == place.Folder && !p.Flags.Has(record.Unvisited)
		})
		if s.writer.excludes(&s.Session, place) && !(wasStored && s.stored) {
			places[i].Flags |= record.Unvisited
		}
	}
	return record.JoinPlaces(places)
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

// conceals reports whether a cursor is to be stored without its path, because all that its source gave was forgotten.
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
	s.Joined = s.Joined && !s.added
	switch {
	case !s.refused(), s.added:
		s.Places = s.places()
		s.writer.Put(s.id, &s.Session)
	case !s.Forgotten && !s.stored:
		s.writer.Put(s.id, &record.Session{
			Provider: s.Provider,
			Native:   s.Native,
			Cwd:      s.Cwd,
			Remote:   s.Remote,
			Places:   s.places(),
			Machine:  s.Machine,
		})
	}
}

// putRaw may hold a raw record back until Commit, when it is known whose it is.
func (w *Writer) putRaw(raw *record.Raw) {
	if !w.ledger.NamesSessions() && len(w.exclusions.Excluded) == 0 {
		w.put(raw.ID(), raw)
		return
	}
	kept := *raw
	kept.Data = strings.Clone(raw.Data)
	kept.Cause = strings.Clone(raw.Cause)
	w.raws = append(w.raws, &kept)
	w.heldBytes = w.heldBytes + len(raw.Data)
}

func (w *Writer) storeRaws() {
	refused := map[record.ID]bool{} // sessions, and their sources
	placed := map[record.ID]bool{}  // sources that gave a session
	for _, s := range w.order {
		placed[s.Source] = true
		if s.refused() {
			refused[s.id], refused[s.Source] = true, true
		}
	}
	for _, raw := range w.raws {
		// With no session, nothing says where it ran. Lifting the exclusions reads it again.
		mayBeExcluded := len(w.exclusions.Excluded) > 0 && !placed[raw.Source]
		out := refused[raw.Source] || w.ledger.NamesSource(raw.Source) || mayBeExcluded
		if !raw.Session.IsZero() {
			s := w.base.Session(raw.Session.Key())
			out = refused[raw.Session] || w.ledger.Names(raw.Session) || s != nil && w.excludes(s, project.StartOf(s))
		}
		if !out {
			w.put(raw.ID(), raw)
		}
	}
}
