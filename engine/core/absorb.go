package core

import (
	"cmp"
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/record"
)

// Absorbed says what Absorb did.
type Absorbed struct {
	Added, Revised int   // events
	Damage         error // some of the copy could not be read
}

// Absorb adds to the store what a copy has and it lacks. Ids are the same on
// every machine, so nothing is doubled. Where both have an event, the side
// whose session went on later wins. It passes over damage, and reports it.
func (s *Store) Absorb(ctx context.Context, c *Copy, progress func(done, total int64)) (result Absorbed, err error) {
	if err := s.adoptKnown(ctx, c); err != nil {
		return result, err
	}
	sessions, revisions := map[record.ID]*record.Session{}, map[record.ID]uint32{}
	for _, part := range c.Packs {
		for _, r := range readPack(c.shelf.Path(part.Name), part, &result.Damage) {
			if session, ok := r.Body.(*record.Session); ok && r.Revision > revisions[r.ID] {
				sessions[r.ID], revisions[r.ID] = session.Clone(), r.Revision
			}
		}
	}
	err = Retry(ctx, func() error {
		return s.Write(func(w *Writer) error {
			a := absorber{w, sessions, map[record.ID]int{}, map[uint64]bool{}}
			commit := func() error {
				err := w.Commit(ctx)
				if err == nil {
					result.Added, result.Revised = result.Added+w.Added, result.Revised+w.Revised
					w.Added, w.Revised = 0, 0
				}
				return err
			}
			for i, part := range c.Packs {
				for _, r := range readPack(c.shelf.Path(part.Name), part, &result.Damage) {
					if a.take(r); !w.Full() {
						continue
					}
					if err := commit(); err != nil {
						return err
					}
				}
				progress(int64(countRecords(c.Packs[:i+1])), int64(c.Records()))
			}
			return commit()
		})
	})
	if err != nil {
		return result, err
	}
	return result, s.Compact(ctx, Thorough)
}

type absorber struct {
	*Writer
	theirs map[record.ID]*record.Session
	lead   map[record.ID]int // by session: above 0 if theirs went on later than ours had
	chunks map[uint64]bool   // the keys of the chunks that were taken from their notes
}

func (a absorber) take(r record.Record) {
	switch body := r.Body.(type) {
	case *record.Event:
		if body.Type == record.Note {
			a.takeChunk(r.ID, body)
			return
		}
		before, changed := a.compare(r.ID, body)
		if !changed {
			return
		}
		s := a.open(body.Session)
		if lead := a.lead[body.Session]; before.revision == 0 || lead > 0 || lead == 0 && r.Revision > before.revision {
			s.Add(r.ID, body)
		}
	case *record.Session:
		if s := a.open(r.ID); s.Provider == record.NotesProvider && *body == *a.theirs[r.ID] {
			a.finishNote(s, body)
		}
	case *record.Raw:
		a.Put(r.ID, body)
	case *record.Cursor:
		// Its path tells where events came from. How far it was read is true of another machine's file.
		ours := &record.Cursor{Provider: body.Provider, Path: body.Path, Gone: true}
		if before, _ := a.compare(r.ID, body); before.revision == 0 && a.base.Cursor(r.ID.Key()) == nil && !a.conceals(r.ID, ours) {
			a.Put(r.ID, ours)
		}
	}
}

func (a absorber) open(id record.ID) *Session {
	if s := a.sessions[id]; s != nil {
		return s
	}
	ours := a.base.Session(id.Key())
	theirs := cmp.Or(a.theirs[id], ours, &record.Session{Provider: "recovered", Native: id.String()}) // damage took its record
	if _, seen := a.lead[id]; !seen {
		if a.lead[id] = 1; ours != nil && ours.Updated > 0 {
			a.lead[id] = cmp.Compare(theirs.Updated, ours.Updated)
		}
	}
	s := a.Session(theirs)
	if a.lead[id] <= 0 && ours != nil {
		s = a.Session(ours)
	}
	return s
}

// replaces reports that their form of a note is the later one. A note is taken whole or not at all.
func (a absorber) replaces(note *Session) bool {
	theirs := a.theirs[note.id]
	return theirs == nil || a.lead[note.id] >= 0 && theirs.Digest != note.Digest
}

func (a absorber) takeChunk(id record.ID, chunk *record.Event) {
	note := a.open(chunk.Session)
	if a.replaces(note) {
		a.chunks[id.Key()] = true
		note.PutChunk(id, chunk)
		note.Events = max(note.Events, chunk.Sequence) // until finishNote, and for good if damage took their record of the note
	}
}

// finishNote retires the chunks that only our form had, and takes in their labels.
func (a absorber) finishNote(note *Session, theirs *record.Session) {
	if a.replaces(note) {
		for doc := range roaring.Values(a.base.EventsOf(note.id.Key())) {
			if !a.chunks[a.base.Key(doc)] {
				note.RetireChunk(doc, theirs.Updated)
			}
		}
		note.Events, note.Outline, note.Digest, note.Stamp = theirs.Events, theirs.Outline, theirs.Digest, 0
		note.Updated = max(note.Updated, theirs.Updated)
	}
	var labels []record.Label
	for _, label := range (note.Labels + theirs.Labels).All() {
		if note.Events > 0 && !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	note.Labels = record.JoinLabels(labels)
}
