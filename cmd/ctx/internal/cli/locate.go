package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func (a *app) locateCommand() *cobra.Command {
	var id, provider string
	subcommand := func(cmd *cobra.Command, locate func(context.Context, *engine.Engine) (engine.Location, error)) *cobra.Command {
		return a.command(cmd, action{
			check: func(args []string) error {
				if len(args) > 0 {
					id = args[0]
				}
				return engine.ShowRequest{ID: id, Provider: provider}.Validate()
			},
			run: func(ctx context.Context, e *engine.Engine) error {
				if err := a.beforeReading(ctx, e); err != nil {
					return err
				}
				loc, err := locate(ctx, e)
				if err != nil {
					return err
				}
				return emit(a, loc, func(p *render.Printer) { p.Location(loc) })
			},
		})
	}
	session := subcommand(&cobra.Command{Use: "session ID", Short: "Say where a session came from, and how to resume it"},
		func(ctx context.Context, e *engine.Engine) (engine.Location, error) {
			return e.LocateSession(ctx, id, provider)
		})
	addNativeIDFlags(session, &provider, &id)
	event := subcommand(&cobra.Command{Use: "event ID", Short: "Say where an event came from", Args: needs("an event's id")},
		func(ctx context.Context, e *engine.Engine) (engine.Location, error) { return e.LocateEvent(ctx, id) })
	return group("locate", "Say where a session or an event came from", session, event)
}
