package resume

import (
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/provider"
	"ctx/engine/record"
)

// Copy is a transcript or a brief that an agent was given.
type Copy struct {
	From      record.ID `json:"from_session_id"`
	ResumedAt time.Time `json:"resumed_at"`
	Provider  string    `json:"provider"`
	// The ids are missing for a brief whose session has not been imported.
	SessionID         record.ID `json:"ctx_session_id,omitzero"`
	ProviderSessionID string    `json:"provider_session_id,omitempty"`
	Path              string    `json:"path,omitempty"` // of the agent's file, if that is on this machine
}

// CopiesOf returns the copies that hold turns of some sessions, the oldest first.
func CopiesOf(g *archive.Generation, env provider.Env, sessions map[record.ID]bool) []Copy {
	copies := []Copy{}
	var begun map[record.ID][]*record.Session
	for _, h := range g.Handovers() {
		if !slices.ContainsFunc(h.Lineage(), func(id record.ID) bool { return sessions[id] }) {
			continue
		}
		if begun == nil {
			begun = sessionsByHandover(g)
		}
		holders := begun[h.ID()]
		if !slices.ContainsFunc(holders, func(s *record.Session) bool { return s.Native == h.Native || h.Native == "" }) {
			holders = append(holders, &record.Session{Provider: h.Provider, Native: h.Native})
		}
		for _, s := range holders {
			c := Copy{From: h.From, ResumedAt: record.TimeOf(h.Time), Provider: s.Provider, ProviderSessionID: s.Native, Path: pathOf(g, env, s)}
			if s.Native != "" {
				c.SessionID = s.ID()
			}
			// A session may have been put back more than once.
			if s.Native == "" || !slices.ContainsFunc(copies, func(other Copy) bool { return other.SessionID == c.SessionID }) {
				copies = append(copies, c)
			}
		}
	}
	return copies
}

// sessionsByHandover returns the sessions that began with each handover. There are several if the agent forked one.
func sessionsByHandover(g *archive.Generation) map[record.ID][]*record.Session {
	begun := map[record.ID][]*record.Session{}
	for doc := range roaring.Values(g.Where(schema.Class.IsSession)) {
		if s, ok := g.Record(doc).Body.(*record.Session); ok && s.Handover() != nil {
			id := s.Handover().ID()
			begun[id] = append(begun[id], s)
		}
	}
	return begun
}

func pathOf(g *archive.Generation, env provider.Env, s *record.Session) string {
	if cursor := g.Cursor(s.Source.Key()); cursor != nil && !cursor.Gone {
		return cursor.Path
	}
	if l := layoutOf(s.Provider); l != nil && isUUID(s.Native) {
		if paths := l.find(homeOf(l, env), s.Native); len(paths) > 0 {
			return paths[0]
		}
	}
	return ""
}
