package daemon

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"ctx/engine/internal/rootfiles"
	"ctx/segment/storage/vfs"
)

// State is what daemon.state holds, as JSON.
type State struct {
	PID int `json:"pid"`
	// Work is what the daemon is doing. Work that began under showAfter ago is left out, unless it
	// is a task's first run.
	Work     []Activity `json:"work,omitempty"`
	Problems []Problem  `json:"problems,omitempty"`
	// Polled is why some places are polled and not watched, if they are.
	Polled string `json:"polled,omitempty"`
	// Places is where the daemon keeps up with history. It is empty until the first import has ended.
	Places []string `json:"places,omitempty"`
}

// Activity is work that is under way.
type Activity struct {
	Doing string    `json:"doing"`
	Why   string    `json:"why"`
	Since time.Time `json:"since"`
}

// Problem is work whose last attempt failed.
type Problem struct {
	Doing string `json:"doing"`
	Cause string `json:"cause"`
}

// Importing reports that a long import is under way.
func (s State) Importing() bool { return s.Busy(importing) }

// Busy reports that the daemon is doing that.
func (s State) Busy(doing string) bool {
	return slices.ContainsFunc(s.Work, func(a Activity) bool { return a.Doing == doing })
}

// ImportFailed reports that the daemon is not keeping up.
func (s State) ImportFailed() bool { return s.problem(importing) >= 0 }

func (s State) problem(doing string) int {
	return slices.IndexFunc(s.Problems, func(p Problem) bool { return p.Doing == doing })
}

func statePath(root string) string { return filepath.Join(root, rootfiles.DaemonState) }

// ReadState returns what a live owner has said of itself, which at first is nothing.
func ReadState(root string, owner Owner) (s State) {
	text, err := vfs.ReadFile(statePath(root))
	if err != nil || json.Unmarshal(text, &s) != nil || s.PID != owner.PID {
		return State{}
	}
	return s
}

const (
	// showAfter keeps quick work out of daemon.state, which then seldom changes.
	showAfter = 250 * time.Millisecond
	restAfter = 3 * time.Second
)

// reporter keeps daemon.state and the log in step with the work.
type reporter struct {
	path       string
	log        *slog.Logger
	show, rest *time.Timer

	mu      sync.Mutex
	state   State
	done    map[string]bool // the tasks that have finished at least once
	written []byte
	closed  bool
}

func newReporter(root string, pid int, log *slog.Logger, rest func()) *reporter {
	r := &reporter{path: statePath(root), log: log, state: State{PID: pid}, done: map[string]bool{}}
	r.show = time.AfterFunc(showAfter, func() { r.change(func() {}) })
	r.rest = time.AfterFunc(restAfter, func() {
		r.change(func() {
			if len(r.state.Work) == 0 {
				rest()
			}
		})
	})
	return r
}

// change runs edit under the lock, and then writes daemon.state if its content has changed.
func (r *reporter) change(edit func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return
	}
	edit()
	shown := r.state
	shown.Work = slices.DeleteFunc(slices.Clone(shown.Work), func(a Activity) bool {
		return time.Since(a.Since) < showAfter && (r.done[a.Doing] || a.Doing == importing)
	})
	if len(shown.Work) < len(r.state.Work) {
		r.show.Reset(showAfter / 2)
	}
	if !r.done[importing] {
		shown.Places = nil
	}
	text, _ := json.Marshal(shown) // plain data cannot fail
	if bytes.Equal(text, r.written) {
		return
	}
	// The file is of no use after a crash, so it is not synced.
	rename := func() error { return os.Rename(r.path+".new", r.path) } // a search may be reading the old one
	if os.WriteFile(r.path+".new", text, 0o600) == nil && vfs.Patiently(rename) == nil {
		r.written = text
	} else {
		_ = os.Remove(r.path) // no state is better than an outdated one, as on a full disk
		r.written = nil
	}
}

func (r *reporter) begin(a Activity) { r.change(func() { r.state.Work = append(r.state.Work, a) }) }

// finish records the end of a task. A failure is logged once, however often it recurs.
func (r *reporter) finish(doing string, took time.Duration, err error) {
	r.change(func() {
		s := &r.state
		s.Work = slices.DeleteFunc(s.Work, func(a Activity) bool { return a.Doing == doing })
		r.done[doing] = true
		r.rest.Reset(restAfter)
		var before Problem
		if i := s.problem(doing); i >= 0 {
			before = s.Problems[i]
			s.Problems = slices.Delete(s.Problems, i, i+1)
		}
		switch {
		case err != nil:
			s.Problems = append(s.Problems, Problem{doing, err.Error()})
			if before.Cause != err.Error() {
				r.log.Error(doing+" failed", "cause", err)
			}
		case before.Cause != "" || took > time.Second:
			r.log.Info(doing+" done", "took", took.Round(time.Millisecond))
		}
	})
}

func (r *reporter) failed(doing string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state.problem(doing) >= 0
}

func (r *reporter) busy(doing string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state.Busy(doing)
}

func (r *reporter) setPlaces(places []string) { r.change(func() { r.state.Places = places }) }

func (r *reporter) setPolled(why error) {
	r.change(func() {
		if r.state.Polled == "" {
			r.state.Polled = why.Error()
			r.log.Info("polling for changes", "why", why)
		}
	})
}

func (r *reporter) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	if text, _ := vfs.ReadFile(r.path); bytes.Equal(text, r.written) { // else the root has been made anew
		_ = os.Remove(r.path) // a leftover names a dead pid
	}
}
