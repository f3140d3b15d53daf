package query

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/fault"
	"ctx/segment/storage/blob"
)

// DefaultListLimit is the length of a listing that asks for none.
const DefaultListLimit = 20

// ListRequest asks for the newest sessions or events.
type ListRequest struct {
	Filter
	Team  bool `json:"team,omitempty" jsonschema:"what colleagues shared"`
	Limit int  `json:"limit,omitempty"` // 0 for the default, 20
}

// Validate checks the request without touching storage.
func (r ListRequest) Validate() error {
	return cmp.Or(r.Filter.Validate(), fault.InRange("limit", r.Limit, MaxLimit))
}

// SessionList is sessions, the most recently active first.
type SessionList struct {
	Sessions []Session `json:"sessions"`
	Window   Window    `json:"result_window"`
	Team     *FromTeam `json:"team,omitempty"`
}

// EventList is events, newest first.
type EventList struct {
	Events []Event   `json:"events"`
	Window Window    `json:"result_window"`
	Team   *FromTeam `json:"team,omitempty"`
}

// ListSessions returns the latest sessions that have an event which passes the filter.
func (rd *Reader) ListSessions(ctx context.Context, req ListRequest) (list SessionList, err error) {
	list.Sessions, list.Window, err = listNewest(ctx, rd, req, (*selection).newestSessions,
		func(g *archive.Generation, doc uint32) Session { return rd.sessionView(g, g.Key(doc)) })
	return list, err
}

// ListEvents returns the latest events that pass the filter.
func (rd *Reader) ListEvents(ctx context.Context, req ListRequest) (list EventList, err error) {
	list.Events, list.Window, err = listNewest(ctx, rd, req, (*selection).newestEvents, rd.eventView)
	return list, err
}

func listNewest[T Session | Event](ctx context.Context, rd *Reader, req ListRequest, newest func(*selection, int) []uint32, view func(*archive.Generation, uint32) T) (items []T, window Window, err error) {
	if err := req.Validate(); err != nil {
		return nil, window, err
	}
	limit := cmp.Or(req.Limit, DefaultListLimit)
	err = rd.viewSelection(ctx, req.Filter, func(s *selection) error {
		docs := newest(s, limit+1)
		window = Window{limit, min(limit, len(docs)), len(docs) > limit}
		items = make([]T, window.Returned)
		blob.Each(len(items), func(i int) { items[i] = view(s.g, docs[i]) })
		return nil
	})
	return items, window, err
}

func (s *selection) newestEvents(n int) []uint32 {
	f := s.events().Within(s.g.Events())
	return s.g.Newest(f.Allow, s.reach(), f.Passes, n)
}

func (s *selection) newestSessions(n int) []uint32 {
	g := s.g
	sessions := g.Where(schema.Class.IsSession)
	if s.sessions != nil {
		sessions.And(s.sessions)
	}
	if s.provider == "" && s.Source == "" && s.ContentScope != "notes" { // a folder of notes would bury the conversations
		sessions.AndNot(g.Notes.All())
	}
	passes := func(uint64) bool { return true }
	if s.narrowsClass() || s.Until != "" || s.Since != "" && !s.outside.IsEmpty() {
		passes = s.hasEvent()
	}
	// A session's time is that of its last event.
	return g.Newest(sessions, history.Period{Since: s.period.Since, Until: math.MaxInt64}, func(doc uint32) bool {
		return !slices.Contains(s.excluded, g.Key(doc)) && passes(g.Key(doc))
	}, n)
}

// hasEvent returns a test of whether a session has an event that passes. It asks
// session by session, until that has cost as much as going through all events once.
func (s *selection) hasEvent() func(session uint64) bool {
	const lookUp = 500 // what finding a session's events costs, in events
	const cheaper = 8  // how many times less an event costs in the one pass
	g, f := s.g, s.events()
	budget := int(g.Records())
	if f.Allow != nil {
		budget = int(f.Allow.GetCardinality())
	}
	budget /= cheaper
	all := sync.OnceValue(func() map[uint64]bool {
		events, keys := f.Within(g.Events()).Allow, map[uint64]bool{}
		if s.period != history.Always() {
			events.And(g.AllDuring(s.period))
		}
		var last uint64 // the latest session to pass; neighbours are as a rule of one session
		for doc := range roaring.Values(events) {
			if key := g.SessionKey(doc); key != last && f.Passes(doc) {
				keys[key] = true
				last = key
			}
		}
		return keys
	})
	return func(session uint64) bool {
		if budget < 0 {
			return all()[session]
		}
		events := f.Within(g.EventsOf(session)).Allow.ToArray()
		budget -= lookUp + len(events)
		return slices.ContainsFunc(events, f.Passes)
	}
}
