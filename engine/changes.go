package engine

import (
	"context"

	"ctx/attribution"
	"ctx/engine/internal/changes"
	"ctx/engine/internal/query"
)

// ChangesRequest asks what a session and its sub-agents changed.
type ChangesRequest = query.ChangesRequest

// Changes is what a session and its sub-agents did to files and to the repository.
type Changes = query.Changes

// ChangedFile is the net change to one file.
type ChangedFile = changes.File

// Doubt is a reason why a file's text, or its change, may not be exact.
type Doubt = changes.Doubt

// SessionPull is a pull request that a session opened or merged.
type SessionPull = attribution.AnnouncedPull

// RecoverRequest asks for a file's last known text.
type RecoverRequest = query.RecoverRequest

// Recovered is a file's last known text.
type Recovered = query.Recovered

// Changes returns the files that a session and its sub-agents changed, and their commits and pull requests.
func (e *Engine) Changes(ctx context.Context, req ChangesRequest) (out Changes, err error) {
	defer e.exit(&out, &err)
	if err := req.Validate(); err != nil {
		return out, err
	}
	fresh, err := e.upkeep.Refresh(ctx, req.Refresh)
	if err != nil {
		return out, err
	}
	return e.reader.Changes(ctx, req, fresh)
}

// Recover rebuilds a file's last known text from recorded writes, reads and edits. It writes no file.
func (e *Engine) Recover(ctx context.Context, req RecoverRequest) (out Recovered, err error) {
	defer e.exit(&out, &err)
	if err := req.Validate(); err != nil {
		return out, err
	}
	fresh, err := e.upkeep.Refresh(ctx, req.Refresh)
	if err != nil {
		return out, err
	}
	return e.reader.Recover(ctx, req, fresh)
}
