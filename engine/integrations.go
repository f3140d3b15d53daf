package engine

import (
	"context"

	"ctx/engine/internal/integration"
)

// IntegrationRequest installs, removes or checks ctx's MCP server, skill and hooks in the agents' own settings.
type IntegrationRequest = integration.Request

// IntegrationResult is one integration of one agent.
type IntegrationResult = integration.Result

// IntegrationVerb is what an IntegrationRequest does.
type IntegrationVerb = integration.Verb

// The verbs, and the kinds of integration.
const (
	IntegrationInstall = integration.Install
	IntegrationStatus  = integration.Status
	IntegrationRemove  = integration.Remove
	IntegrationMCP     = integration.MCP
	IntegrationSkills  = integration.Skills
	IntegrationHooks   = integration.Hooks
)

// IntegrationAgents returns the agents that an IntegrationRequest can name.
func IntegrationAgents() []string { return integration.Agents() }

// HookAgents returns the agents that ctx has hooks for.
func HookAgents() []string { return integration.HookAgents() }

// Integrate carries out a request. It needs no data root.
func Integrate(ctx context.Context, req IntegrationRequest) ([]IntegrationResult, error) {
	return integration.Run(ctx, req)
}
