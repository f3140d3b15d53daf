package schema

import (
	"cmp"
	"strings"

	"ctx/engine/internal/project"
	"ctx/engine/record"
	"ctx/segment"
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
		for _, seenCommit := range project.SeenCommitsOf(s.Machine, place) {
			d.Tags = append(d.Tags, SeenCommitTag(seenCommit))
		}
	}
	if len(visited) > 1 {
		d.Tags = append(d.Tags, TagManySites)
	}
}

// SeenCommitTag returns the tag of the sessions whose transcripts show a commit at a site.
func SeenCommitTag(s project.SeenCommit) string {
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
