package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func (a *app) integrationsCommand() *cobra.Command {
	return group("integrations", "Connect your coding agents to ctx",
		a.integrationVerbCommand(engine.IntegrationInstall, "Add the MCP server, the skill or the hooks to your agents"),
		a.integrationVerbCommand(engine.IntegrationStatus, "Show which agents have the MCP server, the skill and the hooks"),
		a.integrationVerbCommand(engine.IntegrationRemove, "Take the MCP server, the skill or the hooks away again"))
}

func (a *app) integrationVerbCommand(verb engine.IntegrationVerb, short string) *cobra.Command {
	req := engine.IntegrationRequest{Verb: verb}
	cmd := a.command(&cobra.Command{
		Use:       string(verb) + " [mcp|skills|hooks]",
		Short:     short,
		Long:      short + ". With no argument it means the server and the skill; status and remove then cover installed hooks too.",
		ValidArgs: []string{engine.IntegrationMCP, engine.IntegrationSkills, engine.IntegrationHooks},
		Args:      onlyChoices,
	}, action{
		detached: true,
		check: func(args []string) error {
			req.Kinds = args
			return req.Validate()
		},
		run: func(ctx context.Context, _ *engine.Engine) (err error) {
			if req.Command, err = a.serveCommandLine(); err != nil {
				return err
			}
			results, err := engine.Integrate(ctx, req)
			if err != nil {
				return err
			}
			err = emit(a, struct {
				Integrations []engine.IntegrationResult `json:"integrations"`
				DryRun       bool                       `json:"dry_run"`
			}{results, req.DryRun}, func(p *render.Printer) { p.Integrations(req, results) })
			if err == nil && verb != engine.IntegrationStatus && slices.ContainsFunc(results, func(r engine.IntegrationResult) bool { return r.Problem != "" }) {
				return errReported
			}
			return err
		},
	})
	cmd.Flags().StringSliceVar(&req.Agents, "agent", nil, strings.Join(engine.IntegrationAgents(), ", ")+" or all (default: those found)")
	if verb != engine.IntegrationStatus {
		cmd.Flags().BoolVar(&req.DryRun, "dry-run", false, "say what would change, and change nothing")
	}
	return cmd
}

// serveCommandLine is how an agent starts this program's server. It relies on
// neither PATH nor the environment, which agents do not pass on.
func (a *app) serveCommandLine() ([]string, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("cannot tell where ctx is installed: %w", err)
	}
	// A package manager's link outlives the version that it points to.
	if link, err := exec.LookPath("ctx"); err == nil && filepath.IsAbs(link) {
		if target, _ := filepath.EvalSymlinks(link); target == program {
			program = link
		}
	}
	if !a.namesRoot() {
		return []string{program, "mcp", "serve"}, nil
	}
	e, err := engine.Open(engine.Options{DataRoot: a.dataRoot})
	if err != nil {
		return nil, err
	}
	return []string{program, "mcp", "serve", "--data-root", e.Root()}, nil
}
