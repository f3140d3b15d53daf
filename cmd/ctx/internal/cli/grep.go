package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func (a *app) grepCommand() *cobra.Command {
	var req engine.GrepRequest
	cmd := &cobra.Command{
		Use:   "grep PATTERN",
		Short: "Find the lines that match a pattern, newest first",
		Long: `Find the lines of history and notes that match a regular expression (RE2), newest first.

It reads messages, tool calls, their output and notes, with credentials masked.
Put -- before a pattern that starts with a dash.`,
		Example: `  ctx grep 'func Test.*Endpoints'
  ctx grep -F ':= range' --workspace . -C 2
  ctx grep -il econnrefused --since "last week"`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one pattern, in quotes if it has spaces")
			}
			return nil
		},
	}
	flags := cmd.Flags()
	addFilterFlags(flags, &req.Filter)
	addRefreshFlag(flags, &req.Refresh)
	flags.BoolVarP(&req.Fixed, "fixed-strings", "F", false, "the pattern is a plain string")
	flags.BoolVarP(&req.IgnoreCase, "ignore-case", "i", false, "match capitals and small letters alike")
	flags.BoolVarP(&req.Word, "word-regexp", "w", false, "match whole words only")
	flags.IntVarP(&req.Context, "context", "C", 0, "`lines` to show on each side of a match")
	flags.BoolVarP(&req.Sessions, "sessions-with-matches", "l", false, "list the sessions that have a match")
	flags.BoolVar(&req.IncludeCurrentSession, "include-current-session", false, "also search the agent session that runs this")
	flags.IntVar(&req.Limit, "limit", 20, "the most lines, or with -l sessions")
	return a.command(cmd, action{
		check: func(args []string) error {
			req.Pattern = args[0]
			return req.Validate()
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			if err := a.fill(ctx, e); err != nil {
				return err
			}
			resp, err := e.Grep(ctx, req)
			if err != nil {
				return err
			}
			defer a.advise(func(p *render.Printer) { p.Freshness(resp.Freshness) })
			return emit(a, resp, func(p *render.Printer) { p.Grep(req, resp) })
		},
	})
}
