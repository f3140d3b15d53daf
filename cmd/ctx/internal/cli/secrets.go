package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func (a *app) secretsCommand() *cobra.Command {
	var filter engine.Filter
	cmd := &cobra.Command{
		Use:   "secrets",
		Short: "List the credentials that your history holds, never their values",
		Long: `List the credentials that your history holds, so that you can replace them: the kind of each, when it
was first seen, and its sessions. It never prints a value. It reads the whole store.`,
		Example: `  ctx secrets
  ctx secrets --workspace . --since 7d`,
	}
	addFilterFlags(cmd.Flags(), &filter)
	return a.command(cmd, action{
		check: func([]string) error { return filter.Validate() },
		run: func(ctx context.Context, e *engine.Engine) error {
			if err := a.beforeReading(ctx, e); err != nil {
				return err
			}
			list, err := e.Secrets(ctx, filter)
			if err != nil {
				return err
			}
			return emit(a, list, func(p *render.Printer) { p.Secrets(filter, list) })
		},
	})
}
