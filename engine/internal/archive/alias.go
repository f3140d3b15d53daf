package archive

import (
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/forget/ledger"
	"ctx/engine/record"
	"ctx/segment"
)

// This file is how the index and the Writer treat sessions that have other names.
// join.go joins them.

// More tags of a session. They start with a sign, which no other tag does.
const (
	tagAlias    = "=i" // one of its other ids, in hex
	tagChat     = "=c" // it has a Chat, which is in colOrigin
	tagUnjoined = "=u" // it has a Chat, and has gained events since it was joined
	tagMixed    = "=m" // it has events from several sources
	tagRepeat   = "=r" // an event that a join retired: its session's key
)

// describeAliases adds to a session's document what finds it under its other names.
func describeAliases(d *segment.Doc, s *record.Session) {
	chat := s.Chat()
	if chat.IsZero() {
		return
	}
	d.Values[colOrigin] = chat.Key()
	d.Tags = append(d.Tags, tagChat)
	if !s.Joined {
		d.Tags = append(d.Tags, tagUnjoined)
	}
	if s.Mixed {
		d.Tags = append(d.Tags, tagMixed)
	}
	if s.Events == 0 {
		return
	}
	for _, name := range s.Aliases.All() {
		d.Tags = append(d.Tags, tagAlias+name.ID().String())
		if name.Native != s.Native {
			d.Tags = append(d.Tags, tagNative+strings.ToLower(name.Native))
		}
	}
	if twin := record.TwinProvider(s.Provider); twin != "" && s.Parent != "" {
		d.Tags = append(d.Tags, keyTag(tagParent, record.SessionID(twin, s.Parent).Key()))
	}
}

// WithAlias returns sessions that have another id which starts with those hex
// digits: all of them, or more than limit.
func (g *Generation) WithAlias(prefix string, limit int) *roaring.Bitmap {
	return g.withTagPrefix(tagAlias+prefix, limit)
}

// StandIn returns the event that took the place of one that a join retired, or doc itself.
func (g *Generation) StandIn(doc uint32) uint32 {
	// An event that stands in for one may be retired by a later join. There is a step for each store.
	for range 4 {
		if class := g.Class(doc); !class.Has(record.Joined) || !class.Has(record.Retired) {
			break
		}
		next, ok := g.Find(g.OriginKey(doc))
		if !ok || g.Class(next).Kind() != record.KindEvent {
			break
		}
		doc = next
	}
	return doc
}

// checkAliases sees an event before it is added, since its source bears on whether
// the session is forgotten or Mixed. It reports one that is stored already and that
// a join has dealt with, here or in the store that it comes from. Adding it would undo the join.
func (s *Session) checkAliases(id record.ID, e *record.Event) (joined bool) {
	if s.Provider != record.AiderProvider && record.TwinProvider(s.Provider) == "" {
		return false
	}
	base, newSource := s.writer.base, s.Source != e.Source
	if newSource && s.writer.ledger.TakesAlias(&s.Session, e.Source) {
		s.Forgotten = true
	}
	s.Mixed = s.Mixed || newSource && !s.Source.IsZero() && s.Provider != record.AiderProvider
	doc, stored := base.Find(id.Key())
	if !stored {
		return false
	}
	if s.Mixed && s.Provider == record.CursorProvider {
		s.takeFromText(doc, e.Source)
	}
	return e.Flags.Has(record.Joined) || base.Class(doc).Has(record.Joined)
}

// takeFromText gives a stored event another source if it came from Cursor's text
// transcript. That and the later one give some events the same id, and a join
// can tell from the two revisions that both stores have such an event.
func (s *Session) takeFromText(doc uint32, source record.ID) {
	w := s.writer
	r := w.base.Record(doc)
	e, isEvent := r.Body.(*record.Event)
	if _, inBatch := w.written[r.ID]; inBatch || !isEvent {
		return
	}
	if rankOfSource(w.base.Cursor(e.Source.Key())) == rankCursorText && rankOfSource(w.base.Cursor(source.Key())) == rankOwn {
		e.Source = source
		w.add(record.Record{ID: r.ID, Revision: r.Revision + 1, Body: e}, e.Sequence)
	}
}

// Ledger returns the ledger that the Writer follows.
func (w *Writer) Ledger() *ledger.Ledger { return w.ledger }
