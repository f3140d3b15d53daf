package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func (a *app) statsCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "stats",
		Short: "Draw your history by agent, project and week, and count your use of ctx",
		Long: `Draw your history by agent, project and week, and count your use of ctx.

The counts are daily totals that stay on this machine. To keep none, put enabled = false
under [usage] in config.toml.`,
	}, action{
		run: func(ctx context.Context, e *engine.Engine) error {
			stats, err := e.Stats(ctx)
			if err != nil {
				return err
			}
			return emit(a, stats, func(p *render.Printer) { p.Stats(stats) })
		},
	})
}

// count notes a command for stats. Those that only observe or repair a root must not change it.
func count(e *engine.Engine, cmd *cobra.Command, err error, took time.Duration) {
	name := strings.TrimPrefix(cmd.CommandPath(), "ctx ")
	switch family, _, _ := strings.Cut(name, " "); family {
	case "search", "show", "recap", "list", "locate", "blame", "notes", "export":
		e.CountUse(cmd.Context(), engine.Use{Command: name, Failure: err, Took: took})
	case "setup", "import":
		e.CountUse(cmd.Context(), engine.Use{Command: name, Failure: err, Took: took, Slow: true})
	}
}
