package render

import (
	"cmp"
	"slices"
	"strings"

	"ctx/engine"
	"ctx/engine/excerpt"
)

// JSON has all of a project's commits and pull requests.
const periodOutcomesShown = 6

// period prints what was done in a period, by project.
func (p *Printer) period(recap engine.Recap) {
	if len(recap.Projects) == 0 {
		p.Linef("No sessions in %s since %s.", p.projectNamed(recap.Workspace), minute(recap.Since))
		return
	}
	p.Printf(Dim, "Since %s\n", minute(recap.Since))
	for _, project := range recap.Projects {
		p.Printf(Heading, "\n%s", OneLine(cmp.Or(project.Name, "(no project)")))
		p.Printf(Dim, " · %s\n", periodCounts(project))
		for _, s := range recap.Sessions {
			if s.Project == project.Name && slices.Contains(project.SessionIDs, s.ID) {
				p.periodSession(s)
			}
		}
		if more := project.Sessions - len(project.SessionIDs); more > 0 {
			p.Printf(Dim, "and %d more\n", more)
		}
		p.field("commits", latestOf(described(project.Commits), func(c engine.Commit) string { return commitLine(c, 50) }))
		p.field("pull requests", latestOf(project.PullRequests, pullLine))
	}
	if len(recap.Sessions) > 0 {
		p.Printf(Dim, "\n%s\n", p.spell("show session", recap.Sessions[0].ID.Short(), Option{"tail", ""}))
	}
}

func periodCounts(project engine.ProjectRecap) string {
	counts := []string{Count(project.Sessions, "session")}
	if n := len(project.Unfinished); n > 0 {
		counts[0] += " (" + number(n) + " unfinished)"
	}
	if n := len(project.Commits); n > 0 {
		counts = append(counts, Count(n, "commit"))
	}
	if n := len(project.PullRequests); n > 0 {
		counts = append(counts, Count(n, "pull request"))
	}
	if !project.Tokens.IsZero() {
		counts = append(counts, Rounded(project.Tokens.Total())+" tokens")
	}
	return dotted(counts...)
}

func (p *Printer) periodSession(s engine.SessionRecap) {
	p.Printf(Bold, "%s", s.ID.Short())
	p.Printf(Dim, " · %s\n", dotted(s.Provider, s.Branch, minute(s.UpdatedAt)))
	p.field("   goal", s.Goal)
	if !s.StoppedMidway {
		p.field("   last answer", s.LastAnswer)
		return
	}
	p.field("   last request", s.LastRequest)
	p.stoppedMidway(s)
}

// latestOf spells the last few items of a list.
func latestOf[T engine.Commit | engine.SessionPull](items []T, spell func(T) string) string {
	var words []string
	if len(items) > periodOutcomesShown {
		words, items = []string{excerpt.Ellipsis}, items[len(items)-periodOutcomesShown:]
	}
	for _, item := range items {
		words = append(words, spell(item))
	}
	return strings.Join(words, "; ")
}
