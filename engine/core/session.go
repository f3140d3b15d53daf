package core

import (
	"cmp"
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/record"
	"ctx/engine/secret"
)

// requestLength is how many characters of its first request a session keeps.
const requestLength = 120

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
	stored   bool     // Core may already hold some of its events
	recall   ownCalls // the batch's calls of ctx itself
}

// Session opens the session that news names, and takes the news in.
func (w *Writer) Session(news *record.Session) *Session {
	id := news.ID()
	s := w.sessions[id]
	if s == nil {
		s = &Session{id: id, writer: w}
		if before := w.base.Session(id.Key()); before != nil {
			s.Session, s.stored = *before.Clone(), before.Events > 0 || before.Provider == record.NotesProvider // retired chunks are not counted
		}
		w.sessions[id], w.order = s, append(w.order, s)
	}
	merged := s.Session
	if merged.Update(news); merged != s.Session {
		s.Session = *merged.Clone()
	}
	s.judge()
	return s
}

// Add stores an event of the session, unless Core already has the same. It
// sets the event's Session and Sequence, and takes forgotten text out of it.
func (s *Session) Add(id record.ID, e *record.Event) {
	w := s.writer
	e.Session, e.Time, s.Source = s.id, cmp.Or(e.Time, s.Started), e.Source
	if s.credit(e.Source); s.refused() || s.excludes(e.Cwd, "") {
		return
	}
	s.markRecalled(e)
	w.ledger.Clean(e)
	var before version
	if _, inBatch := w.written[id]; inBatch || s.stored {
		var changed bool
		if before, changed = w.compare(id, e); !changed {
			return
		}
	}
	if e.Sequence = before.sequence; before.revision == 0 {
		s.Events++
		e.Sequence = s.Events
		w.Added++
	} else {
		w.Revised++
	}
	s.Started, s.Updated = cmp.Or(s.Started, e.Time), max(s.Updated, e.Time)
	if s.Request == "" && classOf(e).IsRequest() && !e.Flags.Has(record.Copied) && !isBareCommand(e.Text) {
		s.Request = requestOf(e.Text)
	}
	s.added = true
	w.add(record.Record{ID: id, Revision: before.revision + 1, Body: e}, e.Sequence)
}

func requestOf(text string) string {
	return strings.Clone(excerpt.Head(secret.Mask(excerpt.Plain(text)), requestLength))
}

// isBareCommand reports a request such as "/clear", which makes a poor title.
func isBareCommand(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "/") && !strings.ContainsAny(text[1:], " \n/")
}
