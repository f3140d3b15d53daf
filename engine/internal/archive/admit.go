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

// Claim records that the session ran on this machine, unless it is known to have run on another.
func (s *Session) Claim() {
	base := s.writer.base
	if s.Machine.IsZero() {
		s.Machine, s.Host = base.Machine, base.Machines().Name(base.Machine)
	}
}

// checkAdmission records the machine and the folders that a source gives for the session. It then
// decides whether the session is forgotten or excluded, and so must not be stored.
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

// places returns the places to store in the session's record. An excluded place is marked
// Unvisited: it stays only so that its project can still be recognised.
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
		if s.writer.excludes(&s.Session, place) && (!wasStored || !s.stored) {
			places[i].Flags |= record.Unvisited
		}
	}
	return record.JoinPlaces(places)
}

// refused reports that no more of the session may be stored.
func (s *Session) refused() bool { return s.Forgotten || s.excluded }

// credit notes that a source gave the session an event. See Credits.
func (s *Session) credit(source record.ID) {
	if w := s.writer; w.ledger.NamesSessions() {
		w.Credits[source] = w.Credits[source] || !s.Forgotten
	}
}

// Credits has an entry for each source that gave a Writer events. It is true if any of them was kept, and false if all
// were forgotten. The path of a source that gave only forgotten events is not stored, since a path can name a project.
type Credits map[record.ID]bool

// Add takes in another Writer's credits. A Writer needs them before it stores the cursors of
// sources that the other one read.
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

// store puts the session's record in the batch. For an excluded session it stores only the name
// and the folder, so that lines which are appended later can be excluded too.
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

// putRaw stores a line that no reader understood. If anything is forgotten or excluded, the line
// waits until Commit, when it is known which session it belongs to.
func (w *Writer) putRaw(raw *record.Raw) {
	if !w.ledger.NamesSessions() && len(w.exclusions.Excluded) == 0 {
		w.put(raw.ID(), raw)
		return
	}
	kept := *raw
	kept.Data = strings.Clone(raw.Data)
	kept.Cause = strings.Clone(raw.Cause)
	w.raws = append(w.raws, &kept)
	w.heldBytes += len(raw.Data)
}

// storeRaws stores the lines that putRaw held back, except those of forgotten or excluded sessions.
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
		// A source that gave no session has no known folder, so it may be an excluded one. It is read
		// again when the exclusions are lifted.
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
