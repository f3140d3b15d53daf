package archive

import (
	"context"
	"maps"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
)

// This file packs records into parcels. Each parcel can be merged, and have a
// ledger applied to it, with no other at hand. So it has
//
//   - the record of each session that it says anything of, and the path of each source
//   - every revision of an event that it has, and references to the events around it (send_session.go)
//   - all of a note, if it has any of it
//   - the images of its pieces
//
// History goes before originals, so that the receiver can search sooner.

const (
	// parcelBytes makes a parcel about as much as one batch of an import.
	parcelBytes = 7 << 20
	// cutBytes is where a parcel ends in the middle of a session. The parts cannot be merged side by side.
	cutBytes = 9 << 20
)

// Dispatch is one run of Send.
type Dispatch struct {
	Due      *roaring.Bitmap // the records to send
	Scratch  shelf.Shelf     // where parcels are written
	Progress func(done, total int64)
	// Ship is given each parcel with the records that it stands for. The file is removed afterwards.
	Ship func(p Parcel, records *roaring.Bitmap) error
}

// Unsent is the due records that are in no parcel.
type Unsent struct {
	Local    *roaring.Bitmap // of use to this store alone, such as cursors
	Excluded *roaring.Bitmap
}

// sender fills one parcel after another.
type sender struct {
	*Writer
	Dispatch
	ctx    context.Context
	unsent Unsent
	done   int64

	out     *pack.Writer    // nil while the parcel is empty
	carried *roaring.Bitmap // the records that the parcel stands for
	named   map[record.ID]bool
}

// Send makes parcels of some records of the Writer's base, less what is excluded. It stores nothing.
func (w *Writer) Send(ctx context.Context, d Dispatch) (Unsent, error) {
	s := &sender{
		Writer:   w,
		Dispatch: d,
		ctx:      ctx,
		unsent:   Unsent{roaring.New(), roaring.New()},
		carried:  roaring.New(),
		named:    map[record.ID]bool{},
	}
	defer func() {
		if s.out != nil {
			s.out.Abort()
		}
	}()
	sessions, bySession, others := s.sort()
	for _, key := range sessions {
		if err := s.sendSession(key, bySession[key]); err != nil {
			return s.unsent, err
		}
		s.done += int64(bySession[key].GetCardinality())
	}
	for _, doc := range others {
		if err := s.shipIfFull(); err != nil {
			return s.unsent, err
		}
		s.sendOther(doc)
		s.done++
	}
	return s.unsent, s.ship()
}

// sort groups the due records by session, in the order of their arrival.
func (s *sender) sort() (sessions []uint64, bySession map[uint64]*roaring.Bitmap, others []uint32) {
	bySession = map[uint64]*roaring.Bitmap{}
	for doc := range roaring.Values(s.Due) {
		switch kind := s.base.Class(doc).Kind(); {
		case kind == record.KindSession, kind == record.KindEvent && !s.isJoinsRevision(doc):
			key := s.base.SessionKey(doc)
			if bySession[key] == nil {
				bySession[key] = roaring.New()
				sessions = append(sessions, key)
			}
			bySession[key].Add(doc)
		case kind == record.KindEvent, kind == record.KindErased, s.base.Dead.Contains(doc),
			kind == record.KindRoot, kind == record.KindKeeping, // one store's bookkeeping
			kind == record.KindCursor, kind == record.KindImage: // these go with the records that name them
			s.unsent.Local.Add(doc)
		default:
			others = append(others, doc)
		}
	}
	return sessions, bySession, others
}

// isJoinsRevision reports a revision that a join made. Each store makes its own.
func (s *sender) isJoinsRevision(doc uint32) bool {
	return s.base.Class(doc).Has(record.Joined) && s.base.Revisions(s.base.Key(doc))[0] != doc
}

// sendOther sends a record that is neither an event nor a session.
func (s *sender) sendOther(doc uint32) {
	r := s.base.Record(doc)
	admitted := true
	switch body := r.Body.(type) {
	case *record.Link:
		admitted = !s.coversLink(body)
	case *record.Raw:
		admitted = s.introduce(record.Owners{Sessions: record.JoinIDs([]record.ID{body.Session})})
	case *record.Original:
		admitted = s.introduce(body.Owners)
	case *record.Piece:
		admitted = s.introduce(body.Owners)
		if admitted {
			s.addImages(body.Images)
		}
	}
	if !admitted {
		s.unsent.Excluded.Add(doc)
		return
	}
	s.pack(r)
	s.carried.Add(doc)
}

// introduce adds the records of a file's sessions, unless the file may hold what is excluded.
func (s *sender) introduce(o record.Owners) bool {
	isSure := o.Unread.IsZero()
	sessions := map[record.ID]*record.Session{}
	for _, id := range (o.Sessions + o.Subagents).All() {
		session := s.base.Session(id.Key())
		switch {
		case session == nil:
			isSure = false
		case s.touchesExcluded(session):
			return false
		case !s.named[id]:
			sessions[id] = session
		}
	}
	if !isSure && len(s.exclusions.Excluded) > 0 {
		return false
	}
	for session := range maps.Values(sessions) {
		s.newExcerpt(session, roaring.New()).close(false)
	}
	return true
}

func (s *sender) addImages(ids record.IDs) {
	for _, id := range ids.All() {
		if doc, stored := s.base.Find(id.Key()); stored && !s.named[id] {
			s.named[id] = true
			s.pack(s.base.Record(doc))
		}
	}
}

// addSource adds the path of a source. How far it was read is of no use elsewhere.
func (s *sender) addSource(id record.ID) {
	if s.named[id] {
		return
	}
	s.named[id] = true
	if c := s.base.Cursor(id.Key()); c != nil && c.Path != "" {
		s.pack(record.Record{ID: id, Revision: 1, Body: &record.Cursor{Provider: c.Provider, Path: c.Path, Machine: c.Machine}})
	}
}

func (s *sender) pack(r record.Record) {
	if s.out == nil {
		s.out = pack.NewWriter(s.Scratch.FS, s.Scratch.Dir)
	}
	s.buffer, _ = record.Append(s.buffer[:0], r)
	s.out.Add(blob.AsString(s.buffer), r.Body)
}

func (s *sender) size() int {
	if s.out == nil {
		return 0
	}
	return s.out.Size()
}

func (s *sender) shipIfFull() error {
	if s.size() >= parcelBytes {
		return s.ship()
	}
	return s.ctx.Err()
}

func (s *sender) ship() error {
	if s.out == nil {
		return nil
	}
	count := s.out.Count()
	draft, err := s.out.Finish()
	s.out = nil
	if err != nil {
		return err
	}
	defer s.Scratch.Discard(draft)
	s.base.Release()
	carried := s.carried
	s.carried = roaring.New()
	clear(s.named)
	if err := s.Ship(ParcelOf(draft, count), carried); err != nil {
		return err
	}
	s.Progress(s.done, int64(s.Due.GetCardinality()))
	return nil
}

// Descriptive returns those of docs that only describe other records, or that were superseded. A
// merge cannot tell whether a parcel holds such a record too.
func (g *Generation) Descriptive(docs *roaring.Bitmap) *roaring.Bitmap {
	some := roaring.And(docs, g.Dead)
	some.Or(roaring.And(docs, g.Where(func(c schema.Class) bool {
		return c.Kind() == record.KindSession || c.Has(record.Retired)
	})))
	return some
}
