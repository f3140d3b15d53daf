package render

import "ctx/engine"

// Integrations prints a line for each agent and kind.
func (p *Printer) Integrations(req engine.IntegrationRequest, results []engine.IntegrationResult) {
	if len(results) == 0 {
		p.Linef("Found none of Claude Code, Codex, Gemini CLI, OpenCode and Cursor. Name one with --agent.")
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
	if changed && !req.DryRun {
		p.Printf(Dim, "Agents that are running see this after a restart.\n")
	}
}
