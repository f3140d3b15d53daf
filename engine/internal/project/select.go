package project

import (
	"context"
	"path"
	"slices"
	"strings"

	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

// Selection is the sites that a user means by a workspace.
type Selection struct {
	Atlas    *Atlas     // with what the disk showed of the named folder
	Projects []*Project // those with a selected site
	Named    []*Project // those that were asked for, less what only lies under their folders

	sites   map[Site]bool
	folders []string // the Keys of the folders that were asked for
}

// Has reports whether a site is selected.
func (s *Selection) Has(site Site) bool { return s.sites[site] }

// Sites returns the selected sites.
func (s *Selection) Sites() (sites []Site) {
	for _, p := range s.Projects {
		for _, site := range p.Sites {
			if s.sites[site] {
				sites = append(sites, site)
			}
		}
	}
	return sites
}

func (a *Atlas) newSelection() *Selection { return &Selection{Atlas: a, sites: map[Site]bool{}} }

func (s *Selection) addSite(site Site) {
	s.sites[site] = true
	if p := s.Atlas.Of(site); !slices.Contains(s.Projects, p) {
		s.Projects = append(s.Projects, p)
	}
}

func (s *Selection) addProject(p *Project) {
	if slices.Contains(s.Named, p) {
		return
	}
	s.Named = append(s.Named, p)
	for _, site := range p.Sites {
		s.addSite(site)
	}
}

// Named selects the projects of that name, which may also be owner/name or a
// remote's URL. If there are none, it selects by the names of their folders.
func (a *Atlas) Named(name string) *Selection {
	s := a.newSelection()
	for _, p := range a.Projects {
		if !p.isNamed(name) {
			continue
		}
		s.addProject(p)
		if !slices.ContainsFunc(p.Sites, Site.isRepository) {
			s.addBelow(p.Sites[0], false)
		}
	}
	if len(s.Projects) > 0 {
		return s
	}
	for _, site := range a.Sites {
		for _, folder := range [...]string{site.Folder, site.Main} {
			if folder != "" && strings.EqualFold(path.Base(folder), name) {
				s.addProject(a.Of(site))
			}
		}
	}
	return s
}

// Holding selects the project of a site, and what lies in its folders and in no other repository.
func (a *Atlas) Holding(site Site) *Selection {
	s := a.With(site).newSelection()
	p := s.Atlas.Of(site)
	s.addProject(p)
	for _, own := range p.Sites {
		if !isShared(Key(own.Folder)) {
			s.addBelow(own, true)
		}
	}
	return s
}

// Around is At for a folder on this machine. If that is in a checkout, the
// checkout is also asked for the commits of the places whose repository is not yet known.
func (a *Atlas) Around(ctx context.Context, disk *Disk, folder string, seenCommits []SeenCommit, isCurrent func(SeenCommit) bool) *Selection {
	place := disk.Look(folder)
	if place.Flags.Has(record.InRepository) {
		found := Matches{}
		a = a.With(SiteOf(a.Machines.Here, place))
		a.MatchCheckouts(ctx, disk, []string{folder}, seenCommits, isCurrent, found)
		a = a.Joining(found)
	}
	return a.At(place)
}

// At selects by a place that Disk.Look gave. For a folder in a repository it selects that
// project. For any other folder it selects all that lies under it.
func (a *Atlas) At(place record.Place) *Selection {
	anchor := SiteOf(a.Machines.Here, place)
	if place.Flags.Has(record.InRepository) && vfs.Exists(onThisSystem(place.Folder)) {
		s := a.With(anchor).newSelection()
		s.folders = []string{Key(anchor.Folder)}
		s.addProject(s.Atlas.Of(anchor))
		if !isShared(Key(anchor.Folder)) {
			s.addBelow(anchor, true) // such as a folder that was worked in before `git init`
		}
		return s
	}
	if place.Flags.Has(record.InRepository) { // a folder that is gone from a checkout, or a typo
		anchor = Site{Machine: anchor.Machine, Folder: place.Folder}
	}
	anchors := a.anchorsAt(anchor)
	s := a.With(anchors...).newSelection()
	s.folders = []string{Key(anchor.Folder)}
	for _, anchor := range anchors {
		own := s.Atlas.Of(anchor)
		isRepository := slices.ContainsFunc(own.Sites, Site.isRepository)
		if len(own.Sites) > 1 {
			s.addProject(own)
		}
		for _, site := range a.Sites {
			if a.isAt(site, anchor, isSame) {
				isRepository = isRepository || site.isRepository()
				s.addProject(s.Atlas.Of(site))
			}
		}
		s.addBelow(anchor, isRepository && !anchor.Flags.Has(record.PlainFolder) && !isShared(Key(anchor.Folder)))
	}
	return s
}

// anchorsAt decides on which machines a path is meant, and returns a site for it on each. If a
// session ran there on this machine, that is this machine alone. Otherwise it is each machine
// where one did. A path that exists nowhere, such as a typo, gives none.
func (a *Atlas) anchorsAt(anchor Site) (anchors []Site) {
	for _, site := range a.Sites {
		elsewhere := Site{Machine: site.Machine, Folder: anchor.Folder}
		if !a.isAt(site, elsewhere, Within) {
			continue
		}
		if a.Machines.IsHere(site.Machine) {
			return []Site{anchor}
		}
		if !slices.Contains(anchors, elsewhere) {
			anchors = append(anchors, elsewhere)
		}
	}
	if len(anchors) == 0 && (anchor.Flags != 0 || a.isLinked(anchor.Folder)) {
		return []Site{anchor}
	}
	return anchors
}

func (a *Atlas) isLinked(folder string) bool {
	return slices.ContainsFunc(a.Links, func(l record.Link) bool { return Within(Key(folder), Key(l.Folder)) })
}

// isAt reports whether a site is on an anchor's machine, and its folder or its main checkout matches the anchor's.
func (a *Atlas) isAt(site, anchor Site, matches func(folder, key string) bool) bool {
	key := Key(anchor.Folder)
	if key == "" {
		return false
	}
	if !matches(Key(site.Folder), key) && !matches(Key(site.main()), key) {
		return false
	}
	return site.Machine == anchor.Machine || a.Machines.Line(site.Machine) == a.Machines.Line(anchor.Machine)
}

func isSame(folder, key string) bool { return folder == key }

// addBelow selects the sites under a folder. Under a repository, it leaves out the other repositories.
func (s *Selection) addBelow(anchor Site, inRepository bool) {
	for _, site := range s.Atlas.Sites {
		if !s.Atlas.isAt(site, anchor, Within) {
			continue
		}
		if p := s.Atlas.Of(site); !inRepository || !slices.ContainsFunc(p.Sites, Site.isKnown) && len(s.Atlas.LinksTo(p)) == 0 {
			s.addSite(site)
		}
	}
}

// NearMisses returns the sites that are not selected although a user might
// think so: those in or under the same folders, and those of the same project or name.
func (s *Selection) NearMisses() map[Site]bool {
	sites := map[Site]bool{}
	folders, names := map[string]bool{}, map[string]bool{}
	for _, key := range s.folders {
		folders[key] = true
	}
	for site := range s.sites {
		folders[Key(site.Folder)] = !isShared(Key(site.Folder))
		names[strings.ToLower(s.Atlas.Of(site).Name)] = true
	}
	for _, p := range s.Atlas.Projects {
		for _, site := range p.Sites {
			above := Key(site.Folder)
			for above != "" && !folders[above] {
				above = parent(above)
			}
			if !s.sites[site] && (above != "" || names[strings.ToLower(p.Name)]) {
				sites[site] = true
			}
		}
	}
	return sites
}
