package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func (a *app) recapCommand() *cobra.Command {
	var req engine.RecapRequest
	cmd := a.command(&cobra.Command{
		Use:   "recap [SESSION]",
		Short: "Show where the work stopped in this project, or what was done in a period",
		Args:  mayTake("a session's id"),
	}, action{
		check: func(args []string) error {
			req.Session = strings.Join(args, "")
			return req.Validate()
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			if err := a.fill(ctx, e); err != nil {
				return err
			}
			recap, err := e.Recap(ctx, req)
			if err != nil {
				return err
			}
			defer a.advise(func(p *render.Printer) { p.Freshness(recap.Freshness) })
			return emit(a, recap, func(p *render.Printer) { p.Recap(recap) })
		},
	})
	cmd.Flags().StringVar(&req.Workspace, "workspace", "", "another `project`: a path or its name")
	cmd.Flags().IntVar(&req.Limit, "limit", 0, "the most sessions (default 3, or 8 for each project of a period)")
	cmd.Flags().StringVar(&req.Since, "since", "", "what was done since this `time`, such as 7d or monday")
	cmd.Flags().BoolVar(&req.AllProjects, "all-projects", false, "what was done in every project (default --since 7d)")
	addRefreshFlag(cmd.Flags(), &req.Refresh)
	return cmd
}
