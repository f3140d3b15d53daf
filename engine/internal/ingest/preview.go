package ingest

import (
	"cmp"
	"context"
	"errors"
	"time"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/project"
	"ctx/engine/provider"
	"ctx/engine/record"
)

// previewPlaces reads a plan's sources once without storing anything, to learn which
// projects they are in. It is only done where a workspace is excluded.
//
// If the job has a time limit, it uses half, and takes the sources that it has not reached out of the plan.
func previewPlaces(ctx context.Context, store *archive.Store, g *archive.Generation, job Job, p *plan) error {
	forgotten, err := store.Ledger(&g.Manifest)
	if err != nil {
		return err
	}
	s := &placeSink{g: g, disk: store.Disk(), forgotten: forgotten, trails: map[record.ID]*project.Trail{}}
	if !job.Until.IsZero() {
		s.until = time.Now().Add(time.Until(job.Until) / 2)
	}
	for i, t := range p.changed {
		s.agent, s.sessions = t.Provider.Name, map[string]*record.Session{}
		_, err := provider.Read(ctx, t.Source, *cmp.Or(g.Cursor(t.id.Key()), new(record.Cursor)), s)
		if err != nil && !errors.Is(err, errOutOfTime) {
			return err
		}
		if s.isLate() {
			p.changed, p.partial = p.changed[:i+1], i+1 < len(p.changed)
			break
		}
	}
	p.places = archive.ExpectedPlaces{}
	for id, trail := range s.trails {
		p.places[id] = trail.Places()
	}
	return nil
}

// placeSink is a provider.Sink that keeps only sessions' places.
type placeSink struct {
	g         *archive.Generation
	disk      *project.Disk
	forgotten *ledger.Ledger
	until     time.Time
	trails    map[record.ID]*project.Trail

	// Of the source being read.
	agent    string
	sessions map[string]*record.Session
}

func (s *placeSink) isLate() bool { return !s.until.IsZero() && time.Now().After(s.until) }

// Session implements provider.Sink.
func (s *placeSink) Session(news *record.Session) {
	session := s.sessions[news.Native]
	if session == nil {
		session = cmp.Or(s.g.Session(news.ID().Key()), new(record.Session))
	}
	session.Update(news)
	session = session.Clone()
	s.sessions[session.Native] = session
	if s.forgotten.Takes(session) {
		return
	}
	trail := s.trails[session.ID()]
	if trail == nil {
		trail = project.NewTrail(s.disk, session.Places)
		s.trails[session.ID()] = trail
	}
	trail.Start(session.Cwd)
	trail.Declare(news.Cwd, news.Remote, news.Commit)
}

// Event implements provider.Sink.
func (s *placeSink) Event(native, key string, e *record.Event) {
	trail := s.trails[record.SessionID(s.agent, native)]
	if trail != nil && !s.forgotten.NamesEvent(record.EventID(s.agent, native, key)) {
		seen := *e
		trail.Locate(&seen)
		trail.See(&seen, func(string) *record.Event { return nil })
	}
}

// Restore implements provider.Restorer. An export's sessions bring their places with them.
func (*placeSink) Restore(*record.Session, record.ID, *record.Event) {}

// Raw implements provider.Sink.
func (*placeSink) Raw(*record.Raw) {}

// Checkpoint implements provider.Sink.
func (s *placeSink) Checkpoint(record.Cursor) error {
	if s.isLate() {
		return errOutOfTime
	}
	return nil
}
