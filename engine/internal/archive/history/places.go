package history

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/project"
	"ctx/engine/record"
)

// Places looks up where sessions ran, and which of those folders are one project.
type Places struct {
	h        *Reader
	machines project.Machines
	atlas    func() *project.Atlas
}

// Atlas returns the projects of the generation's sessions and notes. It is made on first use.
func (p *Places) Atlas() *project.Atlas { return p.atlas() }

// ProjectAt selects the project around a folder on this machine.
func (p *Places) ProjectAt(ctx context.Context, disk *project.Disk, folder string) *project.Selection {
	return p.Atlas().Around(ctx, disk, folder, p.seenCommits(schema.TagOpenCommit), p.HasSeenCommit)
}

// Evidence returns what the generation knows of projects. It includes the sites
// of superseded revisions, which were true of their time.
func (p *Places) Evidence() project.Evidence {
	evidence := project.Evidence{Machines: p.machines, Links: p.Links(), LastUsed: p.lastUsed}
	for _, tag := range [...]string{schema.TagSite, schema.TagKnownSite} {
		for text := range p.h.values(tag) {
			evidence.Sites = append(evidence.Sites, project.ParseSite(text))
		}
	}
	return evidence
}

func (p *Places) lastUsed(site project.Site) (latest int64) {
	for doc := range roaring.Values(p.AtSites(site)) {
		latest = max(latest, p.h.Time(doc))
	}
	return latest
}

// Links returns the user's links that are in force.
func (p *Places) Links() (links []record.Link) {
	for doc := range roaring.Values(p.h.WithTags(schema.TagLink)) {
		if link, ok := p.h.Record(doc).Body.(*record.Link); ok && !link.Removed {
			links = append(links, *link)
		}
	}
	return links
}

func (p *Places) seenCommits(tag string) (all []project.SeenCommit) {
	for text := range p.h.values(tag) {
		all = append(all, project.ParseSeenCommit(text))
	}
	return all
}

// HasSeenCommit reports whether a current session has that seen commit.
func (p *Places) HasSeenCommit(s project.SeenCommit) bool {
	return !p.h.WithTags(schema.SeenCommitTag(s)).IsEmpty()
}

// AtSites returns the sessions and notes that have events at those sites.
func (p *Places) AtSites(sites ...project.Site) *roaring.Bitmap {
	tags := make([]string, len(sites))
	for i, site := range sites {
		tags[i] = schema.TagSite + site.String()
	}
	return p.h.WithTags(tags...)
}

// Elsewhere returns the cursors of the sources on other machines.
func (p *Places) Elsewhere() *roaring.Bitmap {
	var tags []string
	for id := range p.machines.Known {
		if !p.machines.IsHere(id) {
			tags = append(tags, schema.TagMachine+string(id[:]))
		}
	}
	return p.h.WithTags(tags...)
}

// Workspace is the part of a generation that is at some sites.
type Workspace struct {
	Sessions *roaring.Bitmap // those that have events there
	// Outside holds their events that are elsewhere. It also holds each of them
	// that began elsewhere, whose title is about that other place.
	Outside *roaring.Bitmap
}

// RanAt returns exactly what ran at some sites.
func (p *Places) RanAt(sites []project.Site) Workspace { return p.workspace(sites, false) }

// WorkedOn is like RanAt, but more generous, for searches and listings. A session may start in a
// folder above its projects, and what is said there belongs with the work that it led to. So a
// turn of such a session counts whole if any of its events ran at the sites.
func (p *Places) WorkedOn(sites []project.Site) Workspace { return p.workspace(sites, true) }

func (p *Places) workspace(sites []project.Site, wholeTurns bool) Workspace {
	w := Workspace{Sessions: p.AtSites(sites...), Outside: roaring.New()}
	byFolder := map[string]*roaring.Bitmap{}
	eventsAt := func(folder string) *roaring.Bitmap {
		if byFolder[folder] == nil {
			byFolder[folder] = p.h.Index.Tagged(schema.TagFolder + folder)
		}
		return byFolder[folder]
	}
	for doc := range roaring.Values(roaring.And(w.Sessions, p.h.Index.Tagged(schema.TagManySites))) {
		s, _ := p.h.Record(doc).Body.(*record.Session)
		inside, outside := foldersAt(s, sites)
		if len(outside) == 0 {
			continue
		}
		start := project.Key(s.Cwd)
		isAbove := wholeTurns && slices.ContainsFunc(inside, func(folder string) bool { return project.Within(folder, start) })
		events, kept := p.h.EventsOf(p.h.Key(doc)), roaring.New()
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
			kept.Or(roaring.And(atStart, p.turnsWith(p.h.Key(doc), kept)))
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
func (p *Places) turnsWith(session uint64, some *roaring.Bitmap) *roaring.Bitmap {
	turns, timeline := roaring.New(), p.h.Timeline(session)
	for from := 0; from < len(timeline); {
		to := from + 1
		for to < len(timeline) && !p.h.Class(timeline[to]).IsRequest() {
			to++
		}
		if slices.ContainsFunc(timeline[from:to], some.Contains) {
			turns.AddMany(timeline[from:to])
		}
		from = to
	}
	return turns
}

// SeenCommits returns every commit and worktree that sessions' transcripts show.
func (p *Places) SeenCommits() []project.SeenCommit {
	return slices.Concat(p.seenCommits(schema.TagOpenCommit), p.seenCommits(schema.TagKnownCommit))
}

// WithSeenCommit returns the sessions that a seen commit says something about.
func (p *Places) WithSeenCommit(s project.SeenCommit) *roaring.Bitmap {
	if s.Commit.ID == "" {
		return p.h.WithTags(schema.TagSite+s.Site.String(), schema.TagKnownSite+s.Site.String())
	}
	return p.h.WithTags(schema.SeenCommitTag(s))
}

// Unplaced returns the sessions whose places are still to be recorded.
func (p *Places) Unplaced() *roaring.Bitmap { return p.h.WithTags(schema.TagUnplaced) }
