package query

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/notes"
	"ctx/engine/internal/project"
	"ctx/engine/record"
	"ctx/segment"
	"ctx/segment/storage/blob"
)

// fewSessions is how many sessions' events are worth gathering in a bitmap.
// With more, it is cheaper to look up the session of each match.
const fewSessions = 64

// selection is criteria resolved against one generation.
type selection struct {
	g *archive.Generation
	criteria
	sessions *roaring.Bitmap  // the session records that pass; nil for all
	only     uint64           // the key of the session that was asked for, if one was
	excluded []uint64         // the keys of sessions that do not
	outside  *roaring.Bitmap  // the records of passing sessions that are outside the workspace; never nil
	among    *roaring.Bitmap  // if set, the only events that can pass; it takes the place of the criteria on class
	favoured []segment.Filter // what a question names; see understand
}

// viewSelection resolves a filter against the latest generation, and reads from that.
func (rd *Reader) viewSelection(ctx context.Context, f Filter, read func(*selection) error) error {
	c, err := f.parse(time.Now())
	if err != nil {
		return err
	}
	return rd.View(ctx, func(g *archive.Generation) error {
		// Nearly every answer names projects, so they are grouped on another core while read begins.
		defer blob.Meanwhile(func() { g.Places.Atlas() })()
		s, err := rd.selectFrom(ctx, g, c)
		if err != nil {
			return err
		}
		return read(s)
	})
}

func (rd *Reader) selectFrom(ctx context.Context, g *archive.Generation, c criteria) (*selection, error) {
	s := &selection{g: g, criteria: c, outside: roaring.New()}
	if c.Session != "" {
		key, err := FindSession(g, c.Session, c.provider)
		if err != nil {
			return nil, err
		}
		s.only = key
		s.keep(s.sessionsWithKeys(key))
	}
	for _, ref := range c.ExcludeSessions {
		key, err := FindSession(g, ref, "")
		if err != nil {
			return nil, err
		}
		s.excluded = append(s.excluded, key)
	}
	if c.provider != "" {
		s.keep(g.OfProvider(c.provider))
	}
	if c.Machine != "" {
		s.keep(onMachine(g, c.Machine))
	}
	if c.PrimaryOnly {
		s.keep(g.Where(func(c schema.Class) bool { return c.IsSession() && c.Relation() != record.Subagent }))
	}
	if c.Workspace != "" {
		workspace := g.Places.WorkedOn(rd.workspaceIn(ctx, g, c.Workspace).Sites())
		s.keep(workspace.Sessions)
		s.outside = workspace.Outside
	}
	if c.File != "" {
		s.keep(s.sessionsOf(rd.touching(g, c.File)))
	}
	if c.Model != "" {
		s.keep(s.sessionsOf(g.WithTags(schema.TagModel + c.Model)))
	}
	if c.Source != "" {
		s.keep(notes.Labelled(g, c.Source))
	}
	return s, nil
}

// ViewEvents calls read with all the events that pass a filter.
func (rd *Reader) ViewEvents(ctx context.Context, f Filter, read func(*archive.Generation, *roaring.Bitmap)) error {
	return rd.viewSelection(ctx, f, func(s *selection) error {
		filter := s.events().Within(s.g.Events())
		events := roaring.AndNot(filter.Allow, filter.Deny)
		if filter.Accept != nil {
			events = roaring.BitmapOf(slices.DeleteFunc(events.ToArray(), func(doc uint32) bool { return !filter.Accept(doc) })...)
		}
		read(s.g, events)
		return ctx.Err()
	})
}

func (s *selection) keep(sessions *roaring.Bitmap) {
	if s.sessions == nil {
		s.sessions = sessions
	} else {
		s.sessions.And(sessions)
	}
}

func (s *selection) sessionsWithKeys(keys ...uint64) *roaring.Bitmap {
	sessions := roaring.New()
	for _, key := range keys {
		if doc, ok := s.g.Find(key); ok {
			sessions.Add(doc)
		}
	}
	return sessions
}

func (s *selection) sessionsOf(events *roaring.Bitmap) *roaring.Bitmap {
	keys := map[uint64]bool{}
	for doc := range roaring.Values(events) {
		keys[s.g.SessionKey(doc)] = true
	}
	return s.sessionsWithKeys(slices.Collect(maps.Keys(keys))...)
}

func (rd *Reader) touching(g *archive.Generation, file string) *roaring.Bitmap {
	calls := g.Touching(project.Join("", file))
	calls.Or(g.Touching(project.Join("", rd.Abs(file))))
	return calls
}

// reach is a period outside which no event passes.
func (s *selection) reach() history.Period {
	if s.sessions == nil {
		return s.period
	}
	latest := int64(1)
	for doc := range roaring.Values(s.sessions) {
		latest = max(latest, s.g.Time(doc))
	}
	return history.Period{Since: s.period.Since, Until: min(s.period.Until, latest)}
}

// events returns the selection as a filter on events.
func (s *selection) events() segment.Filter {
	g := s.g
	f := segment.Filter{Deny: g.Dead}
	if !s.outside.IsEmpty() {
		f.Deny = roaring.Or(g.Dead, s.outside)
	}
	f.Allow = s.among
	if s.among == nil && s.narrowsClass() {
		f.Allow = g.Where(s.acceptsClass)
	}
	var keys map[uint64]bool
	if s.sessions != nil {
		keys = make(map[uint64]bool, s.sessions.GetCardinality())
		for doc := range roaring.Values(s.sessions) {
			keys[g.SessionKey(doc)] = true
		}
		if len(keys) <= fewSessions {
			f, keys = f.Within(roaring.Or(g.EventsOf(slices.Collect(maps.Keys(keys))...), s.sessions)), nil
		}
	}
	timed := s.period != history.Always()
	if timed {
		if during := g.During(s.period); during != nil {
			f, timed = f.Within(during), false
		}
	}
	if keys == nil && len(s.excluded) == 0 && !timed && s.status == 0 {
		return f
	}
	f.Accept = func(doc uint32) bool {
		key := g.SessionKey(doc)
		return (keys == nil || keys[key]) && !slices.Contains(s.excluded, key) &&
			(!timed || s.period.Holds(g.Time(doc))) && (s.status == 0 || g.Status(doc) == s.status)
	}
	return f
}
