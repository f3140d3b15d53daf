// Package daemon is the process that keeps a data root up to date, and the
// means to find, start and stop it. It decides when work is done; the engine
// supplies the work.
//
// Other processes meet it through files in the root, so that a sandboxed one
// can too: daemon.lock (who owns the root), daemon.state (what it is doing) and
// daemon.stop (a request to end). It has no special rights over the store, and
// may be killed at any moment.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"ctx/engine/internal/project"
	"ctx/segment/storage/vfs"
)

// ErrReplaced ends a daemon whose program file has been replaced. Its caller
// should run the new one.
var ErrReplaced = errors.New("the program was replaced")

var (
	errStoreGone   = errors.New("the store was removed or replaced")
	errProgramGone = errors.New("the program was removed")
	errAsked       = errors.New("it was asked to stop")
	errUnwanted    = errors.New("the mode is manual")
)

const (
	watchdogEvery = 30 * time.Second
	// installTime is how long to wait after the program's file changes. An installer may remove the
	// old file before it writes the new one.
	installTime = time.Second
	// rescanEvery is the safety net for changes that no event tells of, as on a network drive.
	rescanEvery = 10 * time.Minute
)

// Config is what a daemon looks after.
type Config struct {
	Root     string
	Store    string // Core's folder
	Settings string // a file whose change may change everything
	Version  string
	Program  string    // the daemon's own executable, or empty
	Echo     io.Writer // gets the log too; may be nil
	// Mask hides the credentials in a line of the log. It may be nil.
	Mask func(string) string

	// Wanted reports whether the settings still call for a daemon.
	Wanted func() bool
	// Places lists the files and folders where history may appear. They need not exist.
	Places func() []string
	// Skip reports a folder in a place that holds no history and leads to none.
	Skip func(place, folder string) bool
	// Import reads the sources at the paths that changed, or all if there are none.
	Import func(ctx context.Context, changed []string) error
	Tasks  []Task
	// Inputs are folders besides Store whose change makes the tasks due.
	Inputs []string
	// Rest gives back memory. No work is under way while it runs.
	Rest func()

	watchdog   time.Duration // tests shorten it
	maxWatches int           // and lower this
}

type daemon struct {
	Config
	me       Owner
	lock     lock
	program  os.FileInfo
	log      *slog.Logger
	reporter *reporter
	watcher  *watcher
	backlog  backlog
	due      []signal // of the tasks that follow publications
	checks   signal   // asks serve to call check
	end      context.CancelCauseFunc
}

// Run takes a root's lock, and keeps the root up to date until ctx ends or there is a reason to
// stop. It fails with ErrRunning if another daemon owns the root and need not be replaced.
func Run(ctx context.Context, c Config) error {
	store, err := os.Open(c.Store) // held, so that no other folder can get its inode
	if err != nil {
		return err
	}
	defer store.Close()
	d := &daemon{Config: c, me: Owner{PID: os.Getpid(), StartedAt: time.Now().Unix(), Version: c.Version}}
	d.program, _ = os.Stat(c.Program) // without one there is nothing to be replaced
	if d.me.Store, err = identify(store); err != nil {
		return err
	}
	if owner, alive := Probe(c.Root); alive && owner.ShouldBeReplaced(c.Version, c.Store) {
		if err := stop(ctx, c.Root, owner); err != nil {
			return err
		}
	}
	var stale Owner
	if d.lock, stale, err = acquire(c.Root, d.me); err != nil {
		return err
	}
	defer d.lock.release()
	file := openLog(c.Root, c.Echo)
	file.mask = c.Mask
	defer file.close()
	d.log = slog.New(slog.NewTextHandler(file, nil))
	if stale.PID != 0 {
		d.log.Warn("took over a stale lock", "pid", stale.PID, "file", LockPath(c.Root))
	}
	d.log.Info("started", "pid", d.me.PID, "version", c.Version)

	cause := d.serve(ctx)
	if errors.Is(cause, errStoreGone) {
		d.log.Warn("stopped writing: "+cause.Error(), "store", c.Store)
		return fmt.Errorf("%s: %w", c.Store, cause)
	}
	d.log.Info("stopped", "why", cause)
	if errors.Is(cause, ErrReplaced) {
		return cause
	}
	return nil
}

