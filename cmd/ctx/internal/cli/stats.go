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
	var filter engine.Filter
	cmd := a.command(&cobra.Command{
		Use:   "stats",
		Short: "Draw your history and its tokens by agent, project, model and week",
		Long: `Draw your history and its tokens by agent, project, model and week, and count your use of ctx.

It takes the filters of search. Input tokens leave out those read from the cache or written to it,
and output includes reasoning. A reply that a fork has copied counts once.

The counts of your use are daily totals that stay on this machine.
To keep none, put enabled = false under [usage] in config.toml.`,
	}, action{
		check: func([]string) error { return filter.Validate() },
		run: func(ctx context.Context, e *engine.Engine) error {
			stats, err := e.Stats(ctx, filter)
			if err != nil {
				return err
			}
			return emit(a, stats, func(p *render.Printer) { p.Stats(stats) })
		},
	})
	addFilterFlags(cmd.Flags(), &filter)
	return cmd
}

// count notes a command for stats. Those that only observe or repair a root must not change it.
func count(e *engine.Engine, cmd *cobra.Command, err error, took time.Duration) {
	name := strings.TrimPrefix(cmd.CommandPath(), "ctx ")
	switch family, _, _ := strings.Cut(name, " "); family {
	case "search", "show", "recap", "list", "locate", "blame", "changes", "recover", "notes", "export":
		e.CountUse(cmd.Context(), engine.Use{Command: name, Failure: err, Took: took})
	case "setup", "import":
		e.CountUse(cmd.Context(), engine.Use{Command: name, Failure: err, Took: took, Slow: true})
	}
}
