package cli

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func addTeamFlag(flags *pflag.FlagSet, team *bool) {
	flags.BoolVar(team, "team", false, "read what your team has shared, in place of your own history")
}

func (a *app) teamCommand() *cobra.Command {
	return group("team", "Share projects with your team, through OpenSearch", a.teamSetupCommand(), a.shareCommand(), a.unshareCommand(), a.teamStatusCommand())
}

func (a *app) teamSetupCommand() *cobra.Command {
	var req engine.TeamSetupRequest
	cmd := a.command(&cobra.Command{
		Use:   "setup URL/INDEX",
		Short: "Name your team's cluster",
		Long: `Name your team's OpenSearch index, and create it if there is none. This shares nothing.
Credentials come from CTX_TEAM_USER and CTX_TEAM_PASSWORD, or from CTX_TEAM_TOKEN, and are never stored.`,
		Example: `  ctx team setup https://search.example.com:9200/ctx --name "Your Name"`,
		Args:    needs("the URL of an index"),
	}, action{
		check: func(args []string) error {
			req.Address = args[0]
			return req.Validate()
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			status, err := e.SetUpTeam(ctx, req)
			if err != nil {
				return err
			}
			return emit(a, status, func(p *render.Printer) { p.TeamStatus(status) })
		},
	})
	cmd.Flags().StringVar(&req.Person, "name", "", "the `person` that colleagues see, the same on all your machines (default: your user name)")
	return cmd
}

func (a *app) shareCommand() *cobra.Command {
	var req engine.ShareRequest
	var yes bool
	cmd := a.command(&cobra.Command{
		Use:   "share WORKSPACE",
		Short: "Share a project's sessions, now and from now on",
		Long: `Share a project's messages and tool calls with your team, now and from now on. It says first what will go.
Credentials are masked, and your home folder's name is left out.`,
		Example: `  ctx team share .
  ctx team share shop --outputs`,
		Args: needs("a project's path or name"),
	}, action{
		check: func(args []string) error {
			req.Workspace = args[0]
			return notEmpty(args)
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			plan, err := e.PlanShare(ctx, req)
			if err != nil {
				return err
			}
			if err := a.confirm(yes, a.stdin, func(p *render.Printer) { p.SharePlan(plan) }); err != nil {
				return err
			}
			if err := e.Share(ctx, plan); err != nil {
				return err
			}
			return emit(a, plan, func(p *render.Printer) { p.Shared(plan) })
		},
	})
	cmd.Flags().BoolVar(&req.Outputs, "outputs", false, "share what tools printed too")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

func (a *app) unshareCommand() *cobra.Command {
	var workspace string
	var yes bool
	cmd := a.command(&cobra.Command{
		Use:   "unshare WORKSPACE",
		Short: "Take a project back, whichever of your machines shared it",
		Args:  needs("a project's path or name"),
	}, action{
		check: func(args []string) error {
			workspace = args[0]
			return notEmpty(args)
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			plan, err := e.PlanUnshare(ctx, workspace)
			if err != nil {
				return err
			}
			if err := a.confirm(yes, a.stdin, func(p *render.Printer) { p.UnsharePlan(plan) }); err != nil {
				return err
			}
			if err := e.Unshare(ctx, plan); err != nil {
				return err
			}
			return emit(a, plan, func(p *render.Printer) { p.Linef("Took %s back.", render.OneLine(plan.Project)) })
		},
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

func (a *app) teamStatusCommand() *cobra.Command {
	return a.command(&cobra.Command{Use: "status", Short: "Show what is shared, and what is pending"}, action{
		run: func(ctx context.Context, e *engine.Engine) error {
			status, err := e.TeamStatus(ctx)
			if err != nil {
				return err
			}
			return emit(a, status, func(p *render.Printer) { p.TeamStatus(status) })
		},
	})
}
