package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func addFilterFlags(flags *pflag.FlagSet, f *engine.Filter) {
	flags.StringVar(&f.Provider, "provider", "", "only this `agent`, such as claude or codex")
	flags.StringVar(&f.Workspace, "workspace", "", "only this `project`: a path, . or its name")
	flags.StringVar(&f.Since, "since", "", "from this `time`: 30d, yesterday, \"last week\", march, a date, or RFC 3339")
	flags.StringVar(&f.Until, "until", "", "up to this `time`")
	flags.StringVar(&f.File, "file", "", "only sessions that read or changed this `file`")
	flags.StringVar(&f.Role, "role", "", "user, assistant, system or tool")
	flags.StringVar(&f.EventType, "event-type", "", "message, reasoning, summary, tool_call, tool_output, notice or note")
	flags.StringVar(&f.Status, "status", "", "only tool calls that ended ok or failed")
	flags.StringVar(&f.ContentScope, "content-scope", "", "all, transcript, calls, outputs or notes")
	flags.StringVar(&f.Source, "source", "", "only notes whose `label` contains this")
	flags.StringVar(&f.Session, "session", "", "only the session with this `id`")
	flags.StringArrayVar(&f.ExcludeSessions, "exclude-session", nil, "leave out the session with this `id` (repeatable)")
	flags.StringVar(&f.Machine, "machine", "", "only sessions of the machine with this `name`")
	flags.BoolVar(&f.PrimaryOnly, "primary-only", false, "leave out sub-agents")
}

func addRefreshFlag(flags *pflag.FlagSet, refresh *string) {
	flags.StringVar(refresh, "refresh", engine.RefreshBackground, "background: catch up for a moment; wait: fully; off: not at all")
}

func (a *app) searchCommand() *cobra.Command {
	var req engine.SearchRequest
	var weight float64
	cmd := &cobra.Command{
		Use:   "search [QUERY...]",
		Short: "Search history and notes",
		Long: `Search history and notes, and give the best event of each session.

A query is keywords, an error string or a whole question; nothing is a syntax error. Any word may
match, and "quoted phrases" rank first. Put -- before a query that starts with a dash.`,
		Example: `  ctx search why did the push get rejected
  ctx search '"connection reset by peer"' --since 30d --workspace .
  ctx search migrate --content-scope calls --status ok`,
		Args: cobra.ArbitraryArgs,
	}
	flags := cmd.Flags()
	addFilterFlags(flags, &req.Filter)
	addTeamFlag(flags, &req.Team)
	addRefreshFlag(flags, &req.Refresh)
	flags.BoolVar(&req.Semantic, "semantic", false, "rank by meaning too (the default once there is a model)")
	flags.StringVar(&req.Backend, "backend", "", "lexical, semantic or hybrid")
	flags.Float64Var(&weight, "semantic-weight", 0.5, "the share of meaning in a hybrid score, from 0 to 1")
	flags.BoolVar(&req.ExactScan, "exact-scan", false, "compare with every vector, without the prefilter")
	flags.StringArrayVar(&req.Terms, "term", nil, "one more `word` that may match (repeatable)")
	flags.BoolVar(&req.IncludeCurrentSession, "include-current-session", false, "also search the agent session that runs this")
	flags.BoolVar(&req.Events, "events", false, "single events, not the best of each session")
	flags.StringVar(&req.Sort, "sort", "relevance", "relevance or time")
	flags.IntVar(&req.Limit, "limit", 10, "the most results")
	flags.IntVar(&req.MaxChars, "max-chars", 0, "about how much text to print; 0 for full snippets (default 300 a result)")
	flags.BoolVar(&req.Explain, "explain", false, "show the parts of each score, and the work done")
	return a.command(cmd, action{
		check: func(args []string) error {
			req.Query = strings.Join(args, " ")
			if flags.Changed("semantic-weight") {
				req.SemanticWeight = &weight
			}
			if !flags.Changed("max-chars") && a.format == "text" {
				req.MaxChars = render.SearchBudget(req.Limit)
			}
			return req.Validate()
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			if err := a.fill(ctx, e); err != nil {
				return err
			}
			return a.search(ctx, e, req)
		},
	})
}

func (a *app) search(ctx context.Context, e *engine.Engine, req engine.SearchRequest) error {
	resp, err := e.Search(ctx, req)
	if err != nil {
		return err
	}
	defer a.advise(func(p *render.Printer) { p.Caveats(resp) })
	return emit(a, resp, func(p *render.Printer) {
		p.Highlight(render.Sought(resp))
		p.Search(req, resp)
	})
}
