package render

import (
	"slices"
	"strings"

	"ctx/engine"
)

// Integrations prints a line for each agent and kind.
func (p *Printer) Integrations(req engine.IntegrationRequest, results []engine.IntegrationResult) {
	if len(results) == 0 {
		p.Linef("Found no agent. Name one with --agent: %s.", strings.Join(engine.IntegrationAgents(), ", "))
	}
	changed := false
	for _, r := range results {
		state, style := string(r.State), Plain
		switch {
		case r.Problem != "":
			state, style = "left alone: "+r.Problem, Alert
		case r.Changed && req.DryRun:
			state = "would " + string(req.Verb)
		case r.Changed && req.Verb == engine.IntegrationRemove:
			state = "removed"
		case !r.Changed && req.Verb == engine.IntegrationInstall:
			state = "already installed"
		}
		changed = changed || r.Changed
		p.Printf(style, "%s %s: %s", r.Name, r.Kind, OneLine(state))
		p.Printf(Dim, " · %s\n", OneLine(r.Path))
	}
	if req.Verb == engine.IntegrationRemove && len(req.Agents) > 0 && !slices.Contains(req.Agents, "all") {
		if at := slices.IndexFunc(results, func(r engine.IntegrationResult) bool { return r.Shared && r.Changed }); at >= 0 {
			p.Printf(Alert, "Other agents read %s too, and lose the skill with it.\n", OneLine(results[at].Path))
		}
	}
	needsTrust := func(r engine.IntegrationResult) bool {
		return r.Agent == "codex" && r.Kind == engine.IntegrationHooks && r.Changed
	}
	if req.Verb == engine.IntegrationInstall && !req.DryRun && slices.ContainsFunc(results, needsTrust) {
		p.Printf(Alert, "Codex runs a new hook only once you have trusted it: type /hooks there.\n")
	}
	if changed && !req.DryRun {
		p.Printf(Dim, "Agents that are running see this after a restart.\n")
	}
}
