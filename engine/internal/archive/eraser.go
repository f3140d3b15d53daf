package archive

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/forget/ledger"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
)

// readPack yields a pack's records, each with its stored form. One that cannot
// be read comes as an erased record, and sets *damage.
func readPack(path string, part Part, damage *error) iter.Seq2[string, record.Record] {
	const releaseEvery = 1 << 12
	return func(yield func(string, record.Record) bool) {
		p, err := openPack(path, part)
		if err != nil {
			*damage = err
		} else {
			defer p.Close()
		}
		for i := range part.Records {
			stored, r := string(rune(record.KindErased)), record.Record{}
			if p != nil {
				err := blob.Guard(func() error {
					data := p.stored(i)
					r, _ = p.decode(i, data)
					stored = data
					return nil
				})
				if err != nil {
					*damage = err
				}
				if i%releaseEvery == releaseEvery-1 {
					p.Release()
				}
			}
			if !yield(stored, r) {
				return
			}
		}
	}
}

// Eraser applies a ledger to packs. It reads no index. It remembers the packs
// that it has seen, since a store and its copies mostly hold the same ones.
type Eraser struct {
	ledger   *ledger.Ledger
	notes    *noteEraser
	sessions map[record.ID]bool // all that go, sub-agents of sub-agents included
	parents  map[record.ID]record.ID
	given    map[record.ID]map[record.ID]bool // the sessions that each source gave
	// requests maps the start of a changed request to its new start. A session
	// keeps that start, which may end in the middle of the forgotten text.
	requests map[string]string
	cuts     cuts
	// byFolder applies the ledger's folder entries too, as for an older copy of this root.
	byFolder bool

	learnt, clean map[string]bool   // by a pack's name
	rewritten     map[string]placed // likewise, in copies only
}

// placed is a pack and the folder that holds it.
type placed struct {
	Part
	dir string
}

// NewEraser returns an eraser for all that l names.
func NewEraser(l *ledger.Ledger) *Eraser {
	return &Eraser{
		ledger: l, sessions: map[record.ID]bool{}, parents: map[record.ID]record.ID{}, requests: map[string]string{}, cuts: cuts{},
		notes: newNoteEraser(l),
		given: map[record.ID]map[record.ID]bool{}, learnt: map[string]bool{}, clean: map[string]bool{}, rewritten: map[string]placed{},
	}
}

