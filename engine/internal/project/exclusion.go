package project

import (
	"context"
	"slices"
	"strings"

	"ctx/engine/record"
)

// ExcludedCheckout is a repository that was once on disk at an excluded path.
// It stays excluded when that checkout is moved or removed.
type ExcludedCheckout struct {
	Entry  string `json:"entry"`
	Folder string `json:"folder"`
	Remote string `json:"remote,omitempty"`
	Mark   uint64 `json:"mark,omitzero"`
}

// CheckoutAt returns the checkout whose top an excluded path names, if there is one.
func (d *Disk) CheckoutAt(entry string) (ExcludedCheckout, bool) {
	place := d.Look(entry)
	if !IsAbs(entry) || place.Checkout == "" || Key(place.Checkout) != Key(entry) {
		return ExcludedCheckout{}, false
	}
	return ExcludedCheckout{Entry: entry, Folder: place.Checkout, Remote: place.Remote, Mark: place.Mark}, true
}

// Exclusion tells which places the user keeps out. It is for one goroutine.
type Exclusion struct {
	entries  []string // absolute paths with forward slashes, and names
	atlas    *Atlas
	verdicts map[Site]bool
}

// NewExclusion judges by the evidence of all sessions, so that the whole of an
// excluded project stays out. seenCommits are those of the sessions about to be imported.
func NewExclusion(ctx context.Context, entries []string, checkouts []ExcludedCheckout, evidence Evidence, disk *Disk, seenCommits []SeenCommit) *Exclusion {
	evidence.Sites = slices.Clip(evidence.Sites)
	for _, c := range checkouts {
		evidence.Sites = append(evidence.Sites, Site{
			Machine: evidence.Machines.Here,
			Folder:  c.Folder,
			Remote:  c.Remote,
			Mark:    c.Mark,
			Flags:   record.InRepository,
		})
	}
	x := &Exclusion{entries: entries, atlas: NewAtlas(evidence), verdicts: map[Site]bool{}}
	var folders []string
	for _, site := range x.atlas.Sites {
		if site.Mark != 0 && x.coversProject(x.atlas.Of(site)) {
			folders = append(folders, site.Folder)
		}
	}
	found := Matches{}
	x.atlas.MatchCheckouts(ctx, disk, folders, seenCommits, func(SeenCommit) bool { return true }, found)
	x.atlas = x.atlas.Joining(found)
	return x
}

// Covers reports whether a place on a machine is excluded.
func (x *Exclusion) Covers(machine record.ID, p record.Place) bool {
	if x.namesFolder(p.Folder) {
		return true
	}
	site := SiteOf(machine, p)
	covered, known := x.verdicts[site]
	if !known {
		covered = x.coversProject(x.atlas.With(site).Of(site))
		x.verdicts[site] = covered
	}
	return covered
}

// namesFolder reports a folder that lies under an excluded path, or under a folder with an excluded name.
func (x *Exclusion) namesFolder(folder string) bool {
	return slices.ContainsFunc(x.entries, func(entry string) bool {
		if IsAbs(entry) {
			return Within(Key(folder), Key(entry))
		}
		return strings.Contains(strings.ToLower(folder)+"/", "/"+strings.ToLower(entry)+"/")
	})
}

// coversProject reports a project with an excluded name, or one whose checkout is in an excluded
// folder. Excluding a subfolder of a checkout does not exclude the project.
func (x *Exclusion) coversProject(p *Project) bool {
	for _, entry := range x.entries {
		if !IsAbs(entry) && p.isNamed(entry) {
			return true
		}
	}
	for _, site := range p.Sites {
		isInner := func(outer Site) bool {
			return !x.namesFolder(outer.Folder) && Within(Key(site.Folder), Key(outer.Folder))
		}
		if (x.namesFolder(site.Folder) || x.namesFolder(site.main())) && !slices.ContainsFunc(p.Sites, isInner) {
			return true
		}
	}
	return false
}
