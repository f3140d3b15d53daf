package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/mcp"
	"ctx/engine"
)

func (a *app) mcpCommand() *cobra.Command {
	return group("mcp", "Serve ctx to agents", a.command(&cobra.Command{
		Use:   "serve",
		Short: "Run the MCP server on standard input and output",
		Long:  "Run the MCP server on standard input and output, until its client ends. `ctx integrations install mcp` has agents start it.",
	}, action{
		check: func([]string) error {
			if a.quiet = true; a.reveal {
				return errors.New("the MCP server never reveals credentials")
			}
			return nil
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			return mcp.Serve(ctx, e, version, a.stdin, a.stdout)
		},
	}))
}
