package render

import (
	"ctx/engine"
	"ctx/engine/record"
)

// Location prints where something came from.
func (p *Printer) Location(loc engine.Location) {
	p.SessionHeading(loc.Session)
	p.Linef("agent's id: %s", OneLine(loc.ProviderSessionID))
	p.field("folder", OneLine(loc.Cwd))
	if loc.Position != nil {
		p.Linef("event: %s at position %d", loc.EventID.Short(), *loc.Position)
	}
	if loc.Path != "" && !loc.SourceExists {
		p.Linef("source: %s (gone; ctx has the only copy, and can resume it)", OneLine(loc.Path))
		if loc.Provider != record.NotesProvider {
			p.Linef("resume: %s", p.spell("resume", loc.ID.Short()))
		}
		return
	}
	p.field("source", OneLine(loc.Path))
	if command := ShellCommand(loc.Resume); command != "" && loc.Cwd != "" {
		p.Linef("resume: %s && %s", ShellCommand([]string{"cd", loc.Cwd}), command)
	} else {
		p.field("resume", command)
	}
	if loc.Provider != record.NotesProvider {
		p.Linef("in another agent: %s", p.spell("resume", loc.ID.Short(), Option{"in", "AGENT"}))
	}
}
