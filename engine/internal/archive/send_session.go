package archive

import (
	"cmp"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/project"
	"ctx/engine/record"
)

// A parcel has only the new events of a session. The receiver places them, and
// judges changed ones, by references to events that it already has: those next to
// a new one, the session's last, and the last that each copy of a source reached.
//
//	stored   a b c d e f      f is new, and b has changed
//	parcel   . B .   . F      a dot is a reference
//
// If the order itself has changed, every other event gets a reference.

// excerpt is the part of a session that goes into the open parcel.
type excerpt struct {
	*sender
	session *record.Session
	events  []storedEvent // all of the session's, in order
	visible map[int]bool  // by index: those that went in, or else need a reference
	sources map[record.ID]bool
	reaches map[uint64]bool
}

// storedEvent is an event as a merge sees it: as it was before any join.
type storedEvent struct {
	revisions []uint32
	number    uint64
}

func (e storedEvent) current() uint32 { return e.revisions[len(e.revisions)-1] }

func (s *sender) sendSession(key uint64, due *roaring.Bitmap) error {
	session := s.base.Session(key)
	switch err := s.shipIfFull(); {
	case err != nil:
		return err
	case session == nil:
		s.unsent.Local.Or(due)
		return nil
	case s.covers(session.Machine, project.StartOf(session)):
		s.unsent.Excluded.Or(due)
		return nil
	case session.IsNote():
		s.sendNote(session, due)
		return nil
	}
	x := s.newExcerpt(session, due)
	for i, event := range x.events {
		if !slices.ContainsFunc(event.revisions, due.Contains) {
			continue
		}
		if s.size() >= cutBytes {
			x.close(false)
			if err := s.ship(); err != nil {
				return err
			}
		}
		x.carry(i)
	}
	revisions := s.base.Revisions(key)
	x.close(len(x.visible) < len(x.events) && s.isReordered(revisions, due))
	s.carried.Or(roaring.And(due, roaring.BitmapOf(revisions...)))
	return nil
}

// isReordered reports that a due revision of a session's record is its first, or has a new outline.
func (s *sender) isReordered(revisions []uint32, due *roaring.Bitmap) bool {
	outline := func(i int) record.Outline { return s.base.Record(revisions[i]).Body.(*record.Session).Outline }
	for i, doc := range revisions {
		if due.Contains(doc) && (i == 0 || outline(i) != outline(i-1)) {
			return true
		}
	}
	return false
}

func (s *sender) newExcerpt(session *record.Session, due *roaring.Bitmap) *excerpt {
	g := s.base
	x := &excerpt{sender: s, session: session, visible: map[int]bool{}, sources: map[record.ID]bool{}, reaches: map[uint64]bool{}}
	index := map[uint64]int{}
	for doc := range roaring.Values(roaring.Or(due, g.Index.Tagged(schema.KeyTag(schema.TagSession, session.ID().Key())))) {
		if g.Class(doc).Kind() != record.KindEvent || s.isJoinsRevision(doc) {
			continue
		}
		i, seen := index[g.Key(doc)]
		if !seen {
			i, index[g.Key(doc)] = len(x.events), len(x.events)
			x.events = append(x.events, storedEvent{})
		}
		event := &x.events[i]
		event.revisions, event.number = append(event.revisions, doc), g.Arrival(doc)
		if g.Dead.Contains(doc) { // if no later revision follows, a join took it, and began the session's numbers anew
			event.number = uint64(doc)
		}
	}
	layout := session.Outline.Layout()
	place := func(e storedEvent) uint64 {
		place, _ := layout.Find(e.number)
		return place
	}
	slices.SortStableFunc(x.events, func(a, b storedEvent) int { return cmp.Compare(place(a), place(b)) })
	return x
}

