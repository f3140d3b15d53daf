package archive

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/project"
	"ctx/engine/record"
	"ctx/segment"
)

// How sessions' places become tags, and the look-ups that this allows. As with
// document.go, a change here needs a new indexVersion.

const (
	tagSite        = "w" // a session: a site where it has events
	tagKnownSite   = "v" // a session: a site that it only tells of
	tagManySites   = "x" // a session that has events at several sites; it has no value
	tagUnplaced    = "y" // a session whose places are still to be recorded; likewise
	tagOpenCommit  = "g" // a session: a sighting at a site whose repository is not certain
	tagKnownCommit = "h" // a session: any other sighting
	tagFolder      = "F" // an event: its project.FolderOf
	tagMachine     = "o" // a cursor: the machine that has its source
	tagLink        = "l" // a link; it has no value
)

func describePlaces(d *segment.Doc, s *record.Session) {
	if s.Places == "" {
		d.Tags = append(d.Tags, tagUnplaced)
	}
	visited := map[project.Site]bool{}
	for _, place := range project.PlacesOf(s) {
		site := project.SiteOf(s.Machine, place)
		if s.Events == 0 || place.Flags.Has(record.Unvisited) {
			d.Tags = append(d.Tags, tagKnownSite+site.String())
		} else if !visited[site] {
			visited[site] = true
			d.Tags = append(d.Tags, tagSite+site.String())
		}
		for _, sighting := range project.SightingsOf(s.Machine, place) {
			d.Tags = append(d.Tags, sightingTag(sighting))
		}
	}
	if len(visited) > 1 {
		d.Tags = append(d.Tags, tagManySites)
	}
}

func sightingTag(s project.Sighting) string {
	if s.IsOpen() {
		return tagOpenCommit + s.String()
	}
	return tagKnownCommit + s.String()
}

// folderTagger makes the tag of an event's folder. Most events have the folder of the one before.
type folderTagger struct{ recorded, tag string }

func (f *folderTagger) tagOf(e *record.Event) string {
	if recorded := cmp.Or(e.WorkedIn, e.Cwd); f.tag == "" || recorded != f.recorded {
		f.recorded, f.tag = strings.Clone(recorded), tagFolder+project.FolderOf(e)
	}
	return f.tag
}

// Atlas returns the projects of the generation's sessions and notes. It is made on first use.
func (g *Generation) Atlas() *project.Atlas { return g.atlas() }

func (g *Generation) makeAtlas() *project.Atlas { return project.NewAtlas(g.Evidence()) }

// ProjectAt selects the project around a folder on this machine.
func (g *Generation) ProjectAt(ctx context.Context, disk *project.Disk, folder string) *project.Selection {
	return g.Atlas().Around(ctx, disk, folder, g.sightings(tagOpenCommit), g.hasSighting)
}

// Evidence returns what the generation knows of projects. It includes the sites
// of superseded revisions, which were true of their time.
func (g *Generation) Evidence() project.Evidence {
	evidence := project.Evidence{Machines: g.Machines(), Links: g.Links(), LastUsed: g.lastUsed}
	for _, tag := range [...]string{tagSite, tagKnownSite} {
		for text := range g.values(tag) {
			evidence.Sites = append(evidence.Sites, project.ParseSite(text))
		}
	}
	return evidence
}

func (g *Generation) lastUsed(site project.Site) (latest int64) {
	for doc := range roaring.Values(g.AtSites(site)) {
		latest = max(latest, g.Time(doc))
	}
	return latest
}

// Links returns the user's links that are in force.
func (g *Generation) Links() (links []record.Link) {
	for doc := range roaring.Values(g.current(tagLink)) {
		if link, ok := g.Record(doc).Body.(*record.Link); ok && !link.Removed {
			links = append(links, *link)
		}
	}
	return links
}

func (g *Generation) sightings(tag string) (all []project.Sighting) {
	for text := range g.values(tag) {
		all = append(all, project.ParseSighting(text))
	}
	return all
}

// hasSighting reports whether a current session has that sighting.
func (g *Generation) hasSighting(s project.Sighting) bool {
	return !g.current(sightingTag(s)).IsEmpty()
}

