package project

import (
	"slices"

	"ctx/engine/record"
)

// LinkID returns the id of a link's record, which is the same for each spelling of its folder.
func LinkID(l record.Link) record.ID { return record.NewID("", "link", Key(l.Folder), l.Remote) }

// LinkTo returns the link with p as its end.
func (p *Project) LinkTo(l record.Link) record.Link {
	if len(p.Remotes) > 0 {
		l.ToRemote = p.Remotes[0]
	} else {
		l.ToFolder, l.ToMachine = p.home.Folder, p.home.Machine
	}
	return l
}

// Covers reports whether a link would move any site.
func (a *Atlas) Covers(l record.Link) bool { return len(newGrouping(a.Evidence).coveredBy(l)) > 0 }

// LinksTo returns the links that lead to a project.
func (a *Atlas) LinksTo(p *Project) (links []record.Link) {
	for _, l := range a.Links {
		end := Site{Machine: l.ToMachine, Folder: l.ToFolder}
		if slices.Contains(p.Remotes, l.ToRemote) ||
			a.isAt(p.home, end, isSame) ||
			slices.ContainsFunc(p.Sites, func(s Site) bool { return a.isAt(s, end, isSame) }) {
			links = append(links, l)
		}
	}
	return links
}