// carry adds an event with all its revisions.
func (x *excerpt) carry(i int) {
	event := x.events[i]
	revisions := make([]record.Record, len(event.revisions))
	for n, doc := range event.revisions {
		revisions[n] = x.base.Record(doc)
		if x.ranInExcluded(revisions[n].Body.(*record.Event)) {
			x.unsent.Excluded.AddMany(event.revisions)
			return
		}
	}
	for _, r := range revisions {
		e := r.Body.(*record.Event)
		e.Sequence = event.number
		x.sources[e.Source] = true
		if e.Reach != 0 {
			x.reaches[e.Reach] = true
		}
		x.pack(r)
	}
	x.visible[i] = true
	x.carried.AddMany(event.revisions)
}

func (x *excerpt) ranInExcluded(e *record.Event) bool {
	if len(x.exclusions.Excluded) == 0 {
		return false
	}
	place := record.Place{Folder: project.FolderOf(e)}
	for _, known := range project.PlacesOf(x.session) {
		if project.Key(known.Folder) == place.Folder {
			return x.covers(x.session.Machine, known)
		}
	}
	return place.Folder != "" && x.covers(x.session.Machine, place)
}

// close adds the references and the session's record, and readies x for the next parcel.
func (x *excerpt) close(wholeOrder bool) {
	g := x.base
	for source := range x.sources {
		x.addSource(source)
	}
	for i, event := range slices.Backward(x.events) {
		needed := wholeOrder || i == len(x.events)-1 || x.visible[i-1] || x.visible[i+1] || x.reaches[g.Key(event.current())]
		if len(x.sources) == 0 && (x.visible[i] || !needed) {
			continue
		}
		r := g.Record(event.current())
		source := r.Body.(*record.Event).Source
		if !x.visible[i] && (needed || x.sources[source]) {
			r.Body = &record.Event{Session: x.session.ID(), Sequence: event.number, Source: source, Via: record.ViaReference}
			x.pack(r)
		}
		delete(x.sources, source) // this was its last event
	}
	x.addRecord(x.session)
	clear(x.visible)
	clear(x.sources)
	clear(x.reaches)
}

// addRecord adds the record of a session or a note, less its excluded places.
func (s *sender) addRecord(session *record.Session) {
	doc, _ := s.base.Find(session.ID().Key())
	r := s.base.Record(doc)
	if s.touchesExcluded(session) {
		places := slices.DeleteFunc(session.Places.All(), func(p record.Place) bool { return s.covers(session.Machine, p) })
		r.Body.(*record.Session).Places = record.JoinPlaces(places)
	}
	s.named[r.ID] = true
	s.pack(r)
}

// sendNote adds a note's text, and the digests of its earlier ones, by which a merge knows an edit.
func (s *sender) sendNote(note *record.Session, due *roaring.Bitmap) {
	const mostDigests = 256
	g, key := s.base, note.ID().Key()
	revisions := g.Revisions(key)
	chunks := roaring.AndNot(due, roaring.BitmapOf(revisions...))
	if chunks.IsEmpty() && s.wasOnlyTouched(note, revisions, due) {
		s.unsent.Local.Or(due)
		return
	}
	for _, doc := range chunks.ToArray() {
		current, _ := g.Find(g.Key(doc))
		chunks.Add(current)
	}
	chunks.Or(g.EventsOf(key))
	for doc := range roaring.Values(chunks) {
		s.pack(g.Record(doc))
	}
	seen := map[uint64]bool{note.Digest: true}
	for _, doc := range revisions[max(0, len(revisions)-mostDigests):] {
		r := g.Record(doc)
		if digest := r.Body.(*record.Session).Digest; !seen[digest] {
			seen[digest] = true
			r.Body = &record.Session{Provider: note.Provider, Native: note.Native, Digest: digest}
			s.pack(r)
		}
	}
	s.addRecord(note)
	s.carried.Or(roaring.Or(chunks, due))
}

// wasOnlyTouched reports a note that has the text and labels which it had before its due revisions.
func (s *sender) wasOnlyTouched(note *record.Session, revisions []uint32, due *roaring.Bitmap) bool {
	first := slices.IndexFunc(revisions, due.Contains)
	if first < 1 {
		return false
	}
	before := s.base.Record(revisions[first-1]).Body.(*record.Session)
	return before.Digest == note.Digest && before.Labels == note.Labels
}
