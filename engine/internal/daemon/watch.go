package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"

	"ctx/engine/internal/project"
	"ctx/segment/storage/vfs"
)

// maxWatches leaves some of the user's inotify watches to editors and compilers.
const maxWatches = 30_000

// walSuffix names the file to which a SQLite database's changes go first.
const walSuffix = "-wal"

// watcher tells of changes in places: files or trees that need not exist yet.
// It watches each folder of a place and the nearest one above it. A place that
// cannot be watched is polled.
type watcher struct {
	changed func(path string)
	lost    func(why string) // some changes were missed
	polling func(why error)
	skip    func(place, folder string) bool
	limit   int

	due     signal
	mu      sync.Mutex
	notify  *fsnotify.Watcher
	refusal error // why notify is nil
	places  []string
	watched map[string]bool
	polled  map[string]*poller
}

func (w *watcher) open() {
	w.due = newSignal()
	w.watched = map[string]bool{}
	w.polled = map[string]*poller{}
	if runtime.GOOS == "linux" {
		w.notify, w.refusal = fsnotify.NewWatcher()
	} else {
		// kqueue opens every file in a watched folder, and Windows then cannot rename the folders above.
		w.refusal = errors.New("this system has no inotify")
	}
}

// watch adds places, and tells of each new one as changed.
func (w *watcher) watch(places []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, place := range places {
		if !slices.Contains(w.places, place) {
			w.places = append(w.places, place)
			w.arm(place)
			if vfs.Exists(place) {
				w.changed(place)
			}
		}
	}
}

// arm puts watches on a place and on the nearest folder above it, or falls back to polling.
func (w *watcher) arm(place string) {
	err := w.refusal
	// A deeper folder may appear before the watch on its parent is in force.
	for above := ""; err == nil && above != nearestAbove(place); {
		above = nearestAbove(place)
		err = w.add(above)
	}
	if err == nil {
		err = w.addTree(place, place)
	}
	w.pollIf(err, place)
}

func nearestAbove(path string) string {
	for {
		path = filepath.Dir(path)
		if vfs.Exists(path) || path == filepath.Dir(path) {
			return path
		}
	}
}

func (w *watcher) skipIn(place string) func(string) bool {
	return func(folder string) bool { return project.Within(folder, place) && w.skip(place, folder) }
}

func (w *watcher) addTree(place, top string) error {
	return walk(top, w.skipIn(place), func(path string, folder, link bool) error {
		if folder || link { // a linked file changes in another folder
			return w.add(path)
		}
		return nil
	})
}

func (w *watcher) add(path string) error {
	if !w.watched[path] && len(w.watched) >= w.limit {
		return fmt.Errorf("there are over %d folders to watch", w.limit)
	}
	switch err := w.notify.Add(path); {
	case errors.Is(err, syscall.ENOSPC):
		return errors.New("the system has no inotify watches left (fs.inotify.max_user_watches)")
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.ENOTDIR):
		return nil // the import cannot read it either, and its parent tells when that changes
	case errors.Is(err, fsnotify.ErrClosed): // the daemon is ending, and need not poll
		return nil
	case err != nil:
		return err
	}
	w.watched[path] = true
	return nil
}

// drop gives back the watches in a tree.
func (w *watcher) drop(top string) {
	maps.DeleteFunc(w.watched, func(path string, _ bool) bool {
		if project.Within(path, top) {
			_ = w.notify.Remove(path) // the system drops that of a deleted folder itself
		}
		return project.Within(path, top)
	})
}

// pollIf starts to poll a place if watching it failed with err.
func (w *watcher) pollIf(err error, place string) {
	if err == nil || w.polled[place] != nil {
		return
	}
	// Its watches are free for others, unless they serve another place too.
	if !slices.ContainsFunc(w.places, func(p string) bool { return p != place && (project.Within(place, p) || project.Within(p, place)) }) {
		w.drop(place)
	}
	w.polled[place] = newPoller(place, w.skipIn(place))
	w.polling(err)
	w.due.raise()
}

func (w *watcher) run(ctx context.Context) {
	var events chan fsnotify.Event
	failed := newSignal()
	var tick <-chan time.Time // nil while nothing is polled, so that an idle daemon sleeps
	if w.notify != nil {
		defer w.notify.Close()
		events = w.notify.Events
		go func() { // fsnotify may hold its lock until an error is taken, and handle needs that lock
			for range w.notify.Errors {
				failed.raise()
			}
		}()
	}
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-events:
			w.locked(func() { w.handle(event) })
		case <-failed: // as a rule the queue overflowed, and new folders may have been missed too
			w.locked(w.armAll)
			w.lost("too many changes came at once")
		case <-w.due:
			tick = time.Tick(pollEvery)
		case <-tick:
			w.locked(func() {
				above := map[string]look{}
				for _, p := range w.polled {
					p.poll(above, w.changed)
				}
			})
		}
	}
}

func (w *watcher) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

func (w *watcher) armAll() {
	for _, place := range w.places {
		if w.polled[place] == nil {
			w.arm(place)
		}
	}
}

func (w *watcher) handle(event fsnotify.Event) {
	path := filepath.Clean(event.Name)
	if event.Has(fsnotify.Remove|fsnotify.Rename) && w.watched[path] {
		w.drop(path) // or a moved folder would go on reporting under its old name
	}
	for _, place := range w.places {
		switch {
		case project.Within(place, path) && !event.Has(fsnotify.Write):
			if w.polled[place] == nil {
				w.arm(place)
			}
			w.changed(place)
		case project.Within(path, place), strings.TrimSuffix(path, walSuffix) == place:
			if !event.Has(fsnotify.Write) && w.polled[place] == nil {
				w.pollIf(w.addTree(place, path), place)
			}
			w.changed(path)
		}
	}
}
