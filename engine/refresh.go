package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"syscall"
	"time"

	"ctx/engine/config"
	"ctx/engine/core"
)

// The values of SearchRequest.Refresh.
const (
	RefreshBackground = "background" // catch up for a moment, in auto mode; the default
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
	Behind    = "behind"    // some history is still to be imported
	Unchecked = "unchecked" // the sources were not looked at
	Stale     = "stale"     // the refresh failed, as it does without write access
)

func (f Freshness) of(g *core.Generation) Freshness {
	f.Generation, f.PublishedAt = g.Number, timeOf(g.Published)
	return f
}

// refresh catches up before a search. Only a refresh that was waited for can fail one.
func (e *Engine) refresh(ctx context.Context, mode string, settings config.Config) (Freshness, error) {
	f := Freshness{Refresh: cmp.Or(mode, RefreshBackground), State: Unchecked}
	var until time.Time
	switch {
	case f.Refresh == RefreshOff, f.Refresh == RefreshBackground && settings.Index.Mode == config.Manual:
		return f, nil
	case f.Refresh == RefreshBackground:
		until = time.Now().Add(refreshBudget)
	}
	report, err := e.importUntil(ctx, ImportRequest{}, until)
	switch {
	case err != nil && f.Refresh == RefreshWait && !isReadOnly(err):
		return f, err
	case err != nil:
		f.State, f.Reason = Stale, err.Error()
	case report.Behind:
		f.State = Behind
	default:
		f.State = Current
	}
	return f, nil
}

func isReadOnly(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

func validateRefresh(mode string) error {
	return oneOf("refresh", mode, RefreshBackground, RefreshWait, RefreshOff)
}
