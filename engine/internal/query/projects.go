package query

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/project"
	"ctx/engine/record"
	"ctx/engine/remedy"
)

// Project is a repository with its worktrees and clones, or a folder outside any.
type Project struct {
	Name    string   `json:"name"` // empty for the sessions that recorded no folder
	Remotes []string `json:"remotes"`
	Folders []string `json:"folders"`
	// Workspace names this project alone, for a filter or a link. It is Name unless another project has that too.
	Workspace string    `json:"workspace"`
	Machines  []string  `json:"machines"`
	Sessions  uint64    `json:"sessions"`
	Notes     uint64    `json:"notes"`
	UpdatedAt time.Time `json:"updated_at"`
	Linked    []string  `json:"linked,omitempty"` // the folders and remotes that the user has linked to it
}

// ProjectList is projects, the most recently active first.
type ProjectList struct {
	Projects []Project `json:"projects"`
}

// Projects lists the projects that have sessions or notes. A session that worked in several counts in each.
func (rd *Reader) Projects(ctx context.Context) (ProjectList, error) {
	return rd.projectsWhere(ctx, func(_ *archive.Generation, _ *project.Project, view Project) bool {
		return view.Sessions+view.Notes > 0
	})
}

func (rd *Reader) projectsWhere(ctx context.Context, keep func(*archive.Generation, *project.Project, Project) bool) (list ProjectList, err error) {
	err = rd.View(ctx, func(g *archive.Generation) error {
		list.Projects = []Project{}
		for _, p := range g.Places.Atlas().Projects {
			if view := projectView(g, p); keep(g, p, view) {
				list.Projects = append(list.Projects, view)
			}
		}
		return nil
	})
	slices.SortStableFunc(list.Projects, func(a, b Project) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	return list, err
}

func projectView(g *archive.Generation, p *project.Project) Project {
	view := Project{Name: p.Name, Remotes: append([]string{}, p.Remotes...), Workspace: g.Places.Atlas().Label(p), Machines: []string{}}
	all := roaring.New()
	var visited []project.Site
	for _, site := range p.Sites {
		here := g.Places.AtSites(site)
		if here.IsEmpty() {
			continue
		}
		all.Or(here)
		visited = append(visited, site)
		if name := g.Machines().Name(site.Machine); name != "" && !slices.Contains(view.Machines, name) {
			view.Machines = append(view.Machines, name)
		}
	}
	view.Folders = project.FoldersOf(visited)
	view.Notes = all.AndCardinality(g.Notes.All())
	view.Sessions = all.GetCardinality() - view.Notes
	var latest int64
	for doc := range roaring.Values(all) {
		latest = max(latest, g.Time(doc))
	}
	view.UpdatedAt = record.TimeOf(latest)
	for _, link := range g.Places.Atlas().LinksTo(p) {
		view.Linked = append(view.Linked, cmp.Or(link.Folder, link.Remote))
	}
	return view
}

// LinkProject says that the sessions of a folder belong to a project, which is
// given as for Filter.Workspace. The folder need not exist, and may be on any
// machine. A remote may stand in its place. It returns the project as it then is.
func (rd *Reader) LinkProject(ctx context.Context, folder, to string) (linked Project, err error) {
	var link record.Link
	var target project.Site
	err = rd.View(ctx, func(g *archive.Generation) error {
		selected := rd.workspaceIn(ctx, g, to)
		p, err := soleProject(selected, to)
		if err != nil {
			return err
		}
		link, target = p.LinkTo(rd.linkOf(g, folder)), p.Sites[0]
		if !selected.Atlas.Covers(link) && !rd.Store.Disk().Look(link.Folder).Flags.Has(record.InRepository|record.PlainFolder) {
			return remedy.ListFolders.For(fault.New(fault.ErrNotFound, "there is no folder %s, and no session ran there", folder))
		}
		return nil
	})
	if err == nil {
		err = rd.Store.Link(ctx, link)
	}
	if err != nil {
		return linked, err
	}
	err = rd.View(ctx, func(g *archive.Generation) error {
		linked = projectView(g, g.Places.Atlas().With(target).Of(target))
		return nil
	})
	return linked, err
}

// UnlinkProject takes back LinkProject, so that evidence alone decides again.
func (rd *Reader) UnlinkProject(ctx context.Context, folder string) (err error) {
	var link record.Link
	err = rd.View(ctx, func(g *archive.Generation) error {
		link = rd.linkOf(g, folder)
		if !slices.ContainsFunc(g.Places.Links(), func(l record.Link) bool { return project.LinkID(l) == project.LinkID(link) }) {
			return remedy.ListLinks.For(fault.New(fault.ErrNotFound, "%s is not linked", folder))
		}
		return nil
	})
	if err != nil {
		return err
	}
	link.Removed = true
	return rd.Store.Link(ctx, link)
}

// linkOf reads the start of a link: a remote that the store knows, or else a folder.
func (rd *Reader) linkOf(g *archive.Generation, typed string) record.Link {
	folder, isPath := rd.WorkspaceFolder(typed)
	remote := project.Remote(typed)
	if !isPath && slices.ContainsFunc(g.Places.Atlas().Sites, func(s project.Site) bool { return s.Remote == remote && remote != "" }) {
		return record.Link{Remote: remote}
	}
	if !isPath && slices.ContainsFunc(g.Places.Atlas().Sites, func(s project.Site) bool { return s.Folder == typed }) { // recorded as a relative path
		return record.Link{Folder: typed}
	}
	if place := rd.Store.Disk().Look(folder); project.Key(place.Checkout) == project.Key(folder) {
		folder = place.Checkout
	}
	return record.Link{Folder: project.Clean(folder)}
}

// soleProject returns the one project that a workspace names.
func soleProject(selected *project.Selection, workspace string) (*project.Project, error) {
	projects := selected.Projects
	if selected.Named != nil {
		projects = selected.Named
	}
	switch len(projects) {
	case 0:
		return nil, remedy.ListProjects.For(fault.New(fault.ErrNotFound, "there is no project %q", workspace))
	case 1:
		return projects[0], nil
	default:
		return nil, AmbiguousProject(selected, projects, workspace)
	}
}

// AmbiguousProject returns the error for a workspace that fits several projects.
func AmbiguousProject(selected *project.Selection, projects []*project.Project, workspace string) error {
	var labels []string
	for _, p := range projects {
		labels = append(labels, selected.Atlas.Label(p))
	}
	return fault.New(fault.ErrAmbiguous, "%q names %d projects; name one of: %s", workspace, len(projects), strings.Join(labels, ", "))
}