// serve runs each kind of work on its own goroutine, so that hours of embedding
// hold up nothing else, and returns why it ended.
func (d *daemon) serve(ctx context.Context) error {
	ctx, d.end = context.WithCancelCause(ctx)
	d.reporter = newReporter(d.Root, d.me.PID, d.log, d.Rest)
	defer d.reporter.close()
	d.backlog.due = newSignal()
	d.checks = newSignal()
	d.watcher = &watcher{
		changed: d.changed,
		lost:    d.backlog.addAll,
		polling: d.reporter.setPolled,
		skip:    d.Skip,
		limit:   cmp.Or(d.maxWatches, maxWatches),
	}
	d.watcher.open()

	var workers sync.WaitGroup
	defer workers.Wait()
	tasks := append(slices.Clone(d.Tasks),
		Task{Doing: "looking for places", Why: "Core may remember a new one", Run: d.watchPlaces},
		Task{Doing: "looking for agents", Why: "some list their own places", Every: time.Minute, Run: d.watchPlaces})
	start := func(task Task) signal {
		due := newSignal()
		if task.Every == 0 {
			d.due = append(d.due, due)
		}
		workers.Go(func() { d.repeat(ctx, task, due) })
		return due
	}
	for _, task := range tasks {
		due := start(task)
		if task.Files != nil {
			files := newFileWatcher(due)
			workers.Go(func() { files.run(ctx) })
			start(files.following(task))
		}
	}
	workers.Go(func() { d.watcher.run(ctx) })
	d.watcher.watch(append([]string{LockPath(d.Root), stopPath(d.Root), d.Settings, d.Store}, d.Inputs...))
	if d.program != nil {
		d.watcher.watch([]string{d.Program})
	}
	d.backlog.addAll("the daemon has started")
	workers.Go(func() { d.importChanges(ctx) })

	watchdog := time.NewTicker(cmp.Or(d.watchdog, watchdogEvery))
	rescan := time.NewTicker(rescanEvery)
	defer watchdog.Stop()
	defer rescan.Stop()
	for {
		d.check()
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-d.checks:
		case <-rescan.C:
			d.backlog.addAll("a periodic check")
		case <-watchdog.C:
			if d.reporter.failed(importing) {
				d.backlog.addAll("the last import failed")
			}
		}
	}
}

// check ends the daemon if it has a reason to.
func (d *daemon) check() {
	program, err := os.Stat(d.Program)
	switch {
	case !d.ownsStore():
		d.end(errStoreGone)
	case takeStopRequest(d.Root, d.me):
		d.end(errAsked)
	case !d.Wanted():
		d.end(errUnwanted)
	case d.program == nil:
	case errors.Is(err, os.ErrNotExist):
		d.end(errProgramGone)
	case err == nil && (!os.SameFile(program, d.program) || !program.ModTime().Equal(d.program.ModTime())):
		d.end(ErrReplaced)
	}
}

func (d *daemon) ownsStore() bool { return d.lock.isNamed() && !d.me.StoreReplaced(d.Store) }

// changed is told of each path that the watcher sees change.
func (d *daemon) changed(path string) {
	switch {
	case path == LockPath(d.Root), path == stopPath(d.Root):
		d.check()
	case path == d.Program:
		time.AfterFunc(installTime, d.checks.raise) // by then the daemon may have ended, and closed its lock
	case path == d.Settings:
		d.check()
		d.backlog.addAll("the settings have changed")
		d.wakeTasks()
	case project.Within(path, d.Store), slices.ContainsFunc(d.Inputs, func(dir string) bool { return project.Within(path, dir) }):
		if !strings.HasPrefix(filepath.Base(path), vfs.TempPrefix) {
			d.wakeTasks()
		}
	default:
		d.backlog.add(path)
	}
}

func (d *daemon) wakeTasks() {
	for _, due := range d.due {
		due.raise()
	}
}

func (d *daemon) watchPlaces(context.Context) error {
	places := d.Places()
	d.watcher.watch(places)
	d.reporter.setPlaces(places)
	return nil
}
