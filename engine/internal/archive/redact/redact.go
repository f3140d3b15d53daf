// Package redact applies a ledger of what was forgotten to records, and rewrites
// the packs that hold any of it. It publishes nothing: package archive does.
package redact

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
)

// Redactor applies a ledger to packs. It reads no index. It remembers the packs
// that it has seen, since a store and its copies mostly hold the same ones.
type Redactor struct {
	ledger   *ledger.Ledger
	notes    *Notes
	sessions map[record.ID]bool // all that go, sub-agents of sub-agents included
	parents  map[record.ID]record.ID
	given    map[record.ID]map[record.ID]bool // the sessions that each source gave
	// requests maps the start of a changed request to its new start. A session
	// keeps that start, which may end in the middle of the forgotten text.
	requests map[string]string
	cuts     cuts

	originals *originals

	learnt, clean map[string]bool // by a pack's name

	// ByFolder applies the ledger's folder entries too, as for an older copy of this root.
	ByFolder bool
	// Rewritten is where the caller notes, by a pack's name, what took its place in a
	// copy, for other copies to share. It is emptied when Learn finds more to erase.
	Rewritten map[string]Replacement
}

// Replacement is a rewritten pack and the folder that holds it.
type Replacement struct {
	pack.Part
	Dir string
}

// New returns a Redactor for all that l names.
func New(l *ledger.Ledger) *Redactor {
	x := &Redactor{
		ledger:    l,
		sessions:  map[record.ID]bool{},
		parents:   map[record.ID]record.ID{},
		requests:  map[string]string{},
		cuts:      cuts{},
		notes:     NewNotes(l),
		given:     map[record.ID]map[record.ID]bool{},
		learnt:    map[string]bool{},
		clean:     map[string]bool{},
		Rewritten: map[string]Replacement{},
	}
	x.originals = newOriginals(l, x.Takes)
	return x
}

// Learn finds the sessions that go. It must come first, as a session's record follows its events.
func (x *Redactor) Learn(from shelf.Shelf, packs []pack.Part) {
	known := len(x.sessions)
	for _, part := range packs {
		if x.learnt[part.Name] || !x.ledger.NamesSessions() && !x.ledger.NamesEvents() {
			continue
		}
		var damage error
		for _, r := range pack.Records(from.Path(part.Name), part, &damage) {
			switch body := r.Body.(type) {
			case *record.Event:
				x.gave(body.Source, body.Session)
				if x.ledger.Cuts(body.Session) {
					x.cuts.learn(body, x.ledger.NamesEvent(r.ID))
				}
			case *record.Session:
				x.gave(body.Source, r.ID)
				if x.ledger.Takes(body) || x.ByFolder && x.ledger.TakesByFolder(body) {
					x.sessions[r.ID] = true
					for _, alias := range body.Aliases.All() { // earlier revisions of its events are stored under those
						x.sessions[alias.ID()] = true
					}
				} else if body.Relation == record.Subagent {
					x.parents[r.ID] = record.SessionID(body.Provider, body.Parent)
				}
			}
		}
		x.learnt[part.Name] = damage == nil
	}
	for grew := true; grew; {
		grew = false
		for child, parent := range x.parents {
			if x.sessions[parent] && !x.sessions[child] {
				x.sessions[child], grew = true, true
			}
		}
	}
	originalsChanged := x.originals.learn(from, packs)
	if x.notes.Learn(from, packs) || originalsChanged || len(x.sessions) > known {
		clear(x.clean)
		clear(x.Rewritten)
	}
}

// gave notes that a source gave a session.
func (x *Redactor) gave(source, session record.ID) {
	if x.given[source] == nil {
		x.given[source] = map[record.ID]bool{}
	}
	x.given[source][session] = true
}

// conceals reports whether a cursor loses its path, because every session of its source is erased. So does the cursor
// of a source that gave no session, unless it has a problem to report: its path may name a forgotten workspace.
func (x *Redactor) conceals(source record.ID, c *record.Cursor) bool {
	for session := range x.given[source] {
		if !x.Takes(session) {
			return false
		}
	}
	return x.ledger.NamesSessions() && (x.given[source] != nil || x.ledger.NamesSource(source) || len(c.Problems) == 0)
}

