package attribution

import (
	"path"
	"slices"
	"strings"
)

// Which repository a recorded folder held is decided from what sessions saw
// there. A folder held this repository if
//
//   - it is one of its checkouts now, or the one that it was cloned from, or
//   - a commit that was made or listed there is in it, or
//   - it had one of its remotes, or the remote of a folder that held it, or
//   - it was made as a worktree of a folder that held it.
//
// Equal paths or equal text never say so. A session that recorded another
// remote and shares no commit was in another repository, wherever it ran.

const (
	mostSightings = 200 // commits that are looked up in Git for one folder
	unmistakable  = 12  // digits of an id that match by no chance
)

// holds reports whether a recorded folder was in this repository.
func (q *Query) holds(folder string) bool {
	if q.repo == nil || folder == "" {
		return false
	}
	held, asked := q.held[folder]
	if !asked {
		q.held[folder] = false // ends a circle of folders that vouch for each other
		held = q.isCheckout(folder) || q.showsRepository(folder)
		q.held[folder] = held
	}
	return held
}

func (q *Query) isCheckout(folder string) bool {
	if slices.Contains(q.tops, folder) {
		return true
	}
	if !q.listed {
		q.tops, q.listed = append(q.tops, q.repo.checkouts()...), true
	}
	return slices.Contains(q.tops, folder)
}

func (q *Query) showsRepository(folder string) bool {
	if main, name, ok := strings.Cut(folder, "/.claude/worktrees/"); ok && !strings.Contains(name, "/") && q.holds(main) {
		return true
	}
	facts := q.factsIn(folder)
	if q.anyConfirms(facts) {
		return true
	}
	return slices.ContainsFunc(facts, func(f *fact) bool {
		return f.kind == branchedTo && q.within(f.name) || f.kind == sawRemote && q.isOurRemote(f.name)
	})
}

func (q *Query) factsIn(folder string) []*fact {
	return slices.DeleteFunc(q.find(folderKey(folder)), func(f *fact) bool { return f.folder != folder })
}

// anyConfirms reports whether one of facts names a remote or a commit of this repository.
func (q *Query) anyConfirms(facts []*fact) bool {
	if slices.ContainsFunc(facts, func(f *fact) bool { return f.kind == sawRemote && slices.Contains(q.repo.remotes, f.name) }) {
		return true
	}
	seen := map[string]bool{"": true}
	var sightings []*fact
	for _, f := range slices.Backward(facts) {
		if (f.kind == sawCommit || f.kind == committed) && !seen[f.name] && (f.subject != 0 || len(f.name) >= unmistakable) {
			seen[f.name], sightings = true, append(sightings, f)
		}
	}
	// The newest few usually settle it. Of a long list, the rest are sampled.
	stride := len(sightings)/mostSightings + 1
	for some := range slices.Chunk(sightings, 8*stride) {
		some = some[:min(8, len(some))]
		names := make([]string, len(some))
		for i, f := range some {
			names[i] = f.name
		}
		q.repo.loadCommits(names...)
		if slices.ContainsFunc(some, q.confirms) {
			return true
		}
	}
	return false
}

// confirms reports whether the commit that a fact names is here. A short id
// alone could be chance, so its subject must agree.
func (q *Query) confirms(f *fact) bool {
	return q.repo.holds(Sighting{f.name, uint64(f.subject)})
}

// isOurRemote also knows a remote that this clone lacks, from a session that had it and one of our commits.
func (q *Query) isOurRemote(remote string) bool {
	if q.repo == nil {
		return false
	}
	ours, asked := q.remotes[remote]
	if !asked {
		sightings := q.find(remoteKey(remote))
		ours = slices.Contains(q.repo.remotes, remote) || slices.ContainsFunc(sightings[max(0, len(sightings)-mostSightings):], func(f *fact) bool {
			return f.kind == sawRemote && f.name == remote && q.anyConfirms(q.ownFacts(f.Session, f.folder))
		})
		q.remotes[remote] = ours
	}
	return ours
}

func (q *Query) ownFacts(session uint64, folder string) []*fact {
	return slices.DeleteFunc(q.find(folderKey(folder)), func(f *fact) bool { return f.Session != session || f.folder != folder })
}

// strayed reports whether the session's own record puts a folder in another repository.
func (q *Query) strayed(session uint64, folder string) bool {
	own := q.ownFacts(session, folder)
	other := false
	for _, f := range own {
		if f.kind == sawRemote && q.isOurRemote(f.name) {
			return false
		}
		other = other || f.kind == sawRemote && (f.is(declared) || len(q.repo.remotes) > 0)
	}
	return other && !q.anyConfirms(own)
}

// within reports whether a folder was this repository's top or one of its folders.
func (q *Query) within(folder string) bool {
	for top := folder; path.Dir(top) != top; top = path.Dir(top) {
		if inside, _ := under(folder, top); q.holds(top) && (inside == "" || q.repo.has(inside)) {
			return true
		}
	}
	return false
}

// isOurs reports whether a fact's path is this repository's file of that name.
func (q *Query) isOurs(f *fact, name string) bool {
	top, ok := strings.CutSuffix(f.path, "/"+name)
	if !ok {
		return false
	}
	at := place{f.Session, top, f.folder, name}
	ours, asked := q.places[at]
	if !asked {
		ours = q.wasTop(at) && !q.strayed(f.Session, top)
		q.places[at] = ours
	}
	return ours
}

// A place is a reading of a recorded path as top/name, by a session at work in folder.
type place struct {
	session           uint64
	top, folder, name string
}

// wasTop decides between readings: /a/docs/README.md may be README.md or docs/README.md.
func (q *Query) wasTop(at place) bool {
	if q.holds(at.top) {
		if slices.Contains(q.tops, at.top) {
			return true
		}
		for outer := path.Dir(at.top); path.Dir(outer) != outer; outer = path.Dir(outer) {
			if inside, _ := under(at.top, outer); q.repo.has(inside+"/"+at.name) &&
				!strings.Contains(inside, "worktrees/") && q.holds(outer) {
				return false
			}
		}
		return true
	}
	// The session may have worked in a folder of the repository, and never at its top.
	for _, folder := range [...]string{at.folder, path.Dir(at.top + "/" + at.name)} {
		inside, ok := under(folder, at.top)
		if !ok || inside == "" || !q.repo.has(inside) || !q.holds(folder) {
			continue
		}
		if shorter, ok := under(at.name, inside); !ok || !q.repo.has(shorter) {
			return true
		}
	}
	return false
}
