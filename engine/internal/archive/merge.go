package archive

import (
	"cmp"
	"context"
	"slices"

	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/archive/redact"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

// Merged says what MergeFrom did.
type Merged struct {
	Added, Revised int   // events
	Damage         error // some of the copy could not be read
}

// mergePass is one attempt at MergeFrom.
func (s *Store) mergePass(ctx context.Context, c *Copy, progress func(done, total int64)) (result Merged, err error) {
	if err := s.adoptKnown(ctx, c.known()); err != nil {
		return result, err
	}
	if err := s.learnMachines(ctx, c.Identity); err != nil {
		return result, err
	}
	if err := s.takeAll(ctx, c, listContents(c, &result.Damage), &result, nil, progress); err != nil {
		return result, err
	}
	if err := s.Join(ctx); err != nil {
		return result, err
	}
	return result, s.Compact(ctx, Thorough)
}

// takeAll stores a copy's records. Only a Parcel has a receipt.
func (s *Store) takeAll(ctx context.Context, c *Copy, theirs contents, result *Merged, receipt *Receipt, progress func(done, total int64)) error {
	packs := pack.NewSet(c.Dir(), c.Packs)
	defer packs.Close()
	return Retry(ctx, func() error {
		return s.Write(func(w *Writer) error {
			w.foreign = receipt != nil || !c.IsCopyOf(&w.base.Manifest)
			w.receipt = receipt
			a := &merger{Writer: w, ctx: ctx, packs: packs, result: result, refusedSources: map[record.ID]bool{}}
			a.notes = redact.NewNotes(w.ledger)
			a.notes.Learn(c.shelf, c.Packs)
			for i, session := range theirs.sessions {
				if err := a.takeSession(session); err != nil {
					return err
				}
				progress(int64(i+1), int64(len(theirs.sessions)))
			}
			if err := a.takeOthers(theirs.others); err != nil {
				return err
			}
			if err := a.takeOriginals(c, theirs); err != nil {
				return err
			}
			if err := a.commit(); err != nil {
				return err
			}
			w.closeReceipt()
			return nil
		})
	})
}

// contents says where a copy, which has no index, keeps each session's records.
type contents struct {
	sessions []*theirSession
	others   []uint32 // the records of no session

	originals []uint32             // pieces and states of files
	latest    map[record.ID]uint32 // of each state and image
}

// theirSession is one session of the copy.
type theirSession struct {
	id       record.ID
	record   *record.Session // nil if damage took it
	revision uint32
	digests  []uint64 // of a note, all that it has had
	events   []theirEvent
	raws     []uint32
}

// theirEvent is one revision of an event of the copy.
type theirEvent struct {
	key, source           uint64
	doc, revision, number uint32
	isReference           bool
}

// listContents reads all of a copy's packs and groups the records by session. It sets *damage if some cannot be read.
func listContents(c *Copy, damage *error) (all contents) {
	byID := map[record.ID]*theirSession{}
	session := func(id record.ID) *theirSession {
		if byID[id] == nil {
			byID[id] = &theirSession{id: id}
			all.sessions = append(all.sessions, byID[id])
		}
		return byID[id]
	}
	all.latest = map[record.ID]uint32{}
	joined := map[uint64]bool{} // by an event's key
	doc := uint32(0)
	for _, part := range c.Packs {
		for _, r := range pack.Records(c.shelf.Path(part.Name), part, damage) {
			switch body := r.Body.(type) {
			case nil:
			case *record.Event:
				// Skip the revisions that the other store's join made: our own Join redoes that work from the
				// event's first revision. An event from an export is Joined in its only revision, and is taken.
				if body.Flags.Has(record.Joined) && r.Revision > 1 {
					joined[r.ID.Key()] = true
					break
				}
				s := session(body.Session)
				s.events = append(s.events, theirEvent{
					key:         r.ID.Key(),
					source:      body.Source.Key(),
					doc:         doc,
					revision:    r.Revision,
					number:      uint32(body.Sequence),
					isReference: body.Via == record.ViaReference,
				})
			case *record.Session:
				session(r.ID).describe(r.Revision, body)
			case *record.Raw:
				if body.Session.IsZero() {
					all.others = append(all.others, doc)
				} else {
					s := session(body.Session)
					s.raws = append(s.raws, doc)
				}
			case *record.Piece:
				all.originals = append(all.originals, doc)
			case *record.Original:
				all.originals = append(all.originals, doc)
				all.latest[r.ID] = doc
			case *record.Image:
				all.latest[r.ID] = doc
			default:
				all.others = append(all.others, doc)
			}
			doc++
		}
	}
	for _, s := range all.sessions {
		for i, e := range s.events {
			if joined[e.key] { // each join began its session's numbers anew
				s.events[i].number = e.doc
			}
		}
	}
	return all
}

func (t *theirSession) describe(revision uint32, s *record.Session) {
	if revision > t.revision {
		t.record = s.Clone()
		t.revision = revision
	}
	if s.IsNote() {
		t.digests = append(t.digests, s.Digest)
	}
}

// inOrder returns the revisions of each event, the current one last.
func (t *theirSession) inOrder(outline record.Outline) (events [][]theirEvent) {
	slices.SortFunc(t.events, func(a, b theirEvent) int {
		return cmp.Or(
			cmp.Compare(a.key, b.key),
			either(b.isReference, a.isReference),
			cmp.Compare(a.revision, b.revision),
			cmp.Compare(a.doc, b.doc),
		)
	})
	start := 0
	for i, e := range t.events {
		if i == len(t.events)-1 || t.events[i+1].key != e.key {
			for start < i && t.events[start].isReference { // the copy has the event itself too
				start++
			}
			events = append(events, t.events[start:i+1])
			start = i + 1
		}
	}
	layout := outline.Layout()
	place := func(revisions []theirEvent) uint64 {
		place, _ := layout.Find(uint64(revisions[len(revisions)-1].number))
		return place
	}
	slices.SortStableFunc(events, func(a, b []theirEvent) int { return cmp.Compare(place(a), place(b)) })
	return events
}

// merger writes a copy's records into the store.
type merger struct {
	*Writer
	ctx            context.Context
	packs          *pack.Set // theirs
	notes          *redact.Notes
	reads          int
	result         *Merged
	refusedSources map[record.ID]bool // those of the sessions that are kept out
}

// read returns one of their records, or an erased one if it is damaged.
func (a *merger) read(doc uint32) (r record.Record) {
	const releaseEvery = 1 << 12
	a.reads++
	if a.reads%releaseEvery == 0 {
		a.packs.Release()
		a.base.Release()
	}
	err := blob.Guard(func() error {
		r = a.packs.Record(doc)
		return nil
	})
	a.result.Damage = cmp.Or(a.result.Damage, err)
	a.notes.Clean(&r)
	return r
}

// readEvent returns the revisions of one of their events that can be read.
func (a *merger) readEvent(revisions []theirEvent) (id record.ID, forms []*record.Event) {
	for _, revision := range revisions {
		r := a.read(revision.doc)
		if e, ok := r.Body.(*record.Event); ok {
			e.Via = cmp.Or(e.Via, record.ViaMerge)
			id, forms = r.ID, append(forms, e)
		}
	}
	return id, forms
}

func (a *merger) commit() error {
	if err := a.Commit(a.ctx); err != nil {
		return err
	}
	a.result.Added += a.Added
	a.result.Revised += a.Revised
	a.Added, a.Revised = 0, 0
	return nil
}

func (a *merger) commitIfFull() error {
	if a.Full() {
		return a.commit()
	}
	return a.ctx.Err()
}

func (a *merger) takeSession(t *theirSession) error {
	name := cmp.Or(t.record, a.base.Session(t.id.Key()))
	if name == nil && len(t.events) > 0 { // damage took its record
		name = &record.Session{Provider: "recovered", Native: t.id.String()}
	}
	var err error
	switch {
	case name == nil:
	case a.keepsOut(name):
		return nil
	case name.IsNote():
		err = a.takeNote(t, name)
	default:
		err = a.takeEvents(t, name)
	}
	if s := a.sessions[t.id]; s != nil && s.refused() {
		a.refusedSources[name.Source] = true
		return err
	}
	if err != nil {
		return err
	}
	return a.takeOthers(t.raws)
}

func (a *merger) takeEvents(t *theirSession, name *record.Session) error {
	var outline record.Outline
	if t.record != nil {
		outline = t.record.Outline
	}
	events := t.inOrder(outline)
	// To choose between two forms of an event, revise.go needs to know how far each one's source
	// went. That is told by the last event which the source gave.
	placeOf, lastOf := map[uint64]int{}, map[uint64]int{}
	for i, revisions := range events {
		current := revisions[len(revisions)-1]
		placeOf[current.key], lastOf[current.source] = i, i
	}

	a.Begin(Reading{})
	s := a.Session(name)
	s.passage.news = *name
	covered := Coverage{FromStart: true}
	for _, revisions := range events {
		id, forms := a.readEvent(revisions)
		if revisions[0].isReference {
			s.Pass(id)
		} else if len(forms) > 0 {
			current := forms[len(forms)-1]
			reach := current.Reach
			if named, ok := placeOf[reach]; ok || reach == 0 { // else it was forgotten
				reach = events[max(named, lastOf[current.Source.Key()])][0].key
			}
			s.addMerged(id, forms, reach)
		}
		if a.Full() {
			a.Arrange(covered)
			covered.FromStart = false
			if err := a.commit(); err != nil {
				return err
			}
			s = a.Session(name)
			s.passage.news = *name
		}
	}
	covered.ToEnd = true
	a.Arrange(covered)
	return nil
}

// addMerged is Add for an event of another store, with its revisions there. reach is
// the key of the last event of the copy that gave the current one.
func (s *Session) addMerged(id record.ID, forms []*record.Event, reach uint64) {
	if s.checkAliases(id, forms[len(forms)-1]) {
		s.writer.acknowledge(id)
		return
	}
	forms = slices.DeleteFunc(forms, func(e *record.Event) bool { return !s.admit(id, e) })
	if len(forms) == 0 {
		s.passage.leaveOut(id)
		return
	}
	current, earlier := forms[len(forms)-1], forms[:len(forms)-1]
	at, changed := s.compare(id, current)
	if !changed {
		s.writer.acknowledgeForms(id, forms)
	}
	switch {
	case at.sequence == 0:
		s.Source = current.Source
		at = s.insert(id, forms[0])
		for _, e := range forms[1:] {
			at = s.write(id, e, at)
		}
	case changed || len(earlier) > 0:
		current.Reach = reach
		s.addDispute(id, current, earlier)
	}
	s.passage.numbers = append(s.passage.numbers, at.sequence)
}

// leaveOut notes an event of another store that may not be stored here. A copy
// that reached it counts as reaching the event before it.
func (p *passage) leaveOut(id record.ID) {
	if len(p.numbers) == 0 {
		return
	}
	if p.standIns == nil {
		p.standIns = map[uint64]uint64{}
	}
	p.standIns[id.Key()] = p.numbers[len(p.numbers)-1]
}

// takeOthers takes records that are neither events nor sessions.
func (a *merger) takeOthers(docs []uint32) error {
	for _, doc := range docs {
		r := a.read(doc)
		switch body := r.Body.(type) {
		case *record.Raw:
			if !body.Session.IsZero() || !a.refusedSources[body.Source] {
				a.acknowledge(r.ID)
				a.Put(r.ID, body)
			}
		case *record.Handover:
			a.acknowledge(r.ID)
			a.Put(r.ID, body)
		case *record.Link:
			if a.keepsOutLink(body) {
				break
			}
			a.acknowledgeIfSame(r.ID, body)
			a.mergeLink(r.ID, body)
		case *record.Cursor:
			// Its path tells where events came from. How far it was read is true of another machine's file.
			ours := &record.Cursor{Provider: body.Provider, Path: body.Path, Gone: true, Machine: body.Machine}
			if before, _ := a.compare(r.ID, body); before.revision == 0 && a.base.Cursor(r.ID.Key()) == nil && !a.conceals(r.ID, ours) {
				a.Put(r.ID, ours)
			}
		}
		if err := a.commitIfFull(); err != nil {
			return err
		}
	}
	return a.commitIfFull()
}

// MergeFrom adds to the store what a copy has and the store lacks. Ids are the same on every
// machine, so nothing is stored twice. Each of the copy's sessions is read as one more source, by
// the rules of an import, so two stores that merge each other end up alike.
//
// It passes over damage, and reports it. The copy may change meanwhile, as another data root does.
func (s *Store) MergeFrom(ctx context.Context, c *Copy, progress func(done, total int64)) (all Merged, err error) {
	all.Damage = c.RetryIfReplaced(func() error {
		var pass Merged
		pass, err = s.mergePass(ctx, c, progress)
		all.Added += pass.Added
		all.Revised += pass.Revised
		if err != nil {
			return nil //nolint:nilerr // it is the store's failure, not the copy's, and is returned below
		}
		return cmp.Or(pass.Damage, c.verify(ctx, pack.Shallow))
	})
	return all, err
}
