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

	"ctx/segment/storage/vfs"
)

// State is what daemon.state holds, as JSON.
type State struct {
	PID int `json:"pid"`
	// Work leaves out what has only just begun, other than a chore's first run.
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

func statePath(root string) string { return filepath.Join(root, "daemon.state") }

// ReadState returns what a live owner has said of itself, which at first is nothing.
func ReadState(root string, owner Owner) (s State) {
	text, err := os.ReadFile(statePath(root))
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

// board keeps daemon.state and the log in step with the work.
type board struct {
	path       string
	log        *slog.Logger
	show, rest *time.Timer

	mu      sync.Mutex
	state   State
	done    map[string]bool // once at least
	written []byte
	closed  bool
}

func newBoard(root string, pid int, log *slog.Logger, rest func()) *board {
	b := &board{path: statePath(root), log: log, state: State{PID: pid}, done: map[string]bool{}}
	b.show = time.AfterFunc(showAfter, func() { b.change(func() {}) })
	b.rest = time.AfterFunc(restAfter, func() {
		b.change(func() {
			if len(b.state.Work) == 0 {
				rest()
			}
		})
	})
	return b
}

func (b *board) change(edit func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return
	}
	edit()
	shown := b.state
	shown.Work = slices.DeleteFunc(slices.Clone(shown.Work), func(a Activity) bool {
		return time.Since(a.Since) < showAfter && (b.done[a.Doing] || a.Doing == importing)
	})
	if len(shown.Work) < len(b.state.Work) {
		b.show.Reset(showAfter / 2)
	}
	if !b.done[importing] {
		shown.Places = nil
	}
	text, _ := json.Marshal(shown) // plain data cannot fail
	if bytes.Equal(text, b.written) {
		return
	}
	// It means nothing after a crash, so it is not synced.
	rename := func() error { return os.Rename(b.path+".new", b.path) } // a search may be reading the old one
	if os.WriteFile(b.path+".new", text, 0o600) == nil && vfs.Patiently(rename) == nil {
		b.written = text
	} else {
		_ = os.Remove(b.path) // silence is better than old news, as on a full disk
		b.written = nil
	}
}

func (b *board) begin(a Activity) { b.change(func() { b.state.Work = append(b.state.Work, a) }) }

// finish logs a problem once, however often it recurs.
func (b *board) finish(doing string, took time.Duration, err error) {
	b.change(func() {
		s := &b.state
		s.Work = slices.DeleteFunc(s.Work, func(a Activity) bool { return a.Doing == doing })
		b.done[doing] = true
		b.rest.Reset(restAfter)
		var before Problem
		if i := s.problem(doing); i >= 0 {
			before = s.Problems[i]
			s.Problems = slices.Delete(s.Problems, i, i+1)
		}
		switch {
		case err != nil:
			s.Problems = append(s.Problems, Problem{doing, err.Error()})
			if before.Cause != err.Error() {
				b.log.Error(doing+" failed", "cause", err)
			}
		case before.Cause != "" || took > time.Second:
			b.log.Info(doing+" done", "took", took.Round(time.Millisecond))
		}
	})
}

func (b *board) failed(doing string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.state.problem(doing) >= 0
}

func (b *board) setPlaces(places []string) { b.change(func() { b.state.Places = places }) }

func (b *board) setPolled(why error) {
	b.change(func() {
		if b.state.Polled == "" {
			b.state.Polled = why.Error()
			b.log.Info("polling for changes", "why", why)
		}
	})
}

func (b *board) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	if text, _ := os.ReadFile(b.path); bytes.Equal(text, b.written) { // else the root has been made anew
		_ = os.Remove(b.path) // a leftover names a dead pid
	}
}
