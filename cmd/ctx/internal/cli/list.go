package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func (a *app) listCommand() *cobra.Command {
	return group("list", "List sessions or events, newest first",
		listSubcommand(a, "sessions", (*engine.Engine).ListSessionsContext, (*render.Printer).Sessions),
		listSubcommand(a, "events", (*engine.Engine).ListEvents, (*render.Printer).EventList))
}

func listSubcommand[List engine.SessionList | engine.EventList](a *app, what string,
	list func(*engine.Engine, context.Context, engine.ListRequest) (List, error), draw func(*render.Printer, engine.ListRequest, List),
) *cobra.Command {
	var req engine.ListRequest
	cmd := a.command(&cobra.Command{Use: what, Short: "List " + what + ", newest first"}, action{
		check: func([]string) error { return req.Validate() },
		run: func(ctx context.Context, e *engine.Engine) error {
			if err := a.beforeReading(ctx, e); err != nil {
				return err
			}
			found, err := list(e, ctx, req)
			if err != nil {
				return err
			}
			return emit(a, found, func(p *render.Printer) { draw(p, req, found) })
		},
	})
	addFilterFlags(cmd.Flags(), &req.Filter)
	addTeamFlag(cmd.Flags(), &req.Team)
	cmd.Flags().IntVar(&req.Limit, "limit", 20, "the most "+what)
	return cmd
}
