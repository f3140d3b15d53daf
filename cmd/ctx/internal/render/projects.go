package render

import (
	"cmp"
	"slices"
	"strings"

	"ctx/engine"
)

// foldersShown is how many of a project's folders are printed. JSON has them all.
const foldersShown = 6

// Projects prints each project with its remotes and folders.
func (p *Printer) Projects(list engine.ProjectList) {
	if len(list.Projects) == 0 {
		p.Linef("No projects yet; `ctx import` reads your agents' history.")
	}
	manyMachines := slices.ContainsFunc(list.Projects, func(other engine.Project) bool {
		return len(other.Machines) > 1 || !slices.Equal(other.Machines, list.Projects[0].Machines)
	})
	for _, project := range list.Projects {
		var notes, machines string
		if project.Notes > 0 {
			notes = Count(int(project.Notes), "note")
		}
		if manyMachines {
			machines = strings.Join(project.Machines, ", ")
		}
		p.Printf(Bold, "%s", OneLine(cmp.Or(project.Name, "(no folder recorded)")))
		p.Printf(Dim, " · %s\n", dotted(Count(int(project.Sessions), "session"), notes, date(project.UpdatedAt), machines))
		shown := project.Folders[:min(len(project.Folders), foldersShown)]
		for _, name := range slices.Concat(project.Remotes, shown) {
			p.Linef("  %s", OneLine(name))
		}
		if more := len(project.Folders) - len(shown); more > 0 {
			p.Printf(Dim, "  and %s\n", Count(more, "more folder"))
		}
		for _, name := range project.Linked {
			p.Linef("  linked: %s", OneLine(name))
		}
	}
}
