package ingest

import (
	"strings"

	"ctx/engine/internal/archive"
	"ctx/engine/record"
)

// If two workers' batches changed one session, they would conflict, and one batch would have to be
// built again. So a session belongs to the first worker that gives it an event. A worker that finds
// events for another's session sends them to the owner as a parcel. It stores that source's cursor
// only at the end of the run, when all parcels are stored, so a crash before then loses nothing.

// maxHeld bounds the bytes of events in parcels.
const maxHeld = 32 << 20

// handoff is what a source said of the sessions that belong to other workers.
type handoff struct {
	task
	cursor   record.Cursor
	covered  archive.Coverage
	news     map[name]*record.Session
	parcels  map[name]*parcel
	overflow bool // not all events could be held, so the source is read again
}

// parcel is a source's events for one session.
type parcel struct {
	task
	covered archive.Coverage
	news    *record.Session
	events  []string // in their stored form
}

func (h *handoff) isEmpty() bool { return len(h.news) == 0 && len(h.parcels) == 0 && !h.overflow }

// claim reports whether w owns a session. If nobody does and take is set, w becomes the owner.
func (r *run) claim(w *worker, session record.ID, take bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.owners == nil {
		return true
	}
	if r.owners[session] == nil && take {
		r.owners[session] = w
	}
	return r.owners[session] == w
}

// hold adds an event to the parcel for its session's owner.
func (w *worker) hold(news *record.Session, id record.ID, e *record.Event) {
	h := w.handoff
	h.overflow = h.overflow || w.run.held.Load() > maxHeld
	if h.overflow {
		return
	}
	p := h.parcels[nameOf(news)]
	if p == nil {
		p = &parcel{task: w.task, news: &record.Session{Provider: strings.Clone(news.Provider), Native: strings.Clone(news.Native)}}
		h.parcels[nameOf(p.news)] = p
	}
	stored, _ := record.Append(nil, record.Record{ID: id, Body: e})
	w.run.held.Add(int64(len(stored)))
	p.events = append(p.events, string(stored))
}

// send passes the parcels of a source that has been read to their sessions' owners, and keeps its
// cursor for the end of the run.
func (r *run) send(h *handoff) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for session, p := range h.parcels {
		if news := h.news[session]; news != nil {
			p.news = news
		}
		p.covered = h.covered
		p.covered.ToEnd = !h.overflow
		owner := r.owners[p.news.ID()]
		r.parcels[owner] = append(r.parcels[owner], p)
	}
	r.handoffs = append(r.handoffs, h)
}

// unpack adds the parcels that have come for w, or all of them if it runs alone.
func (w *worker) unpack() error {
	var parcels []*parcel
	w.run.mu.Lock()
	for owner, waiting := range w.run.parcels {
		if owner == w || w.run.owners == nil {
			parcels = append(parcels, waiting...)
			delete(w.run.parcels, owner)
		}
	}
	w.run.mu.Unlock()
	for _, p := range parcels {
		w.start(p.task)
		w.open(p.news)
		for _, stored := range p.events {
			r, _, err := record.Decode(stored)
			if err != nil {
				return err
			}
			w.add(nameOf(p.news), r.ID, r.Body.(*record.Event))
			w.run.held.Add(-int64(len(stored)))
		}
		p.events = nil
		w.batch.Arrange(p.covered)
		if err := w.commitIfFull(); err != nil {
			return err
		}
	}
	return nil
}

// finish stores a handoff's cursor, and its sessions that had no events. It runs when no other
// worker does, and every parcel is unpacked.
func (w *worker) finish(h *handoff) error {
	if h.overflow {
		return w.read(h.task)
	}
	w.start(h.task)
	for session, news := range h.news {
		if h.parcels[session] == nil {
			w.open(news)
		}
	}
	w.tally.Read++
	return w.save(h.cursor, false)
}
