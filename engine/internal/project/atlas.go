package project

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"ctx/engine/record"
)

// Evidence is all that projects are worked out from.
type Evidence struct {
	Sites    []Site
	Links    []record.Link
	Machines Machines
	// Same holds pairs of sites that the caller has found to be one repository.
	Same [][2]Site
	// LastUsed gives the time of the latest session at a site.
	// It chooses between a project's old name and its new one, and may be nil.
	LastUsed func(Site) int64
}

// Project is one repository with its worktrees and clones, or one folder outside any.
type Project struct {
	Name    string   // empty for sessions that recorded no folder
	Remotes []string // the first is the one that gave the name
	Sites   []Site

	home Site // the one that gave the name
}

// Home returns the site that gave the project its name.
func (p *Project) Home() Site { return p.home }

// Atlas knows the project of each site. The order of the evidence does not matter to it.
type Atlas struct {
	Evidence
	Projects []*Project // by name

	bySite map[Site]*Project
}

// NewAtlas groups sites into projects.
func NewAtlas(evidence Evidence) *Atlas {
	g := newGrouping(evidence)
	g.joinByRemoteAndMark()
	g.joinByLink(evidence.Links)
	g.joinByFolder()
	g.joinByName()

	a := &Atlas{Evidence: evidence, bySite: make(map[Site]*Project, len(g.nodes))}
	members := map[*node][]*node{}
	for _, n := range g.nodes {
		members[n.leader()] = append(members[n.leader()], n)
	}
	for _, group := range members {
		p := a.projectOf(group)
		for _, site := range p.Sites {
			a.bySite[site] = p
		}
		if len(p.Sites) > 0 {
			a.Projects = append(a.Projects, p)
		}
	}
	slices.SortFunc(a.Projects, func(p, q *Project) int {
		return cmp.Or(cmp.Compare(p.Name, q.Name), compareSites(p.Sites[0], q.Sites[0]))
	})
	return a
}

// Of returns a site's project. A site that the atlas was not made from is a project of its own.
func (a *Atlas) Of(site Site) *Project {
	if p := a.bySite[site]; p != nil {
		return p
	}
	return NewAtlas(Evidence{Sites: []Site{site}}).Projects[0]
}

// NameAt returns the name of the project at one of a session's folders, which is given as for PlaceAt.
func (a *Atlas) NameAt(s *record.Session, folder string) string {
	return a.Of(SiteOf(s.Machine, PlaceAt(s, folder))).Name
}

// With returns the atlas of the same evidence and more sites.
func (a *Atlas) With(sites ...Site) *Atlas {
	if !slices.ContainsFunc(sites, func(s Site) bool { return a.bySite[s] == nil }) {
		return a
	}
	more := a.Evidence
	more.Sites = slices.Concat(more.Sites, sites)
	return NewAtlas(more)
}

func compareSites(a, b Site) int {
	if order := cmp.Or(cmp.Compare(a.Folder, b.Folder), cmp.Compare(a.Remote, b.Remote)); order != 0 {
		return order
	}
	return cmp.Compare(a.String(), b.String())
}

// projectOf makes a project of a group of nodes. The node that compareClaims puts first gives it its name.
func (a *Atlas) projectOf(group []*node) *Project {
	p := new(Project)
	remotes := map[string]bool{}
	for _, n := range group {
		if n.implied {
			continue
		}
		p.Sites = append(p.Sites, n.Site)
		for _, remote := range n.remotes() {
			remotes[remote] = true
		}
	}
	slices.SortFunc(p.Sites, compareSites)
	best := slices.MinFunc(group, a.compareClaims)
	p.Name = best.name()
	p.home = best.Site
	if best.Remote != "" {
		delete(remotes, best.Remote)
		p.Remotes = append(p.Remotes, best.Remote)
	}
	p.Remotes = append(p.Remotes, slices.Sorted(maps.Keys(remotes))...)
	return p
}

// compareClaims puts first the node that should name its project.
func (a *Atlas) compareClaims(x, y *node) int {
	if order := cmp.Compare(x.namingRank(), y.namingRank()); order != 0 {
		return order
	}
	if x.isKnown() && y.isKnown() && x.name() != y.name() && a.LastUsed != nil {
		if order := cmp.Compare(a.LastUsed(y.Site), a.LastUsed(x.Site)); order != 0 {
			return order
		}
	}
	return cmp.Or(
		cmp.Compare(strings.Count(x.folder.key, "/"), strings.Count(y.folder.key, "/")),
		compareSites(x.Site, y.Site),
	)
}

// namingRank is lower for a node that makes a better name for its project.
func (n *node) namingRank() int {
	switch {
	case n.linked:
		return 6
	case n.Remote != "" && n.Mark != 0: // read from a checkout, so likelier to be current than one in a transcript
		return 0
	case n.Remote != "":
		return 1
	case n.folder.key == "":
		return 5
	case n.isWorktree:
		return 4
	case n.Mark != 0:
		return 2
	default:
		return 3
	}
}

func (n *node) name() string {
	switch {
	case n.Remote != "":
		return path.Base(n.Remote)
	case n.layout.name != "":
		return n.layout.name
	case n.folder.key == "":
		return ""
	default:
		return strings.TrimSuffix(path.Base(n.Folder), ".git")
	}
}

// Label returns a name that tells a project from the others: its own, or else its remote or its folder.
func (a *Atlas) Label(p *Project) string {
	isNamesake := func(other *Project) bool { return other != p && strings.EqualFold(other.Name, p.Name) }
	if !slices.ContainsFunc(a.Projects, isNamesake) {
		return p.Name
	}
	return cmp.Or(p.home.Remote, p.home.Folder)
}

// isNamed reports whether a project has that name, which may also be owner/name or a remote's URL.
func (p *Project) isNamed(name string) bool {
	suffix := "/" + Remote(name)
	return strings.EqualFold(p.Name, name) ||
		slices.ContainsFunc(p.Remotes, func(remote string) bool { return strings.HasSuffix("/"+remote, suffix) })
}

// FoldersOf returns the folders of some sites, less those that lie in another of them.
func FoldersOf(sites []Site) []string {
	spellings := map[string]string{}
	for _, site := range sites {
		if key := Key(site.Folder); key != "" {
			spellings[key] = cmp.Or(spellings[key], withoutLongPathPrefix(site.Folder))
		}
	}
	folders := []string{}
	for key, folder := range spellings {
		above := parent(key)
		for above != "" && spellings[above] == "" {
			above = parent(above)
		}
		if above == "" {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	return folders
}
