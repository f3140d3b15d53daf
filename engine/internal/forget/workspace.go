package forget

import (
	"cmp"
	"context"
	"slices"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/survey"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/project"
	"ctx/engine/internal/query"
	"ctx/engine/record"
	"ctx/engine/remedy"
)

// chooseWorkspace takes whole the sessions that began in a workspace, and from others the events that ran there.
func (fg *Forgetter) chooseWorkspace(ctx context.Context, g *archive.Generation, scope survey.Scope, held survey.Inventory, workspace string) (choice, []NearMiss, error) {
	c := choice{whole: map[record.ID]bool{}}
	selected, err := fg.selectAmongHeld(ctx, g, held, workspace)
	if err != nil {
		return c, nil, err
	}
	partly := map[record.ID]map[string]bool{} // the Keys of a session's folders there
	for id, h := range held {
		s := h.Session
		if selected.Has(project.SiteOf(s.Machine, project.StartOf(s))) {
			c.whole[id] = true
			continue
		}
		for _, place := range project.PlacesOf(s) {
			if !selected.Has(project.SiteOf(s.Machine, place)) {
				continue
			}
			if partly[id] == nil {
				partly[id] = map[string]bool{}
			}
			partly[id][project.Key(place.Folder)] = true
		}
	}
	if len(partly) > 0 {
		c.events, err = scope.Events(ctx, func(event *record.Event) bool {
			return partly[event.Session] != nil && partly[event.Session][project.FolderOf(event)]
		})
	}
	if err == nil && len(c.whole)+len(c.events) == 0 {
		err = remedy.ListProjects.For(fault.New(fault.ErrNotFound, "no session ran in the workspace %q", workspace))
	}
	c.addSubagents(held)
	return c, nearMisses(selected, held, c), err
}

// selectAmongHeld selects a workspace among the sessions of the store and of its copies.
func (fg *Forgetter) selectAmongHeld(ctx context.Context, g *archive.Generation, held survey.Inventory, workspace string) (*project.Selection, error) {
	var sites []project.Site
	var seenCommits []project.SeenCommit
	for _, h := range held {
		for _, place := range project.PlacesOf(h.Session) {
			sites = append(sites, project.SiteOf(h.Session.Machine, place))
			seenCommits = append(seenCommits, project.SeenCommitsOf(h.Session.Machine, place)...)
		}
	}
	atlas := g.Places.Atlas().With(sites...)
	byPath := false
	selected := fg.Reader.SelectWorkspace(atlas, workspace, func(folder string) *project.Selection {
		byPath = true
		return atlas.Around(ctx, fg.Store.Disk(), folder, seenCommits, func(project.SeenCommit) bool { return true })
	})
	withRemote := slices.DeleteFunc(slices.Clone(selected.Named), func(p *project.Project) bool { return len(p.Remotes) == 0 })
	if !byPath && len(withRemote) > 1 {
		return nil, query.AmbiguousProject(selected, selected.Named, workspace)
	}
	return selected, nil
}

// nearMisses describes the projects that stay, and that a user might take for the selected workspace.
func nearMisses(selected *project.Selection, held survey.Inventory, going choice) []NearMiss {
	atlas := selected.Atlas
	near := selected.NearMisses()
	sessions := map[*project.Project]map[record.ID]bool{}
	sites := map[*project.Project][]project.Site{}
	for id, h := range held {
		for _, place := range project.PlacesOf(h.Session) {
			site := project.SiteOf(h.Session.Machine, place)
			if going.whole[id] || !near[site] || place.Flags.Has(record.Unvisited) {
				continue
			}
			p := atlas.Of(site)
			if sessions[p] == nil {
				sessions[p] = map[record.ID]bool{}
			}
			sessions[p][id] = true
			sites[p] = append(sites[p], site)
		}
	}
	misses := []NearMiss{}
	for _, p := range atlas.Projects {
		if sessions[p] == nil {
			continue
		}
		miss := NearMiss{Project: p.Name, Folders: project.FoldersOf(sites[p]), Sessions: len(sessions[p])}
		if len(p.Remotes) > 0 {
			miss.Remote = p.Remotes[0]
		}
		if machine := sites[p][0].Machine; !atlas.Machines.IsHere(machine) {
			miss.Machine = cmp.Or(atlas.Machines.Name(machine), machine.Short())
		}
		misses = append(misses, miss)
	}
	return misses
}
