package render

import (
	"ctx/engine"
	"ctx/engine/excerpt"
)

// failing lists the commands that keep failing.
func (p *Printer) failing(commands []engine.FailingCommand) {
	if len(commands) == 0 {
		return
	}
	p.Printf(Bold, "\nCommands that keep failing\n")
	for _, c := range commands[:min(len(commands), largestShown)] {
		p.Linef("  %-24s %s in %s, last on %s", OneLine(c.Command), Count(c.Failures, "time"), Count(c.Sessions, "session"), date(c.LastSeen))
		if c.Repeats > 1 {
			p.Printf(Dim, "    %d × %s · %s\n", c.Repeats, excerpt.Head(c.Error, 90), c.EventID.Short())
		}
	}
}
