package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func (a *app) changesCommand() *cobra.Command {
	var req engine.ChangesRequest
	cmd := &cobra.Command{
		Use:   "changes SESSION",
		Short: "Show the files that a session changed, and its commits and pull requests",
		Long: `Show the files that a session and its sub-agents changed, and their commits and pull requests.

It is worked out from the recorded tool calls. A file whose change may not be exact says why.`,
		Example: `  ctx changes 3f9a1c
  ctx changes 3f9a1c --patch | git apply
  ctx changes 3f9a1c --patch --file cart/cart.go`,
		Args: needs("a session's id"),
	}
	cmd.Flags().BoolVar(&req.Patch, "patch", false, "print a diff for git apply")
	cmd.Flags().StringVar(&req.File, "file", "", "only this file or folder: its `path`, or the end of it")
	addRefreshFlag(cmd.Flags(), &req.Refresh)
	return a.command(cmd, action{
		check: func(args []string) error {
			req.Session = args[0]
			return req.Validate()
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			if err := a.fill(ctx, e); err != nil {
				return err
			}
			changes, err := e.Changes(ctx, req)
			if err != nil {
				return err
			}
			defer a.advise(func(p *render.Printer) { p.Freshness(changes.Freshness) })
			if !req.Patch || a.format == "json" {
				return emit(a, changes, func(p *render.Printer) { p.Changes(req, changes) })
			}
			defer a.advise(func(p *render.Printer) { p.PatchCaveats(changes) })
			return a.writeExact(changes.Patch, func(p *render.Printer) { p.Patch(changes.Patch) })
		},
	})
}

// writeExact prints a text byte for byte, unless stdout is a terminal, which its control characters could steer.
func (a *app) writeExact(text string, atTerminal func(*render.Printer)) error {
	if isTerminal(a.stdout) {
		return a.write(a.stdout, atTerminal)
	}
	a.progress.end()
	_, err := io.WriteString(a.stdout, text)
	return err
}
