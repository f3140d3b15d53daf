package original

import (
	"context"
	"maps"
	"slices"
	"strings"

	"ctx/engine/internal/archive"
	"ctx/engine/provider"
	"ctx/engine/record"
)

// verdict is what reading a source from its start shows. The stored events cannot
// tell: they lack just what was forgotten or excluded.
type verdict struct {
	sessions map[record.ID]bool // that it gives events
	named    map[record.ID]bool // those, and the ones that it only names
	origins  []record.ID        // the sessions that it resumes
	native   string             // the agent's id for the first session
	reach    int64              // the time of its latest event
	troubled bool               // the reader could not understand some of it
	refused  bool               // some of it may not be stored
	holds    bool               // an event holds something that was forgotten
}

// screener is the provider.Sink that comes to a verdict.
type screener struct {
	verdict
	screen   *archive.Screen
	provider string
	current  string // the agent's id for the session of the last event
	id       record.ID
}

func screen(ctx context.Context, w *archive.Writer, src provider.Source) (verdict, error) {
	s := &screener{screen: w.Screen(), provider: src.Provider.Name}
	s.sessions, s.named = map[record.ID]bool{}, map[record.ID]bool{}
	cursor, err := provider.Read(ctx, src, record.Cursor{}, s)
	s.troubled = len(cursor.Problems) > 0
	if len(s.sessions) == 0 { // then nothing says where it ran
		s.refused = len(w.Base().Excluded) > 0 || w.Ledger().NamesSource(cursor.ID()) || slices.ContainsFunc(slices.Collect(maps.Keys(s.named)), s.screen.Refuses)
	}
	origins, admitted := s.screen.Inherited()
	s.origins, s.refused = origins, s.refused || !admitted
	return s.verdict, err
}

func (s *screener) Session(news *record.Session) {
	s.named[news.ID()] = true
	s.screen.Session(news)
}

func (s *screener) Event(native, _ string, e *record.Event) {
	if native != s.current || s.id.IsZero() {
		s.current, s.id = strings.Clone(native), record.SessionID(s.provider, native)
		s.sessions[s.id] = true
	}
	if s.native == "" {
		s.native = s.current
	}
	s.reach = max(s.reach, e.Time)
	event := *e
	admitted, holds := s.screen.Event(s.id, &event)
	s.refused, s.holds = s.refused || !admitted, s.holds || holds
}

func (*screener) Raw(*record.Raw) {}

func (*screener) Checkpoint(record.Cursor) error { return nil }

// owners returns whose the files of a source are, given the sessions of the sources that lie among them.
func (v verdict) owners(source record.ID, subagents []record.ID) record.Owners {
	isOwn := func(id record.ID) bool { return v.sessions[id] }
	o := record.Owners{
		Sessions:  record.JoinIDs(slices.Collect(maps.Keys(v.sessions))),
		Subagents: record.JoinIDs(slices.DeleteFunc(slices.Concat(subagents, v.origins), isOwn)),
		Mentions:  record.JoinIDs(slices.DeleteFunc(slices.Collect(maps.Keys(v.named)), isOwn)),
	}
	if len(v.sessions) == 0 {
		o.Unread = source
	}
	return o
}

// keysOf returns what the files of those owners are looked up by.
func keysOf(o record.Owners) (keys []uint64) {
	for _, session := range o.Sessions.All() {
		keys = append(keys, session.Key())
	}
	if !o.Unread.IsZero() {
		keys = append(keys, o.Unread.Key())
	}
	return keys
}