// Takes reports that a session is erased whole.
func (x *Redactor) Takes(session record.ID) bool {
	return x.sessions[session] || x.ledger.Names(session)
}

// Apply takes all that was forgotten out of r, and reports whether r changed. A record that goes
// whole becomes the zero Record.
func (x *Redactor) Apply(r *record.Record) (changed bool) {
	gone := false
	switch body := r.Body.(type) {
	case *record.Event:
		changed = x.notes.Clean(r)
		text := body.Text
		gone = x.Takes(body.Session) || x.ledger.NamesEvent(r.ID)
		if !gone && x.ledger.Clean(body) {
			if schema.ClassOf(body).IsRequest() {
				x.requests[schema.RequestOf(text)] = schema.RequestOf(body.Text)
			}
			changed = true
		}
	case *record.Session:
		if request, ok := x.requests[body.Request]; ok && request != body.Request {
			body.Request, changed = request, true
		}
		changed = x.cuts.apply(r.ID, body) || changed
		changed = x.ledger.Clean(body) || changed
		gone = x.Takes(r.ID)
	case *record.Raw:
		gone = x.Takes(body.Session) || body.Session.IsZero() && x.ledger.NamesSource(body.Source)
		changed = x.ledger.Clean(body)
		if changed {
			r.ID = body.ID() // the old one is an unsalted hash of the text
		}
	case *record.Cursor:
		changed = x.ledger.Clean(body)
		if x.conceals(r.ID, body) {
			changed = body.Conceal() || changed
		}
	case *record.Original, *record.Piece, *record.Image, *record.Keeping:
		gone, changed = x.originals.apply(r)
	default:
		changed = x.ledger.Clean(body)
	}
	if gone {
		*r = record.Record{}
	}
	return gone || changed
}

// isClean reports a pack that is whole and holds nothing to erase.
func (x *Redactor) isClean(path string, part pack.Part) bool {
	if x.ledger.Len() == 0 || x.clean[part.Name] {
		return true
	}
	var damage error
	for _, r := range pack.Records(path, part, &damage) {
		if x.Apply(&r) {
			return false
		}
	}
	x.clean[part.Name] = damage == nil
	return damage == nil
}

// Result is a list of packs with some of them rewritten, record for record.
type Result struct {
	Packs   []pack.Part
	Drafts  []blob.Draft
	Changed *roaring.Bitmap
	Damage  error // records that could not be read were erased too
}

// Rewrite rewrites the packs on one shelf that need it, as drafts on another.
// The caller discards the drafts, after an error too.
func (x *Redactor) Rewrite(ctx context.Context, from, to shelf.Shelf, packs []pack.Part) (Result, error) {
	x.Learn(from, packs)
	out := Result{Packs: slices.Clone(packs), Changed: roaring.New()}
	for i, part := range packs {
		if err := ctx.Err(); err != nil {
			return out, err
		}
		if x.isClean(from.Path(part.Name), part) {
			continue
		}
		w, doc := pack.NewWriter(to.FS, to.Dir), pack.CountRecords(packs[:i])
		var buffer []byte
		for stored, r := range pack.Records(from.Path(part.Name), part, &out.Damage) {
			if x.Apply(&r) {
				buffer, _ = record.Append(buffer[:0], r)
				stored = string(buffer)
				out.Changed.Add(doc)
			}
			w.Add(stored, r.Body)
			doc++
		}
		draft, err := w.Finish()
		if err != nil {
			return out, err
		}
		out.Packs[i] = pack.PartOf(draft, part.Records)
		out.Drafts = append(out.Drafts, draft)
	}
	return out, nil
}

// Ledger returns the ledger that x applies.
func (x *Redactor) Ledger() *ledger.Ledger { return x.ledger }

// LearnNotes is Learn for notes alone. It needs a copy's packs all at once, where Learn may be given only the new ones.
func (x *Redactor) LearnNotes(from shelf.Shelf, packs []pack.Part) { x.notes.Learn(from, packs) }
