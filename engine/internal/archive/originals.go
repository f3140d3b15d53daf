package archive

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"ctx/engine/internal/archive/redact"
	"ctx/engine/record"
)

// This file is how a Writer takes the records of originals, which package original makes.

// PutContent stores a Piece or an Image, unless Core has one of that id.
func (w *Writer) PutContent(id record.ID, body record.Body) {
	if w.Has(id) {
		return
	}
	w.put(id, body)
	w.heldBytes += len(contentOf(body)) // counting them ends the batch early, so that its pack stays quick to rewrite
}

func contentOf(body record.Body) string {
	if image, ok := body.(*record.Image); ok {
		return image.Data
	}
	return body.(*record.Piece).Data
}

// Has reports that Core or the batch has a record of that id.
func (w *Writer) Has(id record.ID) bool {
	_, stored := w.base.Find(id.Key())
	return stored || w.InBatch(id)
}

// InBatch reports a record that is not yet published, and so cannot be read.
func (w *Writer) InBatch(id record.ID) bool {
	_, ok := w.written[id]
	return ok
}

// PutOriginal stores a state of a file, unless Core has a state of the same id that
// record.Original.Compare prefers. The id must not be InBatch.
func (w *Writer) PutOriginal(o *record.Original) {
	id := o.ID()
	if ours := w.base.OriginalState(id); ours == nil || o.Compare(ours) > 0 {
		w.put(id, o)
	}
}

// ExclusionsSum returns a hash of the exclusions, or 0 if there are none.
func (x Exclusions) ExclusionsSum() uint64 {
	if len(x.Excluded) == 0 {
		return 0
	}
	return xxhash.Sum64String(strings.Join(x.Excluded, "\x00"))
}

// Screen tells whether sessions and events are forgotten or excluded, by the same rules as storing them, but stores
// nothing. Package original uses it to decide whether a file may be kept. The Writer's batch must hold no sessions.
type Screen struct {
	writer   *Writer
	sessions map[record.ID]*Session
}

// Screen starts judging one source.
func (w *Writer) Screen() *Screen { return &Screen{w, map[record.ID]*Session{}} }

// Session takes in what a source says of a session.
func (sc *Screen) Session(news *record.Session) {
	w := sc.writer
	s := sc.sessions[news.ID()]
	if s == nil {
		s = w.open(news)
		sc.sessions[s.id] = s
		delete(w.sessions, s.id) // or Commit would store it
		w.order = nil
	}
	update(&s.Session, news)
	s.Claim()
	s.checkAdmission(news)
}

// Event reports whether an event of a session that Session was told of may be
// stored, and if so whether it holds something that was forgotten.
func (sc *Screen) Event(session record.ID, e *record.Event) (admitted, holds bool) {
	w, s := sc.writer, sc.sessions[session]
	if s == nil || s.refused() || w.ledger.Cuts(session) || len(w.exclusions.Excluded) > 0 && !s.locate(e) {
		return false, false
	}
	marked := *e // the whole of e is still searched for what was forgotten
	s.inherits(&marked)
	if w.ledger.Len() == 0 {
		return true, false
	}
	s.markRecalled(e)
	return true, w.ledger.Clean(e)
}

// Refuses reports a session that is forgotten or excluded.
func (sc *Screen) Refuses(session record.ID) bool {
	s := sc.sessions[session]
	return s != nil && s.refused()
}

// takeOriginals takes another store's originals, less what the ledger and the
// exclusions keep out. It comes after the sessions, which show what is excluded.
func (a *merger) takeOriginals(c *Copy, theirs contents) error {
	if len(theirs.originals) == 0 {
		return nil
	}
	x := redact.New(a.ledger)
	x.Learn(c.shelf, c.Packs)
	for _, doc := range theirs.originals {
		r := a.read(doc)
		x.Apply(&r)
		switch body := r.Body.(type) {
		case *record.Piece:
			if a.admitsFile(body.Owners) {
				a.acknowledge(r.ID)
				a.takeImages(body.Images, theirs.latest)
				a.PutContent(r.ID, body)
			}
		case *record.Original:
			if a.admitsFile(body.Owners) && theirs.latest[r.ID] == doc {
				a.acknowledgeIfSame(r.ID, body)
				a.PutOriginal(body)
			}
		}
		if err := a.commitIfFull(); err != nil {
			return err
		}
	}
	return nil
}

func (a *merger) admitsFile(o record.Owners) bool {
	if !o.Unread.IsZero() { // nothing says where it ran
		a.leftOut[o.Unread] = len(a.exclusions.Excluded) > 0
		return !a.leftOut[o.Unread]
	}
	return !slices.ContainsFunc((o.Sessions + o.Subagents).All(), func(session record.ID) bool { return a.leftOut[session] })
}

func (a *merger) takeImages(ids record.IDs, docs map[record.ID]uint32) {
	for _, id := range ids.All() {
		if doc, ok := docs[id]; ok && !a.Has(id) {
			if image, ok := a.read(doc).Body.(*record.Image); ok {
				a.PutContent(id, image)
			}
		}
	}
}
