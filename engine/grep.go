package engine

import (
	"context"

	"ctx/engine/internal/query"
	"ctx/engine/internal/upkeep"
)

// GrepRequest asks for the lines of history and notes that match a pattern.
type GrepRequest = query.GrepRequest

// GrepResponse is matching lines, newest first.
type GrepResponse = query.GrepResponse

// Match is a line that matches a pattern.
type Match = query.Match

// Grep returns the newest lines that match a regular expression or a string.
// It matches the text as it is shown, so never a masked credential.
func (e *Engine) Grep(ctx context.Context, req GrepRequest) (resp GrepResponse, err error) {
	defer e.exit(&resp, &err)
	if err := req.Validate(); err != nil {
		return resp, err
	}
	return upkeep.ReadFresh(ctx, e.upkeep, req.Refresh, func(ctx context.Context, fresh Freshness) (GrepResponse, error) {
		return e.reader.Grep(ctx, req, fresh)
	})
}
