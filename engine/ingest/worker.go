package ingest

import (
	"context"
	"strings"

	"ctx/engine/core"
	"ctx/engine/provider"
	"ctx/engine/record"
)

// worker reads sources into one batch after another. It is their provider.Sink.
type worker struct {
	run   *run
	ctx   context.Context
	batch *core.Writer
	tally Report // of the open batch

	task     task
	offset   uint64                 // of the last checkpoint
	credited int64                  // the task's bytes that progress has counted
	sessions map[name]*core.Session // open in the batch
	left     *leftover
}

// maxHeld bounds the bytes of events that wait for the end of a run.
const maxHeld = 32 << 20

// leftover is what a source said of sessions that were not its worker's. The
// source's cursor is stored only with it, so a crash before then loses nothing.
type leftover struct {
	task
	cursor   record.Cursor
	news     map[name]*record.Session
	events   []heldEvent
	overflow bool // not all events could be held, so the source is read again
}

type heldEvent struct {
	session name
	stored  string // the record's stored form
}

func (l *leftover) isEmpty() bool { return len(l.news) == 0 && len(l.events) == 0 && !l.overflow }

func (w *worker) start(t task) {
	w.task, w.credited, w.sessions = t, 0, map[name]*core.Session{}
	w.left = &leftover{task: t, news: map[name]*record.Session{}}
}

func (w *worker) read(t task) error {
	var from record.Cursor
	if cursor := w.batch.Base().Cursor(t.id.Key()); cursor != nil {
		from = *cursor
	}
	// Look-ups land all over a large index, and its pages would stay resident.
	if w.tally.Read%32 == 31 {
		w.batch.Base().Release()
	}
	w.start(t)
	w.offset = from.Offset
	cursor, err := provider.Read(w.ctx, t.Source, from, w)
	if err != nil {
		return err
	}
	w.credit(t.bytes)
	if w.left.isEmpty() {
		w.tally.Read++
	} else {
		w.left.cursor, w.left.bytes = cursor, 0
		w.run.mu.Lock()
		w.run.leftovers = append(w.run.leftovers, w.left)
		w.run.mu.Unlock()
	}
	return w.save(cursor, false)
}

// finish adds a leftover, now that no other worker runs.
func (w *worker) finish(left *leftover) error {
	if left.overflow {
		return w.read(left.task)
	}
	w.start(left.task)
	for _, news := range left.news {
		w.open(news)
	}
	for _, held := range left.events {
		r, _, err := record.Decode(held.stored)
		if err != nil {
			return err
		}
		w.add(held.session, r.ID, r.Body.(*record.Event))
	}
	w.tally.Read++
	return w.save(left.cursor, false)
}

func (w *worker) credit(bytes int64) {
	bytes = max(0, min(bytes, w.task.bytes-w.credited))
	w.credited += bytes
	w.tally.Bytes += bytes
	w.run.job.Progress(w.run.done.Add(bytes), w.run.total)
}

// Checkpoint implements provider.Sink.
func (w *worker) Checkpoint(cursor record.Cursor) error {
	w.credit(int64(cursor.Offset - w.offset))
	w.offset = cursor.Offset
	return w.save(cursor, true)
}

// save stores the cursor if the source or the batch ends here.
func (w *worker) save(cursor record.Cursor, midSource bool) error {
	late, full := w.run.checkTime(midSource), w.batch.Full()
	if w.left.isEmpty() && (!midSource || full || late != nil) {
		cursor.Gone = false
		w.batch.Put(w.task.id, &cursor)
	}
	if full {
		if err := w.commit(); err != nil {
			return err
		}
		if err := w.run.merge(w.ctx); err != nil {
			return err
		}
	}
	return late
}

func (w *worker) commit() error {
	if err := w.batch.Commit(w.ctx); err != nil {
		return err
	}
	clear(w.sessions)
	w.run.mu.Lock()
	defer w.run.mu.Unlock()
	report := w.run.report
	report.Read, report.Bytes = report.Read+w.tally.Read, report.Bytes+w.tally.Bytes
	report.Added, report.Revised = report.Added+w.batch.Added, report.Revised+w.batch.Revised
	w.tally, w.batch.Added, w.batch.Revised = Report{}, 0, 0
	return nil
}

// Session implements provider.Sink.
func (w *worker) Session(news *record.Session) {
	if w.sessions[nameOf(news)] != nil || w.left.news[nameOf(news)] == nil && w.run.claim(w, news.ID(), false) {
		w.open(news)
		return
	}
	merged := record.Session{}
	if before := w.left.news[nameOf(news)]; before != nil {
		merged = *before
	}
	merged.Update(news)
	kept := merged.Clone()
	w.left.news[nameOf(kept)] = kept
}

func (w *worker) open(news *record.Session) *core.Session {
	s := w.batch.Session(news)
	w.sessions[nameOf(&s.Session)] = s
	return s
}

// Event implements provider.Sink.
func (w *worker) Event(native, key string, e *record.Event) {
	agent := w.task.Provider.Name
	w.add(name{agent, native}, record.EventID(agent, native, key), e)
}

func (w *worker) add(session name, id record.ID, e *record.Event) {
	s := w.sessions[session]
	if s == nil {
		news := w.left.news[session]
		if news == nil {
			news = &record.Session{Provider: session.provider, Native: session.native}
		}
		if !w.run.claim(w, news.ID(), true) {
			w.hold(session, id, e)
			return
		}
		delete(w.left.news, session)
		s = w.open(news)
	}
	stored := *e
	stored.Source = w.task.id
	s.Add(id, &stored)
}

func (w *worker) hold(session name, id record.ID, e *record.Event) {
	if w.left.overflow = w.left.overflow || w.run.held.Load() > maxHeld; !w.left.overflow {
		stored, _ := record.Append(nil, record.Record{ID: id, Body: e})
		w.run.held.Add(int64(len(stored)))
		w.left.events = append(w.left.events, heldEvent{name{strings.Clone(session.provider), strings.Clone(session.native)}, string(stored)})
	}
}

// Raw implements provider.Sink.
func (w *worker) Raw(raw *record.Raw) {
	raw.Source = w.task.id
	w.batch.Put(raw.ID(), raw)
}
