// Package stats counts a store's history by agent, project and week, from the index alone.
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
)

// History is how much history there is.
type History struct {
	Sessions uint64  `json:"sessions"`
	Events   uint64  `json:"events"`
	Agents   []Share `json:"by_agent"`   // largest first
	Projects []Share `json:"by_project"` // largest first
	// Weeks are those with events, oldest first, each named by its Monday in local time.
	Weeks []Share `json:"by_week"`
}

// Share is a part of the history.
type Share struct {
	Name     string `json:"name"`
	Sessions uint64 `json:"sessions"`
	Events   uint64 `json:"events"`
}

// Of counts a generation. Notes count as an agent, but not among the sessions.
// A session that worked in several projects counts in each, with the events that ran there.
func Of(g *archive.Generation) History {
	sessions, events := g.Where(schema.Class.IsSession), g.Events()
	byAgent, byProject := tally{}, tally{}
	for _, p := range agents.All() {
		byAgent.take(g, p.Name, roaring.And(sessions, g.OfProvider(p.Name)))
	}
	byAgent.take(g, record.NotesProvider, roaring.And(sessions, g.Notes.All()))
	conversations := sessions.GetCardinality() - byAgent[record.NotesProvider].Sessions
	for _, p := range g.Places.Atlas().Projects {
		if there := g.Places.RanAt(p.Sites); !there.Sessions.IsEmpty() {
			name := g.Places.Atlas().Label(p)
			byProject[name] = Share{name, byProject[name].Sessions + there.Sessions.GetCardinality(), byProject[name].Events + g.Places.CountEvents(there)}
		}
	}
	return History{conversations, events.GetCardinality(), byAgent.largestFirst(), byProject.largestFirst(), weeksOf(g, events)}
}

type tally map[string]Share

func (t tally) take(g *archive.Generation, name string, sessions *roaring.Bitmap) {
	for doc := range roaring.Values(sessions) {
		t[name] = Share{name, t[name].Sessions + 1, t[name].Events + g.EventCount(doc)}
	}
}

func (t tally) largestFirst() []Share {
	shares := slices.AppendSeq([]Share{}, maps.Values(t))
	slices.SortFunc(shares, func(a, b Share) int { return cmp.Or(cmp.Compare(b.Events, a.Events), cmp.Compare(a.Name, b.Name)) })
	return shares
}

func weeksOf(g *archive.Generation, events *roaring.Bitmap) []Share {
	type week struct {
		from, to int64
		events   uint64
		sessions map[uint64]bool
	}
	weeks, w := map[string]*week{}, &week{}
	var session uint64
	for doc := range roaring.Values(events) {
		at := g.Time(doc)
		if at <= 1 { // undated
			continue
		}
		if at < w.from || at >= w.to { // neighbours are as a rule of one week and session
			t := time.UnixMilli(at)
			monday := time.Date(t.Year(), t.Month(), t.Day()-(int(t.Weekday())+6)%7, 0, 0, 0, 0, time.Local)
			name := monday.Format(time.DateOnly)
			w = cmp.Or(weeks[name], &week{from: monday.UnixMilli(), to: monday.AddDate(0, 0, 7).UnixMilli(), sessions: map[uint64]bool{}})
			weeks[name], session = w, 0
		}
		w.events++
		if g.SessionKey(doc) != session {
			session = g.SessionKey(doc)
			w.sessions[session] = true
		}
	}
	shares := []Share{}
	for _, name := range slices.Sorted(maps.Keys(weeks)) {
		shares = append(shares, Share{name, uint64(len(weeks[name].sessions)), weeks[name].events})
	}
	return shares
}
