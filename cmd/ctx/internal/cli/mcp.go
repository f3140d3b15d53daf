package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/mcp"
	"ctx/engine"
)

func (a *app) mcpCommand() *cobra.Command {
	return group("mcp", "Serve ctx to agents", a.command(&cobra.Command{
		Use:   "serve",
		Short: "Run the MCP server on standard input and output",
		Long:  "Run the MCP server on standard input and output, until its client ends. `ctx integrations install mcp` has agents start it.",
	}, action{
		check: func([]string) error {
			a.quiet = true
			if a.reveal {
				return errors.New("the MCP server never reveals credentials")
			}
			return enterWorkspace()
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			return mcp.Serve(ctx, e, version, a.dataRoot, a.stdin, a.stdout)
		},
	}))
}

// enterWorkspace follows Cursor, which starts a user's servers in the home
// folder and names the window's folders in the environment.
func enterWorkspace() error {
	folder, _, _ := strings.Cut(os.Getenv("WORKSPACE_FOLDER_PATHS"), ",")
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return nil //nolint:nilerr // there is no workspace to enter
	}
	home, _ := os.UserHomeDir()
	if here, _ := os.Getwd(); here != home && here != filepath.Dir(here) { // a folder that was chosen
		return nil
	}
	return os.Chdir(folder)
}
