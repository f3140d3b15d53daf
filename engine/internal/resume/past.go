package resume

import (
	"context"
	"fmt"
	"slices"
	"time"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/changes"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/mask"
	"ctx/engine/internal/query"
	"ctx/engine/record"
)

// past is what there is to tell an agent of a session, and of those that it was itself resumed from.
type past struct {
	session query.Session
	events  []query.Event
	masked  bool
	parts   []part // the earliest first
}

// part is a session up to one of its events.
type part struct {
	session  *record.Session
	sequence uint64
	wentOn   bool // the session has later events
}

// read gathers the session's past. What another agent than the one that will get it had a part in is masked.
func (j *job) read(ctx context.Context) (p past, err error) {
	err = j.View(ctx, func(g *archive.Generation) error {
		p.parts = lineage(g, j.session)
		return nil
	})
	if err != nil {
		return p, err
	}
	for _, part := range p.parts {
		reader := *j.Reader
		// A brief is an argument, which other users of the machine can see.
		if part.session.Provider == j.agent.Name && j.layout != nil {
			reader.Masker = mask.New(j.Store, true)
		}
		p.masked = p.masked || !reader.Reveals
		req := query.ShowRequest{ID: part.session.ID().String(), Mode: query.Full, Diffs: true}
		err := reader.ShowSessionPages(ctx, req, func(page query.Page) error {
			reader.MaskAll(&page) // before anything is cut
			p.session = page.Session
			for _, e := range page.Events {
				if e.Sequence <= part.sequence && isTold(e) {
					p.events = append(p.events, withShortOutput(e))
				}
			}
			return nil
		})
		if err != nil {
			return p, err
		}
	}
	if len(p.events) == 0 {
		return p, fmt.Errorf("the session %s has no conversation to go on with", j.session.ID().Short())
	}
	return p, nil
}

// changedFiles returns what the past's sessions and their sub-agents changed, the latest session's first.
func (j *job) changedFiles(ctx context.Context, p past) (files []changes.File, err error) {
	for _, part := range slices.Backward(p.parts) {
		if part.wentOn { // some of its changes are no part of this past
			continue
		}
		changed, err := j.Reader.Changes(ctx, query.ChangesRequest{Session: part.session.ID().String()}, ingest.Freshness{})
		if err != nil {
			return nil, err
		}
		files = append(files, changed.Files...)
	}
	j.Reader.MaskAll(&files)
	return files, nil
}

// lineage follows a session's handovers back, as far as their origins are still stored.
func lineage(g *archive.Generation, s *record.Session) []part {
	whole := func(s *record.Session) part {
		timeline := g.Timeline(s.ID().Key())
		if len(timeline) == 0 {
			return part{session: s}
		}
		return part{session: s, sequence: g.Sequence(timeline[len(timeline)-1])}
	}
	parts := []part{whole(s)}
	for s.Handover() != nil {
		origin := g.Session(s.Resumes.Key())
		if origin == nil || origin.Events == 0 || slices.ContainsFunc(parts, func(p part) bool { return p.session.ID() == s.Resumes }) {
			break
		}
		earlier := whole(origin)
		if h := g.Handover(s.Handover().ID()); h != nil {
			earlier.sequence, earlier.wentOn = h.Sequence, earlier.sequence > h.Sequence
		}
		parts, s = append(parts, earlier), origin
	}
	slices.Reverse(parts)
	return parts
}

// handover describes giving the past to an agent now.
func (p past) handover(agent string) *record.Handover {
	last := p.parts[len(p.parts)-1]
	var earlier []record.ID
	for _, part := range p.parts[:len(p.parts)-1] {
		earlier = append(earlier, part.session.ID())
	}
	return &record.Handover{From: last.session.ID(), Time: time.Now().UnixMilli(), Provider: agent, Sequence: last.sequence, Earlier: record.JoinIDs(earlier)}
}
