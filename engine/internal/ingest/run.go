package ingest

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"ctx/engine/internal/archive"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

// parallelFrom is the least work, in bytes, that is worth a second batch.
const parallelFrom = 8 << 20

// run is one attempt at a plan.
type run struct {
	store *archive.Store
	job   Job
	plan  *plan
	total int64
	done  atomic.Int64
	held  atomic.Int64 // bytes of events in parcels

	merging sync.Mutex

	mu       sync.Mutex
	report   *Report
	queue    []task
	handoffs []*handoff
	credits  archive.Credits // of all workers, for the cursors of handoffs
	parcels  map[*worker][]*parcel
	owners   map[record.ID]*worker // nil when one worker runs alone
}

func newRun(store *archive.Store, job Job, p *plan, report *Report) *run {
	r := &run{
		store:   store,
		job:     job,
		plan:    p,
		report:  report,
		queue:   p.changed,
		parcels: map[*worker][]*parcel{},
		credits: archive.Credits{},
	}
	for _, t := range p.changed {
		r.total += t.bytes
	}
	return r
}

// do reads the plan's sources: in parallel if they are large, and then with one worker for whatever is left.
func (r *run) do(ctx context.Context) error {
	if r.total >= parallelFrom && len(r.queue) > 1 && blob.Workers() > 1 && r.job.Until.IsZero() {
		r.owners = map[record.ID]*worker{}
		group, ctx := errgroup.WithContext(ctx)
		for range min(blob.Workers(), len(r.queue)) {
			group.Go(func() error { return r.work(ctx) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
		r.owners = nil
	}
	if len(r.queue)+len(r.handoffs)+len(r.plan.roots)+len(r.plan.gone) == 0 {
		return nil
	}
	return r.work(ctx)
}

// work runs one worker until the queue is empty.
func (r *run) work(ctx context.Context) error {
	return r.store.Write(func(batch *archive.Writer) error {
		w := &worker{run: r, ctx: ctx, batch: batch}
		batch.ExpectPlaces(ctx, r.plan.places)
		r.putRootsAndGone(batch)
		if r.owners == nil {
			batch.Credits.Add(r.credits)
			if err := w.unpack(); err != nil {
				return err
			}
			for _, h := range r.handoffs {
				if err := w.finish(h); err != nil {
					return err
				}
			}
		}
		for t, ok := r.next(); ok; t, ok = r.next() {
			err := w.read(t)
			if errors.Is(err, errOutOfTime) {
				break
			}
			if err != nil {
				return err
			}
			if err := w.unpack(); err != nil {
				return err
			}
		}
		r.mu.Lock()
		r.credits.Add(batch.Credits)
		r.mu.Unlock()
		return w.commit()
	})
}

// compact lets one worker do the merges that are due while the others read on.
// Left to the end of a long import, they would run on one core.
func (r *run) compact(ctx context.Context) error {
	if r.job.Quick || !r.merging.TryLock() {
		return nil
	}
	defer r.merging.Unlock()
	return r.store.Compact(ctx, archive.Thorough)
}

// putRootsAndGone puts the plan's roots and vanished sources in the first batch.
func (r *run) putRootsAndGone(batch *archive.Writer) {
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

// next takes a task from the queue, and prefetches a later one.
func (r *run) next() (t task, ok bool) {
	const lead = 8
	r.mu.Lock()
	queue := r.queue
	ok = len(queue) > 0 && !r.report.Behind
	if ok {
		t, r.queue = queue[0], queue[1:]
	}
	r.mu.Unlock()
	if ok && len(queue) > lead {
		queue[lead].prefetch()
	}
	return t, ok
}

var errOutOfTime = errors.New("out of time")

// checkTime returns errOutOfTime if the job's time is up and there is still work to do.
func (r *run) checkTime(midSource bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.job.Until.IsZero() || time.Now().Before(r.job.Until) || !midSource && len(r.queue) == 0 {
		return nil
	}
	r.report.Behind = true
	return errOutOfTime
}