// AtSites returns the sessions and notes that have events at those sites.
func (g *Generation) AtSites(sites ...project.Site) *roaring.Bitmap {
	tags := make([]string, len(sites))
	for i, site := range sites {
		tags[i] = tagSite + site.String()
	}
	return g.current(tags...)
}

// Elsewhere returns the cursors of the sources on other machines.
func (g *Generation) Elsewhere() *roaring.Bitmap {
	var tags []string
	for id := range g.Machines().Known {
		if !g.Machines().IsHere(id) {
			tags = append(tags, tagMachine+string(id[:]))
		}
	}
	return g.current(tags...)
}

// Workspace is the part of a generation that is at some sites.
type Workspace struct {
	Sessions *roaring.Bitmap // those that have events there
	// Outside holds their events that are elsewhere. It also holds each of them
	// that began elsewhere, whose title is about that other place.
	Outside *roaring.Bitmap
}

// RanAt returns exactly what ran at some sites.
func (g *Generation) RanAt(sites []project.Site) Workspace { return g.workspace(sites, false) }

// WorkedOn is RanAt for reading. A session may be started in a folder above its
// projects, and what is said there belongs with the work that it led to. So
// each of its turns that reached into the sites counts whole.
func (g *Generation) WorkedOn(sites []project.Site) Workspace { return g.workspace(sites, true) }

func (g *Generation) workspace(sites []project.Site, wholeTurns bool) Workspace {
	w := Workspace{Sessions: g.AtSites(sites...), Outside: roaring.New()}
	byFolder := map[string]*roaring.Bitmap{}
	eventsAt := func(folder string) *roaring.Bitmap {
		if byFolder[folder] == nil {
			byFolder[folder] = g.Index.Tagged(tagFolder + folder)
		}
		return byFolder[folder]
	}
	for doc := range roaring.Values(roaring.And(w.Sessions, g.Index.Tagged(tagManySites))) {
		s, _ := g.Record(doc).Body.(*record.Session)
		inside, outside := foldersAt(s, sites)
		if len(outside) == 0 {
			continue
		}
		start := project.Key(s.Cwd)
		isAbove := wholeTurns && slices.ContainsFunc(inside, func(folder string) bool { return project.Within(folder, start) })
		events, kept := g.EventsOf(g.Key(doc)), roaring.New()
		for _, folder := range inside {
			kept.Or(roaring.And(events, eventsAt(folder)))
		}
		atStart := roaring.And(events, roaring.Or(eventsAt(start), eventsAt("")))
		switch {
		case slices.Contains(inside, start):
			kept.Or(atStart)
		case isAbove && kept.IsEmpty(): // its events were stored before it was known where each call worked
			kept = atStart
		case isAbove:
			kept.Or(roaring.And(atStart, g.turnsWith(g.Key(doc), kept)))
		default:
			w.Outside.Add(doc)
		}
		w.Outside.Or(roaring.AndNot(events, kept))
	}
	return w
}

// foldersAt sorts the Keys of a session's folders by whether they are at one of the sites.
func foldersAt(s *record.Session, sites []project.Site) (inside, outside []string) {
	for _, place := range project.PlacesOf(s) {
		switch {
		case place.Flags.Has(record.Unvisited):
		case slices.Contains(sites, project.SiteOf(s.Machine, place)):
			inside = append(inside, project.Key(place.Folder))
		default:
			outside = append(outside, project.Key(place.Folder))
		}
	}
	return inside, outside
}

// turnsWith returns the events of those turns of a session that hold any of some events.
func (g *Generation) turnsWith(session uint64, some *roaring.Bitmap) *roaring.Bitmap {
	turns, timeline := roaring.New(), g.Timeline(session)
	for from := 0; from < len(timeline); {
		to := from + 1
		for to < len(timeline) && !g.Class(timeline[to]).IsRequest() {
			to++
		}
		if slices.ContainsFunc(timeline[from:to], some.Contains) {
			turns.AddMany(timeline[from:to])
		}
		from = to
	}
	return turns
}

// CountEvents returns how many events a workspace holds.
func (g *Generation) CountEvents(w Workspace) (count uint64) {
	for doc := range roaring.Values(w.Sessions) {
		count += g.EventCount(doc)
	}
	return count - roaring.AndNot(w.Outside, w.Sessions).GetCardinality()
}
