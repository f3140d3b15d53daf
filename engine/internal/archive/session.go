package archive

import (
	"cmp"

	"ctx/engine/internal/archive/order"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/project"
	"ctx/engine/record"
)

// Session is a session that a Writer's batch adds to. It is valid until Commit,
// which stores it as it then stands.
type Session struct {
	record.Session
	// Forgotten says that the ledger names the session, so nothing of it is stored.
	Forgotten bool

	excluded bool // it ran in an excluded workspace
	added    bool // the batch holds some of its events
	id       record.ID
	writer   *Writer
	trail    *project.Trail
	stored   bool     // Core may already hold some of its events
	restored *bool    // whether `ctx resume` has put its transcript back; nil until that is asked
	recall   ownCalls // the batch's calls of ctx itself

	layout         record.Layout // of Outline
	passage        *passage      // its part in the open Reading
	pending        []pending     // the batch's new events
	events         *eventIndex
	requests       map[uint64]string // by Sequence, the batch's events that may be its Request
	requestChanged bool
	storedDigest   uint64
}

// Session opens a session for changes. news is what a source says of it: its name, and any fields to update.
func (w *Writer) Session(news *record.Session) *Session {
	s := w.open(news)
	if s.isRestoredFor(news.Cwd) {
		news = news.Clone()
		news.Cwd = ""
	}
	if p := s.enterReading(news); p != nil {
		update(&p.news, news)
	}
	update(&s.Session, news)
	s.checkAdmission(news)
	return s
}

// open returns the session that name names, as Core has it.
func (w *Writer) open(name *record.Session) *Session {
	id := name.ID()
	s := w.sessions[id]
	if s == nil {
		s = &Session{id: id, writer: w}
		if before := w.base.Session(id.Key()); before != nil {
			s.Session, s.stored = *before.Clone(), before.Events > 0 || before.IsNote() // retired chunks are not counted
			s.layout = s.Outline.Layout()
			s.storedDigest = s.Digest
		}
		s.trail = project.NewTrail(w.disk, s.Places)
		s.trail.AddRecorded(w.expectedPlaces[id])
		w.sessions[id] = s
		w.order = append(w.order, s)
	}
	return s
}

// update is record.Session.Update, but copies the strings of news, which may point into a reader's buffer.
func update(s, news *record.Session) {
	merged := *s
	merged.Update(news)
	if merged != *s {
		*s = *merged.Clone()
	}
}

// Add stores an event of the session, unless Core already has the same. If Core
// has another form of it, Commit decides between them. Add sets the event's
// Session and Sequence, and takes forgotten text out of it.
func (s *Session) Add(id record.ID, e *record.Event) {
	if s.checkAliases(id, e) {
		return
	}
	p := s.enterReading(&s.Session)
	if p != nil {
		e.Written = p.written()
	}
	s.Source = e.Source
	if !s.admit(id, e) {
		return
	}
	w := s.writer
	before, changed := s.compare(id, e)
	switch {
	case before.sequence == 0:
		s.insert(id, e)
	case !changed && w.disputed[id.Key()] == nil: // Core has it already
		s.reaffirm(id, e)
	case p == nil, p.isNew(before.sequence) && w.disputed[id.Key()] == nil && !before.mayBeFullerThan(e):
		s.write(id, e, before)
		w.Revised++
	default:
		s.addDispute(id, e, nil)
	}
	if p != nil {
		p.numbers = append(p.numbers, cmp.Or(before.sequence, e.Sequence))
	}
}

// admit makes an event fit to store, and reports whether it may be stored.
func (s *Session) admit(id record.ID, e *record.Event) bool {
	if s.inherits(e) {
		return false
	}
	s.keepFolder(id, e)
	e.Session = s.id
	e.Time = cmp.Or(e.Time, s.Started)
	s.credit(e.Source)
	if s.refused() || s.writer.ledger.NamesEvent(id) || !s.locate(e) {
		s.writer.leftOut[s.id] = true
		return false
	}
	s.markRecalled(e)
	s.writer.ledger.Clean(e)
	return true
}

// compare is Writer.compare, but skips the look-up in the index if the session is new to Core.
func (s *Session) compare(id record.ID, e *record.Event) (before version, changed bool) {
	if _, inBatch := s.writer.written[id]; inBatch || s.stored {
		return s.writer.compare(id, e)
	}
	return version{}, true
}

// insert stores a new event as the session's last, until Arrange puts it in its place.
func (s *Session) insert(id record.ID, e *record.Event) version {
	s.Events++
	s.writer.Added++
	s.pending = append(s.pending, pending{order.Slot{Number: s.Events, Key: id.Key(), Time: max(e.Time, 1)}, e.Written, e.Source, e.Position})
	stored := s.write(id, e, version{sequence: s.Events})
	// Only the first request of a passage can become the session's.
	if p := s.passage; schema.IsOpening(e) && (s.Request == "" || p != nil && !p.asked) {
		s.noteRequest(e)
		s.requestChanged = s.requestChanged || s.Cut && s.Request == "" // an earlier one may be left
		s.Request = cmp.Or(s.Request, s.requests[e.Sequence])
		if p != nil {
			p.asked = true
		}
	}
	return stored
}

// write stores an event as the revision after before.
func (s *Session) write(id record.ID, e *record.Event, before version) version {
	e.Sequence = before.sequence
	s.Started = cmp.Or(s.Started, e.Time)
	s.Updated = max(s.Updated, e.Time)
	s.added = true
	if before.revision > 0 && (schema.IsOpening(e) || s.requests[e.Sequence] != "") {
		s.noteRequest(e)
		s.requestChanged = true
	}
	return s.writer.add(record.Record{ID: id, Revision: before.revision + 1, Body: e}, e.Sequence)
}

// finish brings the session's own fields up to date before it is stored.
func (s *Session) finish() {
	if s.requestChanged {
		s.findRequest()
	}
	s.dateEdit()
}
