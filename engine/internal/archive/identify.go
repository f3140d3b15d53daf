package archive

import (
	"cmp"
	"context"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/project"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

// This file works out sessions' projects after their import, and stores the result in their records.

// rewriteSessions calls change on each session that choose returns, and stores it again.
func (s *Store) rewriteSessions(ctx context.Context, choose func(*Generation) *roaring.Bitmap, change func(*Writer, *record.Session)) error {
	return Retry(ctx, func() error {
		var keys []uint64
		err := s.View(func(g *Generation) error {
			keys = nil
			for doc := range roaring.Values(choose(g)) {
				keys = append(keys, g.Key(doc))
			}
			return nil
		})
		if err != nil || len(keys) == 0 {
			return err
		}
		return s.Write(func(w *Writer) error {
			for _, key := range keys {
				doc, _ := w.base.Find(key)
				r := w.base.Record(doc)
				if session, ok := r.Body.(*record.Session); ok && r.ID.Key() == key {
					change(w, session)
					w.Put(r.ID, session)
				}
				if err := ctx.Err(); err != nil {
					return err
				}
			}
			return w.Commit(ctx)
		})
	})
}

// PlaceSessions records the places of the sessions that were stored without
// any, as all were in version 2 of the store. It goes by their events and by today's disk.
func (s *Store) PlaceSessions(ctx context.Context) error {
	unplaced := func(g *Generation) *roaring.Bitmap { return g.Places.Unplaced() }
	return s.rewriteSessions(ctx, unplaced, func(w *Writer, session *record.Session) {
		g := w.base
		trail := project.NewTrail(w.disk, session.Places)
		trail.Start(session.Cwd)
		trail.Declare(session.Cwd, session.Remote, session.Commit)
		if !session.IsNote() {
			for _, doc := range g.Timeline(session.ID().Key()) {
				_, event := g.Event(doc)
				located := *event
				trail.Locate(&located)
				trail.See(&located, func(string) *record.Event { return nil })
			}
			g.Release()
		}
		session.Places = trail.Places()
		if cursor := g.Cursor(session.Source.Key()); cursor != nil && !cursor.Gone && vfs.Exists(cursor.Path) {
			session.Machine, session.Host = g.Machine, g.Machines().Name(g.Machine)
		}
	})
}

// MatchCommits records the repository of each place that only its commits, or
// Git's list of worktrees, can show. It asks the checkouts that sessions have
// run in, and those around some more folders.
func (s *Store) MatchCommits(ctx context.Context, folders ...string) error {
	var atlas *project.Atlas
	var found project.Matches
	matched := func(g *Generation) *roaring.Bitmap {
		evidence := g.Places.Evidence()
		evidence.LastUsed = nil // the atlas outlives g, and needs no names
		atlas = project.NewAtlas(evidence)
		found = project.Matches{}
		seenCommits := g.Places.SeenCommits()
		atlas.MatchTranscripts(seenCommits, found)
		atlas.MatchCheckouts(ctx, s.Disk(), append(atlas.Checkouts(), folders...), seenCommits, g.Places.HasSeenCommit, found)
		sessions := roaring.New()
		for seenCommit, sites := range found {
			atlas = atlas.With(sites...)
			sessions.Or(g.Places.WithSeenCommit(seenCommit))
		}
		return sessions
	}
	return s.rewriteSessions(ctx, matched, func(_ *Writer, session *record.Session) {
		places := session.Places.All()
		for i, place := range places {
			places[i] = atlas.WithRepository(session.Machine, place, found)
		}
		session.Places = record.JoinPlaces(places)
	})
}

// Link stores a link in the place of any earlier one for its folder or remote.
func (s *Store) Link(ctx context.Context, link record.Link) error {
	return Retry(ctx, func() error {
		return s.Write(func(w *Writer) error {
			id := project.LinkID(link)
			link.Changes = 1
			if before := history.BodyOf[*record.Link](w.base.Reader, id.Key()); before != nil {
				link.Changes += before.Changes
			}
			w.Put(id, &link)
			return w.Commit(ctx)
		})
	})
}

// mergeLink takes another store's link if the user has changed it more often. Either direction of a merge gives the same.
func (w *Writer) mergeLink(id record.ID, theirs *record.Link) {
	ours := cmp.Or(w.links[id], history.BodyOf[*record.Link](w.base.Reader, id.Key()), new(record.Link))
	order := cmp.Or(
		cmp.Compare(theirs.Changes, ours.Changes),
		cmp.Compare(theirs.ToRemote, ours.ToRemote),
		cmp.Compare(theirs.ToFolder, ours.ToFolder),
	)
	if order > 0 {
		w.Put(id, theirs)
		w.links[id] = &record.Link{Changes: theirs.Changes}
	}
}
