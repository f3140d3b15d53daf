package project

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"ctx/attribution"
	"ctx/engine/record"
)

// This file finds the repository of a place that has neither a checkout nor a
// remote, such as a container's folder, by the commits that were seen there.

// SeenCommit is a commit that some session made or saw at a site.
type SeenCommit struct {
	Commit attribution.CommitRef
	Site   Site
}

// SeenCommitsOf returns the seen commits in one of a session's places.
func SeenCommitsOf(machine record.ID, p record.Place) (seenCommits []SeenCommit) {
	for word := range strings.FieldsSeq(p.Commits) {
		seenCommits = append(seenCommits, SeenCommit{attribution.ParseCommitRef(word), SiteOf(machine, p)})
	}
	return seenCommits
}

// IsOpen reports a seen commit at a site whose repository is not certain.
func (s SeenCommit) IsOpen() bool { return !s.Site.isKnown() }

// String returns the form that ParseSeenCommit reads.
func (s SeenCommit) String() string { return s.Commit.String() + " " + s.Site.String() }

// ParseSeenCommit reads what String wrote.
func ParseSeenCommit(text string) SeenCommit {
	commit, site, _ := strings.Cut(text, " ")
	return SeenCommit{attribution.ParseCommitRef(commit), ParseSite(site)}
}

// Matches gives, for a seen commit, the sites of other projects that also have that commit. A key
// with no Commit stands for a whole site, which one of those repositories lists as its worktree.
type Matches map[SeenCommit][]Site

// mayMatch reports whether a commit in common would prove that site belongs to the repository at
// known. Repositories that began from one template share commits too. So a site with a remote of
// its own matches only if its name or its folder is also the same.
func (a *Atlas) mayMatch(site, known Site) bool {
	switch {
	case site.Mark != 0 || a.Of(site) == a.Of(known):
		return false
	case site.Remote == "":
		return true
	default:
		return known.Remote != "" && (path.Base(site.Remote) == path.Base(known.Remote) || a.isAt(site, known, isSame))
	}
}

// MatchTranscripts finds the commits that were also seen where the repository is certain.
func (a *Atlas) MatchTranscripts(seenCommits []SeenCommit, found Matches) {
	known := map[string][]SeenCommit{}
	for _, s := range seenCommits {
		if !s.IsOpen() {
			known[s.Commit.Prefix()] = append(known[s.Commit.Prefix()], s)
		}
	}
	for _, s := range seenCommits {
		for _, other := range known[s.Commit.Prefix()] {
			if s.Commit.Is(other.Commit) && a.mayMatch(s.Site, other.Site) {
				found[s] = append(found[s], other.Site)
			}
		}
	}
}

// MatchCheckouts finds the commits and worktrees that the checkouts around some
// folders on this machine have. isCurrent tells the seen commits that still count.
func (a *Atlas) MatchCheckouts(ctx context.Context, disk *Disk, folders []string, seenCommits []SeenCommit, isCurrent func(SeenCommit) bool, found Matches) {
	done := map[string]bool{"": true}
	for _, folder := range folders {
		c := disk.look(folder)
		if done[c.gitDir] {
			continue
		}
		done[c.gitDir] = true
		known := SiteOf(a.Machines.Here, c.Place)
		for _, s := range a.With(known).heldBy(ctx, c, known, seenCommits, isCurrent) {
			found[s] = append(found[s], known)
		}
	}
}

// heldBy returns the seen commits that the checkout c has, and the sites that it lists as its
// worktrees. known is c's own site.
func (a *Atlas) heldBy(ctx context.Context, c checkout, known Site, seenCommits []SeenCommit, isCurrent func(SeenCommit) bool) (held []SeenCommit) {
	for _, worktree := range c.worktrees() {
		for _, site := range a.Sites {
			if !site.isKnown() && a.isAt(site, Site{Machine: known.Machine, Folder: worktree}, Within) && a.mayMatch(site, known) {
				held = append(held, SeenCommit{Site: site})
			}
		}
	}
	if len(seenCommits) == 0 {
		return held
	}
	objects := attribution.OpenObjectNames(c.gitDir)
	defer objects.Close()
	var likely []SeenCommit
	var commits []attribution.CommitRef
	for _, s := range seenCommits {
		if a.mayMatch(s.Site, known) && objects.MayHave(s.Commit.Prefix()) && isCurrent(s) {
			likely = append(likely, s)
			commits = append(commits, s.Commit)
		}
	}
	if len(likely) == 0 {
		return held
	}
	for i, isHeld := range attribution.Holds(ctx, onThisSystem(cmp.Or(c.Checkout, c.Folder)), commits) {
		if isHeld {
			held = append(held, likely[i])
		}
	}
	return held
}

// Checkouts returns the folders where this machine has had a checkout.
func (a *Atlas) Checkouts() (folders []string) {
	for _, site := range a.Sites {
		if site.Mark != 0 && a.Machines.IsHere(site.Machine) {
			folders = append(folders, site.Folder)
		}
	}
	return folders
}

// Joining returns the atlas in which the matched sites without a remote belong to the repositories that they matched.
func (a *Atlas) Joining(found Matches) *Atlas {
	more := a.Evidence
	for s, sites := range found {
		if s.IsOpen() {
			more.Same = append(slices.Clip(more.Same), [2]Site{s.Site, sites[0]})
		}
	}
	if len(more.Same) == len(a.Same) {
		return a
	}
	return NewAtlas(more)
}

// WithRepository returns one of a session's places with the repository that most of its
// commits are in. If two projects have as many, the place stays as it is.
func (a *Atlas) WithRepository(machine record.ID, p record.Place, found Matches) record.Place {
	seenCommits := append(SeenCommitsOf(machine, p), SeenCommit{Site: SiteOf(machine, p)})
	var candidates []Site
	for _, s := range seenCommits {
		candidates = append(candidates, found[s]...)
	}
	if len(candidates) == 0 {
		return p
	}
	a = a.With(candidates...)
	votes := map[*Project]int{} // how many of the commits each has
	for _, s := range seenCommits {
		holders := map[*Project]bool{}
		for _, site := range found[s] {
			holders[a.Of(site)] = true
		}
		for holder := range holders {
			votes[holder]++
		}
	}
	best := slices.MinFunc(candidates, func(x, y Site) int {
		if order := cmp.Compare(votes[a.Of(y)], votes[a.Of(x)]); order != 0 {
			return order
		}
		return compareSites(x, y)
	})
	for other, count := range votes {
		if other != a.Of(best) && count == votes[a.Of(best)] {
			return p
		}
	}
	switch {
	case p.Remote != "":
		addAlso(&p, best.Remote)
	case best.Remote != "":
		p.Remote = best.Remote
	default:
		p.Mark = best.Mark
		p.Main = cmp.Or(best.Main, best.Folder)
	}
	return p
}
