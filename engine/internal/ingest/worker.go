package ingest

import (
	"cmp"
	"context"

	"ctx/engine/internal/archive"
	"ctx/engine/provider"
	"ctx/engine/record"
)

// releaseEvery is how many bytes of sources a worker reads before it lets the index's pages go.
const releaseEvery = 4 << 20

// worker reads sources into one batch after another. It is their provider.Sink.
type worker struct {
	run        *run
	ctx        context.Context
	batch      *archive.Writer
	tally      Report // of the open batch
	unreleased int64

	task     task
	offset   uint64                    // of the last checkpoint
	counted  int64                     // the task's bytes that progress has counted
	sessions map[name]*archive.Session // open in the batch
	handoff  *handoff
	note     *heldNote
	sent     uint64 // the events that the task has given
	arranged uint64 // of those, the ones that the batch has put in their places
}

// start points the worker at a new source.
func (w *worker) start(t task) {
	// Look-ups land all over a large index, and its pages would stay resident.
	w.unreleased += t.Size + releaseEvery/32
	if w.unreleased > releaseEvery {
		w.batch.Base().Release()
		w.unreleased = 0
	}
	w.task = t
	w.counted = 0
	w.sessions = map[name]*archive.Session{}
	w.handoff = &handoff{task: t, news: map[name]*record.Session{}, parcels: map[name]*parcel{}}
	w.sent, w.arranged = 0, 0
	w.note = nil
	reading := archive.Reading{Source: t.id, Modified: t.Modified}
	if t.Format.Reader.IsLog() {
		reading.LogSize = t.Size
	}
	w.batch.Begin(reading)
}

func (w *worker) read(t task) error {
	var from record.Cursor
	if cursor := w.batch.Base().Cursor(t.id.Key()); cursor != nil && t.replay == nil {
		from = *cursor
	}
	w.start(t)
	w.offset = from.Offset
	cursor, err := provider.Read(w.ctx, t.Source, from, w)
	if err != nil {
		return err
	}
	w.restoreNote()
	w.countProgress(t.bytes)
	if w.handoff.isEmpty() {
		w.tally.Read++
	} else {
		w.handoff.cursor, w.handoff.bytes = cursor, 0
		w.handoff.covered = archive.Coverage{FromStart: cursor.Events == w.sent, ToEnd: true}
		w.run.send(w.handoff)
	}
	return w.save(cursor, false)
}

func (w *worker) countProgress(bytes int64) {
	bytes = max(0, min(bytes, w.task.bytes-w.counted))
	w.counted += bytes
	w.tally.Bytes += bytes
	w.run.job.Progress(w.run.done.Add(bytes), w.run.total)
}

// Checkpoint implements provider.Sink.
func (w *worker) Checkpoint(cursor record.Cursor) error {
	w.countProgress(int64(cursor.Offset - w.offset))
	w.offset = cursor.Offset
	return w.save(cursor, true)
}

// save stores the cursor if the source has ended, the batch is full or time is up. It then commits a full batch.
func (w *worker) save(cursor record.Cursor, midSource bool) error {
	late, full := w.run.checkTime(midSource), w.batch.Full()
	ends := !midSource || full || late != nil
	if ends {
		w.restoreNote()
		// A cursor counts events from the start of its source.
		w.batch.Arrange(archive.Coverage{FromStart: w.arranged == 0 && cursor.Events == w.sent, ToEnd: !midSource})
		w.arranged = w.sent
	}
	switch replay := w.task.replay; {
	case !ends || !w.handoff.isEmpty():
	case replay != nil && !midSource:
		w.batch.Put(w.task.id, replay.cursor)
	case replay == nil:
		cursor.Gone, cursor.Machine = false, w.batch.Base().Machine
		w.batch.Put(w.task.id, &cursor)
	}
	return cmp.Or(w.commitIfFull(), late)
}

func (w *worker) commitIfFull() error {
	if !w.batch.Full() {
		return nil
	}
	if err := w.commit(); err != nil {
		return err
	}
	return w.run.compact(w.ctx)
}

func (w *worker) commit() error {
	if err := w.batch.Commit(w.ctx); err != nil {
		return err
	}
	clear(w.sessions)
	w.run.mu.Lock()
	defer w.run.mu.Unlock()
	report := w.run.report
	report.Read += w.tally.Read
	report.Bytes += w.tally.Bytes
	report.Added += w.batch.Added
	report.Revised += w.batch.Revised
	w.tally = Report{}
	w.batch.Added = 0
	w.batch.Revised = 0
	return nil
}

// Session implements provider.Sink.
func (w *worker) Session(news *record.Session) {
	if w.task.replay != nil {
		news = w.task.replay.session(news)
	}
	if w.sessions[nameOf(news)] != nil || w.handoff.news[nameOf(news)] == nil && w.run.claim(w, news.ID(), false) {
		w.open(news)
		return
	}
	merged := record.Session{}
	if before := w.handoff.news[nameOf(news)]; before != nil {
		merged = *before
	}
	merged.Update(news)
	kept := merged.Clone()
	w.handoff.news[nameOf(kept)] = kept
}

func (w *worker) open(news *record.Session) *archive.Session {
	s := w.batch.Session(news)
	if s.Provider == w.task.Provider.Name { // else it comes from an export
		s.Claim()
	}
	w.sessions[nameOf(&s.Session)] = s
	return s
}

// Event implements provider.Sink.
func (w *worker) Event(native, key string, e *record.Event) {
	w.sent++
	agent := w.task.Provider.Name
	id := record.EventID(agent, native, key)
	if w.task.replay != nil {
		e = w.task.replay.event(w.batch.Base(), id, e)
	}
	w.add(name{agent, native}, id, e)
}

func (w *worker) add(session name, id record.ID, e *record.Event) {
	s := w.sessions[session]
	if s == nil {
		news := w.handoff.news[session]
		if news == nil {
			news = &record.Session{Provider: session.provider, Native: session.native}
		}
		if !w.run.claim(w, news.ID(), true) {
			w.hold(news, id, e)
			return
		}
		delete(w.handoff.news, session)
		s = w.open(news)
	}
	stored := *e
	stored.Source = w.task.id
	s.Add(id, &stored)
}

// Raw implements provider.Sink.
func (w *worker) Raw(raw *record.Raw) {
	raw.Source = w.task.id
	w.batch.Put(raw.ID(), raw)
}
