package mcp

import (
	"cmp"
	"context"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

// listedSessions is the most sessions that fit a reply.
const listedSessions = 200

func (s *server) listSessionsTool() tool[engine.ListRequest] {
	return tool[engine.ListRequest]{
		name:        "list_sessions",
		description: "Sessions of every project, newest first, for when there are no words to search by.",
		unlisted:    "until role event_type status content_scope source session exclude_session primary_only team",
		quotes:      true, run: s.listSessions,
	}
}

func (s *server) listSessions(ctx context.Context, req engine.ListRequest, p *render.Printer) error {
	if err := req.Validate(); err != nil {
		return err
	}
	req.Limit = min(cmp.Or(req.Limit, 10), listedSessions)
	list, err := s.engine.ListSessionsContext(ctx, req)
	if err == nil {
		p.Sessions(req, list)
	}
	return err
}
