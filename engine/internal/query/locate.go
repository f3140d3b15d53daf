package query

import (
	"context"
	"os"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/fault"
	"ctx/engine/provider/agents"
	"ctx/engine/record"
)

// Location says where a session or an event came from.
type Location struct {
	Session
	EventID      *record.ID `json:"ctx_event_id,omitempty"`
	Path         string     `json:"source_path"`
	SourceExists bool       `json:"source_exists"`
	Position     *uint64    `json:"position,omitempty"` // of an event: a byte offset, or a row
	// Resume is the agent's own command to go on with the session, to run in Cwd.
	Resume []string `json:"resume_command,omitempty"`
}

// LocateSession finds a session by id. provider, if not empty, settles an id that two agents use.
func (rd *Reader) LocateSession(ctx context.Context, id, provider string) (loc Location, err error) {
	if id == "" {
		return loc, fault.New(fault.ErrInvalid, "an id is required")
	}
	err = rd.viewSelection(ctx, Filter{Session: id, Provider: provider}, func(s *selection) error {
		loc = rd.locate(s.g, s.only, record.ID{})
		return nil
	})
	return loc, err
}

// LocateEvent finds an event by id.
func (rd *Reader) LocateEvent(ctx context.Context, id string) (loc Location, err error) {
	err = rd.View(ctx, func(g *archive.Generation) error {
		doc, err := findEvent(g, id)
		if err != nil {
			return err
		}
		eventID, event := g.Event(doc)
		loc = rd.locate(g, event.Session.Key(), event.Source)
		loc.EventID, loc.Position = &eventID, &event.Position
		return nil
	})
	return loc, err
}

// locate takes the given source if it is still there, and else the session's
// latest, since agents move and compress their files.
func (rd *Reader) locate(g *archive.Generation, key uint64, source record.ID) Location {
	loc, s := Location{Session: rd.sessionView(g, key)}, g.Session(key)
	if s.Path != "" { // a note's file
		_, err := os.Stat(s.Path)
		loc.Path, loc.SourceExists = s.Path, err == nil
	}
	for _, id := range []record.ID{source, s.Source} {
		if cursor := g.Cursor(id.Key()); cursor != nil && !loc.SourceExists {
			_, err := os.Stat(cursor.Path)
			loc.Path, loc.SourceExists = cursor.Path, err == nil
		}
	}
	if p := agents.Named(s.Provider); p != nil {
		loc.Resume = p.Resume(s)
	}
	return loc
}
