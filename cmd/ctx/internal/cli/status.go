package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

// printStatus prints a part of the status.
func (a *app) printStatus(ctx context.Context, e *engine.Engine, draw func(*render.Printer, engine.Status)) error {
	status, err := e.Status(ctx)
	if err != nil {
		return err
	}
	return emit(a, status, func(p *render.Printer) { draw(p, status) })
}

func (a *app) statusCommand() *cobra.Command {
	return a.command(&cobra.Command{Use: "status", Short: "Show what ctx holds, and any source that it could not read"}, action{
		run: func(ctx context.Context, e *engine.Engine) error {
			return a.printStatus(ctx, e, (*render.Printer).Status)
		},
	})
}

func (a *app) sourcesCommand() *cobra.Command {
	var all bool
	cmd := a.command(&cobra.Command{Use: "sources", Short: "Show which agents' history was found, and where"}, action{
		run: func(ctx context.Context, e *engine.Engine) error {
			sources, err := e.Sources(ctx)
			if err != nil {
				return err
			}
			return emit(a, struct {
				Sources []engine.AgentSources `json:"sources"`
			}{sources}, func(p *render.Printer) { p.Sources(sources, all) })
		},
	})
	cmd.Flags().BoolVar(&all, "all", false, "also show the agents and places that have none")
	return cmd
}