// learn finds the sessions that go. It must come first, as a session's record follows its events.
func (x *Eraser) learn(from shelf.Shelf, packs []Part) {
	known := len(x.sessions)
	for _, part := range packs {
		if x.learnt[part.Name] || !x.ledger.NamesSessions() && !x.ledger.NamesEvents() {
			continue
		}
		var damage error
		for _, r := range readPack(from.Path(part.Name), part, &damage) {
			switch body := r.Body.(type) {
			case *record.Event:
				x.gave(body.Source, body.Session)
				if x.ledger.Cuts(body.Session) {
					x.cuts.learn(body, x.ledger.NamesEvent(r.ID))
				}
			case *record.Session:
				x.gave(body.Source, r.ID)
				if x.ledger.Takes(body) || x.byFolder && x.ledger.TakesByFolder(body) {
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
	if x.notes.learn(from, packs) || len(x.sessions) > known {
		clear(x.clean)
		clear(x.rewritten)
	}
}

func (x *Eraser) gave(source, session record.ID) {
	if x.given[source] == nil {
		x.given[source] = map[record.ID]bool{}
	}
	x.given[source][session] = true
}

// conceals reports a source of which nothing stays. One that never gave anything
// may lie in a forgotten workspace too, and needs its path only to report a problem.
func (x *Eraser) conceals(source record.ID, c *record.Cursor) bool {
	for session := range x.given[source] {
		if !x.takes(session) {
			return false
		}
	}
	return x.ledger.NamesSessions() && (x.given[source] != nil || x.ledger.NamesSource(source) || len(c.Problems) == 0)
}

func (x *Eraser) takes(session record.ID) bool { return x.sessions[session] || x.ledger.Names(session) }

// apply makes r what the ledger leaves of it, and reports whether that is a change.
func (x *Eraser) apply(r *record.Record) (changed bool) {
	gone := false
	switch body := r.Body.(type) {
	case *record.Event:
		changed = x.notes.clean(r)
		text := body.Text
		gone = x.takes(body.Session) || x.ledger.NamesEvent(r.ID)
		if !gone && x.ledger.Clean(body) {
			if classOf(body).IsRequest() {
				x.requests[requestOf(text)] = requestOf(body.Text)
			}
			changed = true
		}
	case *record.Session:
		if request, ok := x.requests[body.Request]; ok && request != body.Request {
			body.Request, changed = request, true
		}
		changed = x.cuts.apply(r.ID, body) || changed
		gone, changed = x.takes(r.ID), x.ledger.Clean(body) || changed
	case *record.Raw:
		gone = x.takes(body.Session) || body.Session.IsZero() && x.ledger.NamesSource(body.Source)
		changed = x.ledger.Clean(body)
		if changed {
			r.ID = body.ID() // the old one is an unsalted hash of the text
		}
	case *record.Cursor:
		changed = x.ledger.Clean(body)
		if x.conceals(r.ID, body) {
			changed = body.Conceal() || changed
		}
	default:
		changed = x.ledger.Clean(body)
	}
	if gone {
		*r = record.Record{}
	}
	return gone || changed
}

// isClean reports a pack that is whole and holds nothing to erase.
func (x *Eraser) isClean(path string, part Part) bool {
	if x.ledger.Len() == 0 || x.clean[part.Name] {
		return true
	}
	var damage error
	for _, r := range readPack(path, part, &damage) {
		if x.apply(&r) {
			return false
		}
	}
	x.clean[part.Name] = damage == nil
	return damage == nil
}

// erasure is a list of packs with some of them rewritten, record for record.
type erasure struct {
	packs   []Part
	drafts  []blob.Draft
	changed *roaring.Bitmap
	damage  error // records that could not be read were erased too
}

// erase rewrites the packs on one shelf that need it, as drafts on another.
// The caller discards the drafts, after an error too.
func (x *Eraser) erase(ctx context.Context, from, to shelf.Shelf, packs []Part) (erasure, error) {
	x.learn(from, packs)
	out := erasure{packs: slices.Clone(packs), changed: roaring.New()}
	for i, part := range packs {
		if err := ctx.Err(); err != nil {
			return out, err
		}
		if x.isClean(from.Path(part.Name), part) {
			continue
		}
		w, doc := newPackWriter(to.FS, to.Dir), countRecords(packs[:i])
		var buffer []byte
		for stored, r := range readPack(from.Path(part.Name), part, &out.damage) {
			if x.apply(&r) {
				buffer, _ = record.Append(buffer[:0], r)
				stored = string(buffer)
				out.changed.Add(doc)
			}
			w.add(stored, r.Body)
			doc++
		}
		draft, err := w.finish()
		if err != nil {
			return out, err
		}
		out.packs[i], out.drafts = partOf(draft, part.Records), append(out.drafts, draft)
	}
	return out, nil
}

// Erase applies the ledger to a copy, in place, and gives the copy that
// ledger. Of a damaged copy, what cannot be read goes too, and it is then Partial.
func (c *Copy) Erase(ctx context.Context, x *Eraser) error {
	if err := x.ledger.Save(c.shelf.FS, c.Dir()); err != nil {
		return err
	}
	x.learn(c.shelf, c.Packs)
	next := c.successor()
	for i, part := range c.Packs {
		if done, ok := x.rewritten[part.Name]; ok && (holds(c.shelf, done.Part) || share(c.shelf, done.Part, []string{done.dir})) {
			next.Packs[i] = done.Part
		}
	}
	out, err := x.erase(ctx, c.shelf, c.shelf, next.Packs)
	defer c.shelf.Discard(out.drafts...)
	if err != nil {
		return err
	}
	if out.damage != nil && !errors.Is(out.damage, blob.ErrCorrupt) { // such as no permission, which may pass
		return out.damage
	}
	next.Packs, next.Partial = out.packs, c.Partial || out.damage != nil
	if err := c.shelf.FS.SyncDir(c.Dir()); err != nil { // the links
		return err
	}
	if err := next.publish(c.shelf, out.drafts); err != nil {
		return err
	}
	for i, part := range c.Packs {
		if next.Packs[i] != part && out.damage == nil {
			x.rewritten[part.Name] = placed{next.Packs[i], c.Dir()}
		}
	}
	c.Manifest = next
	return c.shelf.Scrub()
}

func holds(on shelf.Shelf, part Part) bool {
	_, err := os.Lstat(on.Path(part.Name))
	return !errors.Is(err, fs.ErrNotExist)
}
