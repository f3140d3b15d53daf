package ingest

import (
	"time"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/fault"
	"ctx/engine/record"
)

// The values of SearchRequest.Refresh.
const (
	RefreshBackground = "background" // in auto mode, rely on the daemon or catch up for a moment; the default
	RefreshWait       = "wait"       // catch up fully
	RefreshOff        = "off"        // read what is published, and start nothing
)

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

// Of returns f with the generation that was read.
func (f Freshness) Of(g *archive.Generation) Freshness {
	f.Generation, f.PublishedAt = g.Number, record.TimeOf(g.Published)
	return f
}

// ValidateRefresh checks a request's way to refresh, which may be empty.
func ValidateRefresh(mode string) error {
	return fault.OneOf("refresh", mode, RefreshBackground, RefreshWait, RefreshOff)
}
