// Package stats counts history and its tokens by agent, project, model and week, from the index alone.
package stats

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/provider/agents"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

// History is how much history there is.
type History struct {
	Sessions uint64        `json:"sessions"`
	Events   uint64        `json:"events"`
	Tokens   record.Tokens `json:"tokens"`
	Agents   []Share       `json:"by_agent"`   // largest first
	Projects []Share       `json:"by_project"` // largest first
	// Models are ordered by their tokens, most first. A model's events are its replies.
	Models []Share `json:"by_model"`
	// Weeks are those with events, oldest first, each named by its Monday in local time.
	Weeks []Share `json:"by_week"`
}

// Share is the counts for one agent, project, model or week.
type Share struct {
	Name     string        `json:"name"`
	Sessions uint64        `json:"sessions"`
	Events   uint64        `json:"events"`
	Tokens   record.Tokens `json:"tokens"`
}

func (s *Share) add(other Share) {
	s.Sessions += other.Sessions
	s.Events += other.Events
	s.Tokens = s.Tokens.Plus(other.Tokens)
}

// counter counts some events of a generation.
type counter struct {
	g       *archive.Generation
	events  *roaring.Bitmap
	replies *roaring.Bitmap // those of the events whose tokens count
}

// Of counts some of a generation's events. Notes count as an agent, but not among the sessions.
// A session that worked in several projects counts in each, with the events that ran there.
func Of(g *archive.Generation, events *roaring.Bitmap) History {
	return newCounter(g, events).history()
}

// WithDays is Of, and also counts each local day that has events.
func WithDays(g *archive.Generation, events *roaring.Bitmap) (History, []Share) {
	c := newCounter(g, events)
	return c.history(), c.periods(dayOf)
}

func newCounter(g *archive.Generation, events *roaring.Bitmap) *counter {
	return &counter{g: g, events: events, replies: roaring.And(g.OwnReplies(), events)}
}

func (c *counter) history() History {
	h := History{Events: c.events.GetCardinality()}
	blob.Together(
		func() { h.Weeks = c.periods(weekOf) },
		func() {
			all := c.bySession(c.events)
			h.Agents, h.Projects = c.agents(all), c.projects(all)
		},
		func() { h.Models = c.models() },
	)
	for _, agent := range h.Agents {
		if agent.Name != record.NotesProvider {
			h.Sessions += agent.Sessions
			h.Tokens = h.Tokens.Plus(agent.Tokens)
		}
	}
	return h
}

// bySession counts some of the events, by their session's key.
func (c *counter) bySession(events *roaring.Bitmap) map[uint64]Share {
	shares := map[uint64]Share{}
	// Neighbours are as a rule of one session, so the map is touched once for each run of them.
	var session uint64
	var run Share
	endRun := func() {
		if run.Events > 0 {
			run.add(shares[session])
			run.Sessions = 1
			shares[session] = run
		}
	}
	for doc := range roaring.Values(events) {
		if key := c.g.SessionKey(doc); key != session {
			endRun()
			session, run = key, Share{}
		}
		run.Events++
		if c.replies.Contains(doc) {
			run.Tokens = run.Tokens.Plus(c.g.Tokens(doc))
		}
	}
	endRun()
	return shares
}

func (c *counter) agents(all map[uint64]Share) []Share {
	sessions, byAgent := c.g.Where(schema.Class.IsSession), tally{}
	take := func(name string, own *roaring.Bitmap) {
		for doc := range roaring.Values(roaring.And(sessions, own)) {
			byAgent.add(name, all[c.g.Key(doc)])
		}
	}
	for _, p := range agents.All() {
		take(p.Name, c.g.OfProvider(p.Name))
	}
	take(record.NotesProvider, c.g.Notes.All())
	return byAgent.largestFirst(func(s Share) uint64 { return s.Events })
}

func (c *counter) projects(all map[uint64]Share) []Share {
	atlas, byProject := c.g.Places.Atlas(), tally{}
	for _, p := range atlas.Projects {
		there, name := c.g.Places.RanAt(p.Sites), atlas.Label(p)
		elsewhere := c.bySession(roaring.And(there.Outside, c.events))
		for doc := range roaring.Values(there.Sessions) {
			share, outside := all[c.g.Key(doc)], elsewhere[c.g.Key(doc)]
			share.Events -= outside.Events
			share.Tokens = share.Tokens.Minus(outside.Tokens)
			byProject.add(name, share)
		}
	}
	return byProject.largestFirst(func(s Share) uint64 { return s.Events })
}

func (c *counter) models() []Share {
	byModel := tally{}
	for model, replies := range c.g.Models() {
		for _, share := range c.bySession(roaring.And(replies, c.replies)) {
			byModel.add(model, share)
		}
	}
	return byModel.largestFirst(func(s Share) uint64 { return s.Tokens.Total() })
}

// dayOf returns the start of a local day, and of the next.
func dayOf(t time.Time) (start, end time.Time) {
	start = time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.Local)
	return start, start.AddDate(0, 0, 1)
}

// weekOf returns the start of a local week, on Monday, and of the next.
func weekOf(t time.Time) (start, end time.Time) {
	start = time.Date(t.Year(), t.Month(), t.Day()-(int(t.Weekday())+6)%7, 0, 0, 0, 0, time.Local)
	return start, start.AddDate(0, 0, 7)
}

// periods counts by day or by week, each named by its first date.
func (c *counter) periods(around func(time.Time) (start, end time.Time)) []Share {
	type period struct {
		Share
		from, to int64
		sessions map[uint64]bool
	}
	periods, p := map[string]*period{}, &period{}
	var session uint64
	for doc := range roaring.Values(c.events) {
		at := c.g.Time(doc)
		if at <= 1 { // undated
			continue
		}
		if at < p.from || at >= p.to { // neighbours are as a rule of one period and session
			start, end := around(time.UnixMilli(at))
			name := start.Format(time.DateOnly)
			p = cmp.Or(periods[name], &period{from: start.UnixMilli(), to: end.UnixMilli(), sessions: map[uint64]bool{}})
			periods[name], session = p, 0
		}
		p.Events++
		if c.replies.Contains(doc) {
			p.Tokens = p.Tokens.Plus(c.g.Tokens(doc))
		}
		if c.g.SessionKey(doc) != session {
			session = c.g.SessionKey(doc)
			p.sessions[session] = true
		}
	}
	shares := []Share{}
	for _, name := range slices.Sorted(maps.Keys(periods)) {
		p := periods[name]
		shares = append(shares, Share{name, uint64(len(p.sessions)), p.Events, p.Tokens})
	}
	return shares
}

// tally sums shares by name.
type tally map[string]Share

func (t tally) add(name string, share Share) {
	if share.Events > 0 {
		share.add(t[name])
		share.Name = name
		t[name] = share
	}
}

func (t tally) largestFirst(size func(Share) uint64) []Share {
	shares := slices.AppendSeq([]Share{}, maps.Values(t))
	slices.SortFunc(shares, func(a, b Share) int { return cmp.Or(cmp.Compare(size(b), size(a)), cmp.Compare(a.Name, b.Name)) })
	return shares
}
