package mcp

import (
	"context"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func (s *server) grepTool() tool[engine.GrepRequest] {
	return tool[engine.GrepRequest]{
		name:        "grep",
		description: "Lines of past sessions and notes that match a pattern, newest first. For exact strings and symbols.",
		unlisted: "word_regexp sessions_with_matches provider until file role event_type status content_scope source session " +
			"exclude_session machine primary_only include_current_session refresh",
		quotes: true, run: s.grep,
	}
}

func (s *server) grep(ctx context.Context, req engine.GrepRequest, p *render.Printer) error {
	resp, err := s.engine.Grep(ctx, req)
	if err == nil {
		p.Grep(req, resp)
		p.Freshness(resp.Freshness)
	}
	return err
}
