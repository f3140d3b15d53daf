package ingest

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"ctx/engine/core"
	"ctx/engine/provider"
	"ctx/engine/record"
)

// parallelFrom is the least work, in bytes, that is worth a second batch.
const parallelFrom = 8 << 20

// run is one attempt at a plan.
//
// Two batches that change one session would conflict, and one would be built
// for nothing. So in parallel a session belongs to the first worker that gives
// it an event, and a source that speaks of any other session is read again
// afterwards, alone.
type run struct {
	store *core.Store
	job   Job
	plan  *plan
	total int64
	done  atomic.Int64

	mu        sync.Mutex
	report    *Report
	queue     []task
	postponed []task
	owners    map[record.ID]*worker // nil when one worker runs alone
}

func newRun(store *core.Store, job Job, p *plan, report *Report) *run {
	r := &run{store: store, job: job, plan: p, report: report, queue: p.changed}
	for _, t := range p.changed {
		r.total += t.bytes
	}
	return r
}

func (r *run) do(ctx context.Context) error {
	if r.total >= parallelFrom && len(r.queue) > 1 && core.Workers() > 1 {
		r.owners = map[record.ID]*worker{}
		group, ctx := errgroup.WithContext(ctx)
		for range min(core.Workers(), len(r.queue)) {
			group.Go(func() error { return r.work(ctx) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
		r.owners, r.queue = nil, r.postponed
	}
	if len(r.queue)+len(r.plan.roots)+len(r.plan.gone) == 0 {
		return nil
	}
	return r.work(ctx)
}

func (r *run) work(ctx context.Context) error {
	return r.store.Write(func(batch *core.Writer) error {
		w := &worker{run: r, ctx: ctx, batch: batch}
		r.housekeep(batch)
		for t, ok := r.next(); ok; t, ok = r.next() {
			if err := w.read(t); errors.Is(err, errOutOfTime) {
				break
			} else if err != nil {
				return err
			}
		}
		return w.commit()
	})
}

// housekeep puts the plan's roots and vanished sources in the first batch.
func (r *run) housekeep(batch *core.Writer) {
	r.mu.Lock()
	roots, gone := r.plan.roots, r.plan.gone
	r.plan.roots, r.plan.gone = nil, nil
	r.mu.Unlock()
	for _, root := range roots {
		batch.Put(root.ID(), &root)
	}
	for _, id := range gone {
		if cursor := batch.Base().Cursor(id.Key()); cursor != nil {
			cursor.Gone, cursor.Stamp = true, 0
			batch.Put(id, cursor)
		}
	}
}

func (r *run) next() (t task, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.queue) == 0 || r.report.Behind {
		return t, false
	}
	t, r.queue = r.queue[0], r.queue[1:]
	return t, true
}

var errOutOfTime = errors.New("out of time")

// checkTime returns errOutOfTime once the job's time is up and work is left.
func (r *run) checkTime(midSource bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.job.Until.IsZero() || time.Now().Before(r.job.Until) || !midSource && len(r.queue) == 0 {
		return nil
	}
	r.report.Behind = true
	return errOutOfTime
}

// claim reports whether w may change a session, which it takes if it is free and take is set.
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

// worker reads sources into one batch after another. It is their provider.Sink.
type worker struct {
	run   *run
	ctx   context.Context
	batch *core.Writer
	tally Report // of the open batch

	task     task
	offset   uint64 // of the last checkpoint
	credited int64  // the task's bytes that progress has counted
	postpone bool
	sessions map[name]*core.Session   // open in the batch
	waiting  map[name]*record.Session // news of sessions that are not this worker's yet
}

func (w *worker) read(t task) error {
	var from record.Cursor
	if cursor := w.batch.Base().Cursor(t.id.Key()); cursor != nil {
		from = *cursor
	}
	w.task, w.offset, w.credited, w.postpone = t, from.Offset, 0, false
	w.sessions, w.waiting = map[name]*core.Session{}, map[name]*record.Session{}
	cursor, err := provider.Read(w.ctx, t.Source, from, w)
	if err != nil {
		return err
	}
	w.credit(t.bytes)
	if w.mustReturn() {
		w.run.mu.Lock()
		t.bytes = 0
		w.run.postponed = append(w.run.postponed, t)
		w.run.mu.Unlock()
	} else {
		w.tally.Read++
	}
	return w.save(cursor, false)
}

func (w *worker) mustReturn() bool { return w.postpone || len(w.waiting) > 0 }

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
	if !w.mustReturn() && (!midSource || full || late != nil) {
		cursor.Gone = false
		w.batch.Put(w.task.id, &cursor)
	}
	if full {
		if err := w.commit(); err != nil {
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
	if w.sessions[nameOf(news)] != nil || w.waiting[nameOf(news)] == nil && w.run.claim(w, news.ID(), false) {
		w.open(news)
		return
	}
	merged := record.Session{}
	if before := w.waiting[nameOf(news)]; before != nil {
		merged = *before
	}
	merged.Update(news)
	kept := merged.Clone()
	w.waiting[nameOf(kept)] = kept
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
		news := w.waiting[session]
		if news == nil {
			news = &record.Session{Provider: session.provider, Native: session.native}
		}
		if !w.run.claim(w, news.ID(), true) {
			w.postpone = true
			return
		}
		delete(w.waiting, session)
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
