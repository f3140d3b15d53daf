package mcp

import (
	"cmp"
	"context"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func (s *server) addTools(protocol *sdk.Server) {
	add(s, protocol, tool[searchArgs]{
		name:        "search",
		description: "Search past agent sessions and notes. Use before debugging or deciding what may have come up before.",
		unlisted: "term until role event_type source exclude_session machine primary_only semantic backend semantic_weight " +
			"refresh explain max_chars",
		quotes: true, run: s.search,
	})
	add(s, protocol, s.grepTool())
	add(s, protocol, tool[showArgs]{
		name:        "show_session",
		description: "Read a session that search, recap or blame named; query or at picks exchanges.",
		unlisted:    "provider offset before after window revisions max_events team",
		quotes:      true, run: s.showTool((*engine.Engine).ShowSessionContext),
	})
	add(s, protocol, tool[showArgs]{
		name:        "show_event",
		description: "Read one event or note section in full, with its neighbours.",
		unlisted:    "provider mode query at tail from before after revisions max_events max_chars team",
		quotes:      true, run: s.showTool((*engine.Engine).ShowEvent),
	})
	add(s, protocol, tool[engine.RecapRequest]{
		name:        "recap",
		description: "Where the last sessions in this project stopped. Use when resuming work. With since: what was done, by project.",
		unlisted:    "refresh",
		quotes:      true, run: s.recap,
	})
	add(s, protocol, tool[blameArgs]{
		name:        "blame",
		description: "Which session wrote these lines, or made this commit or pull request, and at what request. Give one of file, commit, pr.",
		unlisted:    "path repo",
		quotes:      true, run: s.blame,
	})
	add(s, protocol, s.changesTool())
	add(s, protocol, s.listSessionsTool())
	add(s, protocol, tool[sourcesArgs]{name: "sources", description: "Which agents' history ctx has found.", unlisted: "all", run: s.sources})
	add(s, protocol, tool[struct{}]{name: "status", description: "What ctx holds, and what it could not read.", run: s.status})
	add(s, protocol, tool[engine.Filter]{
		name:        "stats",
		description: "Tokens by agent, project, model, week. Filters as in search.",
		unlisted:    "provider workspace since until file role event_type status content_scope source session exclude_session machine primary_only",
		run:         s.stats,
	})
	add(s, protocol, tool[engine.NoteRequest]{
		name:        "ctx_index",
		description: "Keep text, a file or a folder for ctx_search, without reading it into context. Index a path again after it changes.",
		writes:      true, run: s.index,
	})
	add(s, protocol, tool[noteSearchArgs]{
		name:        "ctx_search",
		description: "Find the relevant sections of what ctx_index kept for this project. For past sessions, use search.",
		unlisted:    "query",
		quotes:      true, run: s.searchNotes,
	})
}

// budgetOf is the text that a tool may print: what was asked for, within a reply's limit.
func budgetOf(asked, otherwise int) int { return min(cmp.Or(asked, otherwise), maxReply*3/4) }

type searchArgs struct {
	engine.SearchRequest
	Offset int `json:"offset,omitempty" jsonschema:"results to skip"`
	Chars  int `json:"max_chars,omitempty"`
}

// pageResults is the most results that fit a reply.
const pageResults = 50

func (s *server) search(ctx context.Context, args searchArgs, p *render.Printer) error {
	req, skip := args.SearchRequest, max(args.Offset, 0)
	if err := req.Validate(); err != nil {
		return err
	}
	req.Limit = min(skip+min(cmp.Or(req.Limit, 10), pageResults), engine.MaxLimit)
	req.MaxChars = budgetOf(args.Chars, render.SearchBudget(req.Limit))
	resp, err := s.engine.Search(ctx, req)
	if err != nil {
		return err
	}
	more := resp.Window.MoreAvailable && req.Limit < engine.MaxLimit
	resp.Results, resp.Window.MoreAvailable = resp.Results[min(skip, len(resp.Results)):], false
	p.Search(req, resp)
	if more {
		p.Linef("More results: search again with offset=%d.", req.Limit)
	}
	p.Caveats(resp)
	return nil
}

type showArgs struct {
	engine.ShowRequest
	Window int `json:"window,omitempty" jsonschema:"events to show on each side"`
	Chars  int `json:"max_chars,omitempty"`
}

func (s *server) showTool(fetch func(*engine.Engine, context.Context, engine.ShowRequest) (engine.Transcript, error)) func(context.Context, showArgs, *render.Printer) error {
	return func(ctx context.Context, args showArgs, p *render.Printer) error {
		req := args.ShowRequest
		req.Diffs = true
		req.Before, req.After = cmp.Or(req.Before, args.Window), cmp.Or(req.After, args.Window)
		req.MaxChars = budgetOf(args.Chars, render.ShowBudget(req))
		t, err := fetch(s.engine, ctx, req)
		if err == nil {
			p.Transcript(req, t)
		}
		return err
	}
}

func (s *server) recap(ctx context.Context, req engine.RecapRequest, p *render.Printer) error {
	recap, err := s.engine.Recap(ctx, req)
	if err == nil {
		p.Recap(recap)
	}
	return err
}

type blameArgs struct {
	File   string `json:"file,omitempty"`
	Path   string `json:"path,omitempty"` // another name for File
	Lines  string `json:"lines,omitempty" jsonschema:"of file: 21 or 10:40"`
	Commit string `json:"commit,omitempty"`
	PR     string `json:"pr,omitempty" jsonschema:"a URL or a number"`
	Repo   string `json:"repo,omitempty"`
}

func (s *server) blame(ctx context.Context, args blameArgs, p *render.Printer) error {
	req := engine.BlameRequest{Commit: args.Commit, PR: args.PR, Repo: args.Repo}
	if err := req.SetFile(cmp.Or(args.File, args.Path), args.Lines); err != nil {
		return err
	}
	blame, err := s.engine.Blame(ctx, req)
	if err == nil {
		p.Blame(blame)
	}
	return err
}

type sourcesArgs struct {
	All bool `json:"all,omitempty"`
}

func (s *server) sources(ctx context.Context, args sourcesArgs, p *render.Printer) error {
	if _, err := s.engine.Mode(ctx); err != nil { // which says to run `ctx setup`, if that is so
		return err
	}
	sources, err := s.engine.Sources(ctx)
	if err == nil {
		p.Sources(sources, args.All)
	}
	return err
}

func (s *server) status(ctx context.Context, _ struct{}, p *render.Printer) error {
	status, err := s.engine.Status(ctx)
	if err == nil {
		p.Status(status)
	}
	return err
}

func (s *server) stats(ctx context.Context, filter engine.Filter, p *render.Printer) error {
	stats, err := s.engine.Stats(ctx, filter)
	if err == nil {
		p.Stats(stats)
	}
	return err
}

func (s *server) index(ctx context.Context, req engine.NoteRequest, p *render.Printer) error {
	report, err := s.engine.AddNotes(ctx, req)
	if err == nil {
		p.Indexed(req, report, func(name string) string { return name })
	}
	return err
}

type noteSearchArgs struct {
	engine.NoteSearchRequest
	Query []string `json:"query,omitempty"` // another name for Queries
}

func (s *server) searchNotes(ctx context.Context, args noteSearchArgs, p *render.Printer) error {
	req := args.NoteSearchRequest
	for _, query := range args.Query {
		if !slices.Contains(req.Queries, query) {
			req.Queries = append(req.Queries, query)
		}
	}
	answers, err := s.engine.SearchNotes(ctx, req)
	if err == nil {
		p.NoteAnswers(req, answers)
	}
	return err
}
