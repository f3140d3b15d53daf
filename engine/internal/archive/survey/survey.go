// Package survey finds what a forget would erase. It reads packs, as the forget will, and no index.
package survey

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/archive/redact"
	"ctx/engine/internal/project"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
)

// Scope is all that a forget erases from: the store, and the data root's copies of it.
type Scope struct {
	Store  *archive.Store
	Copies []*archive.Copy
	// Salvage passes over a store that is damaged or lost, as one about to be replaced may be.
	Salvage bool
}

// each calls use with the packs of the store, and then with those of each copy. It leaves out the packs that
// an earlier call had. If use returns damage for the store, each fails; damage in a copy is passed over.
func (s Scope) each(use func(from shelf.Shelf, packs []pack.Part, inStore bool) (damage error)) error {
	seen := map[string]bool{}
	unseen := func(packs []pack.Part) (rest []pack.Part) {
		for _, part := range packs {
			if !seen[part.Name] {
				seen[part.Name] = true
				rest = append(rest, part)
			}
		}
		return rest
	}
	err := s.Store.ReadManifest(func(m archive.Manifest) error {
		clear(seen)
		return use(s.Store.Shelf(), unseen(m.Packs), true)
	})
	if err != nil && !s.Salvage {
		return err
	}
	copies := s.Copies
	if err != nil {
		clear(seen)
		if loose, err := archive.OpenCopy(s.Store.Shelf().FS, s.Store.Dir()); err == nil {
			copies = append([]*archive.Copy{loose}, copies...)
		}
	}
	for _, c := range copies {
		err := use(c.Shelf(), unseen(c.Packs), false)
		if err != nil && !errors.Is(err, blob.ErrCorrupt) && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// scan calls visit with every record. It may repeat some.
func (s Scope) scan(ctx context.Context, visit func(r record.Record, inStore bool)) error {
	return s.each(func(from shelf.Shelf, packs []pack.Part, inStore bool) (damage error) {
		for _, part := range packs {
			for _, r := range pack.Records(from.Path(part.Name), part, &damage) {
				visit(r, inStore)
			}
			if err := ctx.Err(); err != nil {
				return err
			}
		}
		return damage
	})
}

// Held is a session in the store or in one of its copies.
type Held struct {
	Session *record.Session // as the store has it, or else as the fullest copy does
	InStore bool

	elsewhere []record.Places    // as the copies have them
	folders   map[string]bool    // where its events ran, as recorded
	sources   map[record.ID]bool // that gave them
}

// Inventory is every session that a Scope holds, by id.
type Inventory map[record.ID]*Held

// Inventory lists the sessions that have events, with the places of all those events.
func (s Scope) Inventory(ctx context.Context) (Inventory, error) {
	all := Inventory{}
	err := s.scan(ctx, func(r record.Record, inStore bool) {
		switch body := r.Body.(type) {
		case *record.Event:
			all.of(body.Session).takeEvent(body)
		case *record.Session:
			all.of(r.ID).takeSession(body, inStore)
		}
	})
	disk := s.Store.Disk()
	for id, held := range all {
		if held.Session == nil || len(held.folders) == 0 { // damage took its record, or it was excluded
			delete(all, id)
		} else {
			held.place(disk)
		}
	}
	return all, err
}

func (all Inventory) of(session record.ID) *Held {
	if all[session] == nil {
		all[session] = &Held{folders: map[string]bool{}, sources: map[record.ID]bool{}}
	}
	return all[session]
}

func (h *Held) takeEvent(e *record.Event) {
	if folder := cmp.Or(e.WorkedIn, e.Cwd); !h.folders[folder] {
		h.folders[strings.Clone(folder)] = true
	}
	h.sources[e.Source] = true
}

func (h *Held) takeSession(s *record.Session, inStore bool) {
	if inStore || !h.InStore && (h.Session == nil || s.Events >= h.Session.Events) {
		h.Session = s.Clone()
		h.InStore = inStore
	} else if !slices.Contains(h.elsewhere, s.Places) {
		h.elsewhere = append(h.elsewhere, record.Places(strings.Clone(string(s.Places))))
	}
}

// place completes the session's places from the folders of its events. The store's record lacks
// the places of events that only a copy has, and a record from an old copy has no places at all.
func (h *Held) place(disk *project.Disk) {
	s := h.Session
	trail := project.NewTrail(disk, s.Places)
	for _, places := range h.elsewhere {
		trail.AddRecorded(places)
	}
	trail.Start(s.Cwd)
	if s.Places == "" {
		trail.Declare(s.Cwd, s.Remote, s.Commit)
	}
	for folder := range h.folders {
		trail.At(folder)
	}
	s.Places = trail.Places()
}

// OwnSources returns the sources that gave events to some sessions and to no other.
func (all Inventory) OwnSources(going map[record.ID]bool) map[record.ID]bool {
	own := map[record.ID]bool{}
	for id, held := range all {
		if going[id] {
			maps.Copy(own, held.sources)
		}
	}
	for id, held := range all {
		for source := range held.sources {
			if !going[id] {
				delete(own, source)
			}
		}
	}
	return own
}

// Events returns the ids of the events that pass a test, by session.
func (s Scope) Events(ctx context.Context, passes func(*record.Event) bool) (map[record.ID]map[record.ID]bool, error) {
	found := map[record.ID]map[record.ID]bool{}
	err := s.scan(ctx, func(r record.Record, _ bool) {
		if e, ok := r.Body.(*record.Event); ok && passes(e) {
			if found[e.Session] == nil {
				found[e.Session] = map[record.ID]bool{}
			}
			found[e.Session][r.ID] = true
		}
	})
	return found, err
}

// Records calls visit with every record. It may repeat some.
func (s Scope) Records(ctx context.Context, visit func(record.Record)) error {
	return s.scan(ctx, func(r record.Record, _ bool) { visit(r) })
}

// Loss is what a ledger would take from one session. Each event counts once, whatever its revisions and copies.
type Loss struct {
	Session *record.Session // as it is now
	InStore bool            // else only a copy has it
	Whole   bool
	Events  int // that it has
	Erased  int // of those, the ones that go
	Changed int // and the ones that lose some text
}

// Found is what a ledger would take.
type Found struct {
	Sessions map[record.ID]*Loss
	Others   int // titles, unread lines and the like that go or change
	Files    []redact.FileLoss
}

// Survey says what a Redactor would change, by trying it on each record.
func (s Scope) Survey(ctx context.Context, x *redact.Redactor) (Found, error) {
	err := s.each(func(from shelf.Shelf, packs []pack.Part, _ bool) error {
		x.Learn(from, packs)
		return ctx.Err()
	})
	if err != nil {
		return Found{}, err
	}
	for _, c := range s.Copies { // whole, since each has left out the packs that it shares
		x.LearnNotes(c.Shelf(), c.Packs)
	}
	t := dryRun{
		redactor: x,
		held:     Inventory{},
		events:   map[uint64]outcome{},
		others:   map[uint64]bool{},
		touched:  map[record.ID]bool{},
	}
	if err := s.scan(ctx, t.try); err != nil {
		return Found{}, err
	}
	found := Found{Sessions: map[record.ID]*Loss{}, Others: len(t.others), Files: x.FileLosses()}
	byKey := map[uint64]*Loss{}
	for id := range t.touched {
		held := t.held.of(id)
		session := cmp.Or(held.Session, &record.Session{Provider: "recovered", Native: id.String()}) // damage took its record
		found.Sessions[id] = &Loss{Session: session, InStore: held.InStore, Whole: x.Takes(id)}
		byKey[id.Key()] = found.Sessions[id]
	}
	for _, f := range t.events {
		if loss := byKey[f.session]; loss != nil && !f.repeat {
			loss.count(f)
		}
	}
	// A session that was joined to another is listed as that one.
	maps.DeleteFunc(found.Sessions, func(_ record.ID, loss *Loss) bool { return loss.Events == 0 && loss.Session.Joined })
	return found, nil
}

// dryRun gathers what a Redactor does to records.
type dryRun struct {
	redactor *redact.Redactor
	held     Inventory
	events   map[uint64]outcome // by key
	others   map[uint64]bool
	touched  map[record.ID]bool // sessions
}

// outcome is what becomes of an event.
type outcome struct {
	session         uint64
	erased, changed bool
	joined, repeat  bool // a join has moved it to that session, or retired it
}

func (t *dryRun) try(r record.Record, inStore bool) {
	before := r
	if s, ok := r.Body.(*record.Session); ok {
		t.held.of(r.ID).takeSession(s, inStore)
	}
	changed := t.redactor.Apply(&r)
	erased := changed && r.Body == nil
	switch body := before.Body.(type) {
	case *record.Event:
		key := before.ID.Key()
		f := t.events[key]
		if isJoined := body.Flags.Has(record.Joined); isJoined || !f.joined { // a copy may be from before the join
			f.session = body.Session.Key()
			f.joined = isJoined
			f.repeat = f.repeat || isJoined && body.Flags.Has(record.Retired)
		}
		f.erased = erased
		f.changed = changed || f.changed
		t.events[key] = f
		if changed {
			t.touched[body.Session] = true
		}
	case *record.Session:
		if changed {
			t.touched[before.ID] = true
		}
		if changed && !erased && !body.Cut {
			t.others[before.ID.Key()] = true
		}
	case *record.Cursor: // how far a file was read is no history
	case *record.Original, *record.Piece, *record.Image, *record.Keeping: // these are listed by file
	default:
		if changed {
			t.others[before.ID.Key()] = true
		}
	}
}

func (l *Loss) count(f outcome) {
	l.Events++
	if f.erased {
		l.Erased++
	} else if f.changed {
		l.Changed++
	}
}
