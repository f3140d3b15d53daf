package mcp

import (
	"context"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func (s *server) changesTool() tool[engine.ChangesRequest] {
	return tool[engine.ChangesRequest]{
		name:        "changes",
		description: "The files that a session changed, with its commits and pull requests.",
		unlisted:    "refresh",
		quotes:      true, run: s.changes,
	}
}

func (s *server) changes(ctx context.Context, req engine.ChangesRequest, p *render.Printer) error {
	changes, err := s.engine.Changes(ctx, req)
	if err == nil {
		p.Changes(req, changes)
		if render.Clean(changes.Patch) != changes.Patch {
			p.Linef("Carriage returns or other control characters are left out below. `ctx changes --patch` in a shell has them.")
		}
		p.Patch(changes.Patch)
	}
	return err
}
