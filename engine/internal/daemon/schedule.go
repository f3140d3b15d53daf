package daemon

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

// Task is work that may trail the import.
type Task struct {
	Doing string // such as "merging"
	Why   string
	// Every is how often it runs. If zero, it runs after each publication.
	// Either way it also runs at the start.
	Every time.Duration
	// Files, if set, lists files whose change also makes it due. It is asked again after each publication.
	Files func(context.Context) ([]string, error)
	// Retry is when it runs again after a failure, if Every is zero. The default is retryAfter.
	Retry time.Duration
	// Yields says that it misses its turn while an import is under way.
	Yields bool
	// Enabled, if set, is asked before each turn. A turn that it refuses costs nothing more.
	Enabled func() bool
	Run     func(context.Context) error
}

const importing = "importing"

const (
	// gatherFor lets a burst of writes become one batch.
	gatherFor = 25 * time.Millisecond
	// maxBacklog is the most changed paths to remember. Beyond it, checking all sources is cheaper.
	maxBacklog = 2000
	// retryAfter is when a task that failed is tried again, if nothing else makes it due.
	retryAfter = 5 * time.Minute
)

// signal wakes one goroutine. Signals that it has not yet taken count as one.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// wait reports false if ctx ended first. A nil signal or timer never comes.
func (s signal) wait(ctx context.Context, timer <-chan time.Time) bool {
	select {
	case <-ctx.Done():
	case <-s:
	case <-timer:
	}
	return ctx.Err() == nil
}

func sleep(ctx context.Context, d time.Duration) bool { return signal(nil).wait(ctx, time.After(d)) }

// backlog is what has changed since the last import began.
type backlog struct {
	due signal

	mu    sync.Mutex
	paths map[string]bool
	all   string // why everything must be looked at, if so
}

func (b *backlog) add(path string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.paths == nil {
		b.paths = map[string]bool{}
	}
	if len(b.paths) < maxBacklog {
		b.paths[path] = true
	} else {
		b.all = "many files have changed"
	}
	b.due.raise()
}

func (b *backlog) addAll(why string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.all = why
	b.due.raise()
}

// take empties the backlog. Nil paths with a reason mean that all sources are due. An empty reason means that none is.
func (b *backlog) take() (paths []string, why string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	why = b.all
	if why == "" && len(b.paths) > 0 {
		paths, why = slices.Sorted(maps.Keys(b.paths)), fmt.Sprintf("changed files: %d", len(b.paths))
	}
	b.paths, b.all = nil, ""
	return paths, why
}

// importChanges imports the backlog until ctx ends. After each import it pauses in proportion to the time
// that took. So busy agents cost a small share of a core, and a new line still waits less than a second.
func (d *daemon) importChanges(ctx context.Context) {
	for d.backlog.due.wait(ctx, nil) && sleep(ctx, gatherFor) {
		changed, why := d.backlog.take()
		if why == "" {
			continue
		}
		if d.reporter.failed(importing) { // its paths are still unread
			changed = nil
		}
		took := d.do(ctx, Task{Doing: importing, Why: why, Run: func(ctx context.Context) error {
			if changed == nil {
				_ = d.watchPlaces(ctx) // watch before importing, or a change in between would be missed
			}
			return d.Import(ctx, changed)
		}})
		sleep(ctx, min(50*took, time.Second/2))
	}
}

// repeat runs a task now, and again whenever it is due, until ctx ends.
func (d *daemon) repeat(ctx context.Context, task Task, due signal) {
	for {
		took := d.do(ctx, task)
		var timer <-chan time.Time
		switch {
		case task.Every > 0:
			timer = time.After(task.Every)
		case d.reporter.failed(task.Doing):
			timer = time.After(cmp.Or(task.Retry, retryAfter))
		}
		followsChanges := task.Every == 0 || task.Files != nil
		if followsChanges && !sleep(ctx, min(100*took, 2*time.Second)) {
			return
		}
		if !due.wait(ctx, timer) {
			return
		}
	}
}

// do runs a task once, unless the store is no longer the one that was opened.
func (d *daemon) do(ctx context.Context, task Task) (took time.Duration) {
	if task.Enabled != nil && !task.Enabled() && !d.reporter.failed(task.Doing) { // one more turn clears its problem
		return 0
	}
	if !d.ownsStore() || task.Yields && d.reporter.busy(importing) {
		return 0
	}
	began := time.Now()
	d.reporter.begin(Activity{Doing: task.Doing, Why: task.Why, Since: began})
	err := task.Run(ctx)
	if ctx.Err() != nil {
		return 0
	}
	if err != nil && !d.ownsStore() { // the daemon is about to stop, and logs that the store is gone
		err = nil
	}
	took = time.Since(began)
	d.reporter.finish(task.Doing, took, err)
	return took
}
