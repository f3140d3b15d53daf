package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/hook"
	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func (a *app) hookCommand() *cobra.Command {
	h := hook.Hook{Open: func(dir string) (*engine.Engine, error) {
		opts := a.engineOptions()
		opts.Dir, opts.Progress, opts.Warn = dir, nil, nil
		return engine.Open(opts)
	}}
	return a.command(&cobra.Command{
		Use:   "hook " + strings.Join(engine.HookAgents(), "|"),
		Short: "Answer an agent's hook on standard input and output",
		Long: `Answer an agent's hook: with a recap when a session starts, and with a hint when a command
fails as one did before. ` + "`ctx integrations install hooks`" + ` has agents run it.

It always exits with 0, and gives up after 200 ms. With CTX_HOOK_DEBUG=1 it says why on stderr.`,
		ValidArgs: engine.HookAgents(),
		Args:      cobra.MatchAll(needs("an agent's name"), onlyChoices),
	}, action{
		detached: true,
		check: func(args []string) error {
			h.Agent, h.DataRoot = args[0], a.dataRoot
			return nil
		},
		run: func(ctx context.Context, _ *engine.Engine) error {
			signal.Ignore(syscall.SIGPIPE) // the agent may have stopped listening
			if err := h.Run(ctx, a.stdin, a.stdout); err != nil && os.Getenv("CTX_HOOK_DEBUG") != "" {
				fmt.Fprintln(a.stderr, "ctx:", render.Clean(a.mask(err.Error())))
			}
			return nil
		},
	})
}
