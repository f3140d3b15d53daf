package render

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"ctx/engine"
)

// Resuming says how a session reaches the agent, and names every file that was written.
func (p *Printer) Resuming(plan engine.ResumePlan) {
	p.SessionHeading(plan.From)
	if plan.Elsewhere {
		p.Printf(Alert, "Its folder %s is not here, so it goes on in %s.\n", OneLine(plan.From.Cwd), OneLine(plan.Cwd))
	}
	switch plan.Way {
	case engine.Reopened:
	case engine.Restored:
		p.Linef("Put back from its original.")
	case engine.Rebuilt:
		p.Linef("Rebuilt for %s as a new session, with %s.", plan.Provider, turnsKept(plan))
	case engine.Briefed:
		p.Linef("A new session of %s gets a brief of it as its first prompt.", plan.Provider)
	}
	if plan.Masked {
		p.Printf(Dim, "Credentials in it are masked; --reveal passes them on.\n")
	}
	p.Written(plan)
}

// Written names the files that were made in an agent's folder.
func (p *Printer) Written(plan engine.ResumePlan) {
	for _, path := range plan.Written {
		p.Linef("Wrote %s", OneLine(path))
	}
}

func turnsKept(plan engine.ResumePlan) string {
	text := Count(plan.Fit.Whole, "turn")
	if plan.Fit.Condensed > 0 {
		text += " whole, " + number(plan.Fit.Condensed) + " condensed"
	}
	if plan.Fit.LeftOut > 0 {
		text += " and " + number(plan.Fit.LeftOut) + " left out"
	}
	return text
}

// ResumeCommand prints the line that starts the agent from a shell.
func (p *Printer) ResumeCommand(plan engine.ResumePlan) {
	folder, _ := syntax.Quote(plan.Cwd, syntax.LangBash) // a path has no NUL, and cleaning it would name another
	p.Linef("%s", strings.Join([]string{"cd", folder, "&&", ShellCommand(plan.Command)}, " "))
}

// resumedCopies lists what `ctx resume` gave to agents of the sessions that a forget takes from.
func (p *Printer) resumedCopies(copies []engine.ResumedCopy) {
	if len(copies) > 0 {
		p.Printf(Alert, "`ctx resume` gave these copies to agents. ctx will not import what is forgotten from them, but the agents' files stay:\n")
	}
	for _, c := range copies {
		id := "a brief"
		if !c.SessionID.IsZero() {
			id = c.SessionID.Short()
		}
		p.Linef("  %s", dotted(id, c.Provider, c.ProviderSessionID, date(c.ResumedAt), c.Path))
	}
}

// SessionLine prints a session's id and facts, with no end of line.
func (p *Printer) SessionLine(s engine.Session) {
	p.Printf(Bold, "%s", s.ID.Short())
	p.Printf(Dim, " · %s", dotted(sessionFacts(s), s.Branch))
}
