package schema

import (
	"cmp"
	"strings"

	"ctx/engine/internal/project"
	"ctx/engine/record"
	"ctx/segment"
)

const (
	TagSite        = "w" // a session: a site where it has events
	TagKnownSite   = "v" // a session: a site that it only tells of
	TagManySites   = "x" // a session that has events at several sites; it has no value
	TagUnplaced    = "y" // a session whose places are still to be recorded; likewise
	TagOpenCommit  = "g" // a session: a sighting at a site whose repository is not certain
	TagKnownCommit = "h" // a session: any other sighting
	TagFolder      = "F" // an event: its project.FolderOf
	TagMachine     = "o" // a cursor: the machine that has its source
	TagLink        = "l" // a link; it has no value
)

func describePlaces(d *segment.Doc, s *record.Session) {
	if s.Places == "" {
		d.Tags = append(d.Tags, TagUnplaced)
	}
	visited := map[project.Site]bool{}
	for _, place := range project.PlacesOf(s) {
		site := project.SiteOf(s.Machine, place)
		if s.Events == 0 || place.Flags.Has(record.Unvisited) {
			d.Tags = append(d.Tags, TagKnownSite+site.String())
		} else if !visited[site] {
			visited[site] = true
			d.Tags = append(d.Tags, TagSite+site.String())
		}
		for _, sighting := range project.SightingsOf(s.Machine, place) {
			d.Tags = append(d.Tags, SightingTag(sighting))
		}
	}
	if len(visited) > 1 {
		d.Tags = append(d.Tags, TagManySites)
	}
}

func SightingTag(s project.Sighting) string {
	if s.IsOpen() {
		return TagOpenCommit + s.String()
	}
	return TagKnownCommit + s.String()
}

// folderTagger makes the tag of an event's folder. Most events have the folder of the one before.
type folderTagger struct{ recorded, tag string }

func (f *folderTagger) tagOf(e *record.Event) string {
	if recorded := cmp.Or(e.WorkedIn, e.Cwd); f.tag == "" || recorded != f.recorded {
		f.recorded, f.tag = strings.Clone(recorded), TagFolder+project.FolderOf(e)
	}
	return f.tag
}
