package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"syscall"
	"time"

	"ctx/engine/config"
	"ctx/engine/core"
	"ctx/engine/daemon"
	"ctx/engine/provider/agents"
	"ctx/segment/vfs"
)

// The values of SearchRequest.Refresh.
const (
	RefreshBackground = "background" // in auto mode, rely on the daemon or catch up for a moment; the default
	RefreshWait       = "wait"       // catch up fully
	RefreshOff        = "off"        // read what is published, and start nothing
)

// refreshBudget is how long a search reads new history before it answers.
const refreshBudget = 250 * time.Millisecond

// Freshness says how up to date an answer is.
type Freshness struct {
	Refresh     string    `json:"refresh"`
	State       string    `json:"state"`
	Reason      string    `json:"reason,omitempty"` // why it is stale
	Generation  uint64    `json:"generation"`
	PublishedAt time.Time `json:"published_at"`
}

// The values of Freshness.State.
const (
	Current   = "current"   // it has all that the sources held
	Watched   = "watched"   // the daemon keeps it within a second or two of them
	Behind    = "behind"    // some history is still to be imported
	Unchecked = "unchecked" // the sources were not looked at
	Stale     = "stale"     // the refresh failed, as it does without write access
)

func (f Freshness) of(g *core.Generation) Freshness {
	f.Generation, f.PublishedAt = g.Number, timeOf(g.Published)
	return f
}

// Freshness says how up to date the calls are that read without a refresh, such
// as ShowSession. It is Stale if neither this process nor a daemon can import.
func (e *Engine) Freshness() (f Freshness, err error) {
	defer e.exit(&f, &err)
	f = Freshness{Refresh: RefreshOff, State: Unchecked}
	if err := e.store.Probe(); isReadOnly(err) {
		if _, alive := daemon.Probe(e.root); !alive {
			f.State, f.Reason = Stale, err.Error()
		}
	}
	err = e.view(func(g *core.Generation) error {
		f = f.of(g)
		return nil
	})
	return f, err
}

// refresh catches up before a search. Only a refresh that was waited for can fail one.
func (e *Engine) refresh(ctx context.Context, mode string, settings config.Config) (Freshness, error) {
	f := Freshness{Refresh: cmp.Or(mode, RefreshBackground), State: Unchecked}
	if f.Refresh == RefreshOff || f.Refresh == RefreshBackground && settings.Index.Mode == config.Manual {
		return f, nil
	}
	owner, alive := daemon.Probe(e.root)
	alive = alive && e.serves(owner)
	var changed []string // none stands for all
	var until time.Time
	if f.Refresh == RefreshBackground {
		until = time.Now().Add(refreshBudget)
		var state daemon.State
		if alive {
			state = daemon.ReadState(e.root, owner)
		}
		if state.Importing() {
			f.State = Behind
			return f, nil
		}
		if len(state.Places) > 0 && !state.ImportFailed() {
			if changed = e.placesBeyond(state.Places); len(changed) == 0 {
				f.State = Watched
				return f, nil
			}
		}
	}
	report, err := e.importChanged(ctx, changed, until)
	// A daemon can repair the index, and nothing else that fails here.
	if !alive && (err == nil || errors.Is(err, ErrIndex)) && e.WantsDaemon() {
		_, _ = daemon.Spawn(e.root, e.DaemonCommand()) // in a sandbox it cannot start, and the next search catches up as this one did
	}
	if !alive && err == nil && f.Refresh == RefreshWait && !e.WantsDaemon() {
		_ = e.SnapshotIfDue(ctx) // the answer does not depend on it, and Doctor reports one that is overdue
	}
	switch {
	case err != nil && f.Refresh == RefreshWait && !isReadOnly(err):
		return f, err
	case err != nil:
		f.State, f.Reason = Stale, err.Error()
	case report.Behind:
		f.State = Behind
	case changed != nil:
		f.State = Watched
	default:
		f.State = Current
	}
	return f, nil
}

// placesBeyond returns the places that exist and that only this caller's
// environment or folder names. Once they have given history, the daemon knows them too.
func (e *Engine) placesBeyond(watched []string) (places []string) {
	for _, p := range agents.All() {
		for _, place := range p.Roots(e.env) {
			if place = e.abs(place); !slices.Contains(watched, place) && vfs.Exists(place) {
				places = append(places, place)
			}
		}
	}
	return places
}

func isReadOnly(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

func validateRefresh(mode string) error {
	return oneOf("refresh", mode, RefreshBackground, RefreshWait, RefreshOff)
}
