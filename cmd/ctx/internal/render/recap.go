package render

import (
	"strings"

	"ctx/engine"
	"ctx/engine/excerpt"
)

// Recap prints where the latest sessions stopped.
func (p *Printer) Recap(recap engine.Recap) {
	if !recap.Since.IsZero() {
		p.period(recap)
		return
	}
	if len(recap.Sessions) == 0 {
		p.Linef("No earlier sessions in %s. `ctx list sessions` shows those of every project.", p.projectNamed(recap.Workspace))
		return
	}
	for _, s := range recap.Sessions {
		p.Printf(Bold, "%s", s.ID.Short())
		p.Printf(Dim, " · %s\n", dotted(s.Provider, s.Project, s.Branch, onMachine(s.Machine, s.Elsewhere), minute(s.UpdatedAt)))
		p.field("   goal", s.Goal)
		p.field("   last request", s.LastRequest)
		p.field("   last answer", s.LastAnswer)
		var commits []string
		if s.MoreCommits {
			commits = append(commits, excerpt.Ellipsis)
		}
		for _, c := range s.Commits {
			commits = append(commits, commitLine(c, 44))
		}
		p.field("   commits", strings.Join(commits, "; "))
		p.stoppedMidway(s)
	}
	p.Printf(Dim, "%s\n", p.spell("show session", recap.Sessions[0].ID.Short(), Option{"tail", ""}))
}

func (p *Printer) stoppedMidway(s engine.SessionRecap) {
	if s.StoppedMidway {
		p.Printf(Alert, "   %s\n", strings.TrimSuffix("stopped midway, at "+s.LastCall, ", at "))
	}
}

// projectNamed spells a recap's workspace.
func (p *Printer) projectNamed(workspace string) string {
	switch workspace {
	case "":
		return "any project"
	case ".":
		return "this project"
	}
	return OneLine(p.typed(workspace))
}
