package attribution

import (
	"path"
	"slices"
	"strings"

	"ctx/attribution/internal/facts"
	"ctx/attribution/internal/shell"
)

// This file decides whether a folder named in a transcript was a checkout of the
// repository in question. The folder may be gone, or on another machine. It was if
//
//   - it is one of the repository's checkouts now, or the one that it was cloned from, or
//   - a commit that a session made or listed there is in the repository, or
//   - it had one of the repository's remotes, or a remote of another such folder, or
//   - it was made as a worktree of such a folder.
//
// Similar paths or equal text are never enough. And a session that recorded
// another remote and shares no commit was in another repository, whatever its folder.

// mostCommits is about how many of a folder's commits are looked up in Git.
const mostCommits = 200

// unambiguousID is how many digits of an id do not match another by chance.
const unambiguousID = 12

// wasInRepository reports whether a recorded folder was in this repository.
func (q *Query) wasInRepository(folder string) bool {
	if q.repo == nil || folder == "" {
		return false
	}
	held, asked := q.folders[folder]
	if !asked {
		q.folders[folder] = false // stops the recursion if two folders are worktrees of each other
		held = q.isCheckout(folder) || q.factsShowRepository(folder)
		q.folders[folder] = held
	}
	return held
}

func (q *Query) isCheckout(folder string) bool {
	if slices.Contains(q.tops, folder) {
		return true
	}
	if !q.hasWorktrees {
		q.hasWorktrees = true
		for _, worktree := range q.repo.Worktrees() {
			q.tops = append(q.tops, shell.Resolve("", worktree))
		}
	}
	return slices.Contains(q.tops, folder)
}

// factsShowRepository reports whether the facts tie a folder to this repository.
func (q *Query) factsShowRepository(folder string) bool {
	if main, name, ok := strings.Cut(folder, "/.claude/worktrees/"); ok && !strings.Contains(name, "/") && q.wasInRepository(main) {
		return true
	}
	found := q.factsIn(folder)
	if q.anyConfirms(found) {
		return true
	}
	return slices.ContainsFunc(found, func(f *facts.Fact) bool {
		return f.Kind == facts.AddedWorktree && q.wasInside(f.Name) || f.Kind == facts.SawRemote && q.isOurRemote(f.Name)
	})
}

func (q *Query) factsIn(folder string) []*facts.Fact {
	return q.find(facts.FolderKey(folder), func(f *facts.Fact) bool { return f.Folder == folder })
}

// anyConfirms reports whether one of facts names a remote or a commit of this repository.
func (q *Query) anyConfirms(found []*facts.Fact) bool {
	if slices.ContainsFunc(found, func(f *facts.Fact) bool { return f.Kind == facts.SawRemote && slices.Contains(q.repo.remotes, f.Name) }) {
		return true
	}
	seen := map[string]bool{"": true}
	var refs []*facts.Fact
	for _, f := range slices.Backward(found) {
		if (f.Kind == facts.SawCommit || f.Kind == facts.Committed) && !seen[f.Name] && (f.Subject != 0 || len(f.Name) >= unambiguousID) {
			seen[f.Name], refs = true, append(refs, f)
		}
	}
	// The newest few usually decide it. Of a long list, the rest are sampled.
	stride := len(refs)/mostCommits + 1
	for some := range slices.Chunk(refs, 8*stride) {
		some = some[:min(8, len(some))]
		names := make([]string, len(some))
		for i, f := range some {
			names[i] = f.Name
		}
		q.repo.LoadCommits(names...)
		if slices.ContainsFunc(some, q.confirms) {
			return true
		}
	}
	return false
}

// confirms reports whether the commit that a fact names is here. A short id
// alone could be chance, so its subject must agree.
func (q *Query) confirms(f *facts.Fact) bool {
	return q.repo.hasCommit(CommitRef{f.Name, uint64(f.Subject)})
}

// isOurRemote reports whether a remote is this repository's. One that this clone lacks counts too,
// if a session saw it in a folder that also had one of our commits or remotes.
func (q *Query) isOurRemote(remote string) bool {
	if q.repo == nil {
		return false
	}
	ours, asked := q.remotes[remote]
	if !asked {
		refs := q.find(facts.RemoteKey(remote), anyFact)
		ours = slices.Contains(q.repo.remotes, remote) || slices.ContainsFunc(refs[max(0, len(refs)-mostCommits):], func(f *facts.Fact) bool {
			return f.Kind == facts.SawRemote && f.Name == remote && q.anyConfirms(q.sessionFactsIn(f.Session, f.Folder))
		})
		q.remotes[remote] = ours
	}
	return ours
}

func (q *Query) sessionFactsIn(session uint64, folder string) []*facts.Fact {
	return q.find(facts.FolderKey(folder), func(f *facts.Fact) bool { return f.Session == session && f.Folder == folder })
}

// wasElsewhere reports whether a session's own record shows that a folder was another repository at
// the time.
func (q *Query) wasElsewhere(session uint64, folder string) bool {
	own := q.sessionFactsIn(session, folder)
	other := false
	for _, f := range own {
		if f.Kind == facts.SawRemote && q.isOurRemote(f.Name) {
			return false
		}
		other = other || f.Kind == facts.SawRemote && (f.Is(facts.FromMetadata) || len(q.repo.remotes) > 0)
	}
	return other && !q.anyConfirms(own)
}

// wasInside reports whether a folder was this repository's top folder or one of its subfolders.
func (q *Query) wasInside(folder string) bool {
	for top := folder; path.Dir(top) != top; top = path.Dir(top) {
		if inside, _ := under(folder, top); q.wasInRepository(top) && (inside == "" || q.repo.Has(inside)) {
			return true
		}
	}
	return false
}

// isOurFile reports whether a fact's path is this repository's file of that name.
func (q *Query) isOurFile(f *facts.Fact, name string) bool {
	top, ok := strings.CutSuffix(f.Path, "/"+name)
	if !ok {
		return false
	}
	at := place{f.Session, top, f.Folder, name}
	ours, asked := q.places[at]
	if !asked {
		ours = q.wasTop(at) && !q.wasElsewhere(f.Session, top)
		q.places[at] = ours
	}
	return ours
}

// A place is one way to split a recorded path into a checkout's top folder and a file's name within
// it. folder is where the session was working.
type place struct {
	session           uint64
	top, folder, name string
}

// wasTop reports whether a split is the right one: /a/docs/README.md may be the README.md of a
// checkout at /a/docs, or the docs/README.md of one at /a.
func (q *Query) wasTop(at place) bool {
	if q.wasInRepository(at.top) {
		if slices.Contains(q.tops, at.top) {
			return true
		}
		for outer := path.Dir(at.top); path.Dir(outer) != outer; outer = path.Dir(outer) {
			if inside, _ := under(at.top, outer); q.repo.Has(inside+"/"+at.name) &&
				!strings.Contains(inside, "worktrees/") && q.wasInRepository(outer) {
				return false
			}
		}
		return true
	}
	// The session may have worked only in a subfolder, so that no fact names the top.
	for _, folder := range [...]string{at.folder, path.Dir(at.top + "/" + at.name)} {
		inside, ok := under(folder, at.top)
		if !ok || inside == "" || !q.repo.Has(inside) || !q.wasInRepository(folder) {
			continue
		}
		if shorter, ok := under(at.name, inside); !ok || !q.repo.Has(shorter) {
			return true
		}
	}
	return false
}

// under returns p relative to folder, if it is that folder or inside it.
func under(p, folder string) (string, bool) {
	rest, ok := strings.CutPrefix(p, folder)
	if !ok || folder == "" || rest != "" && rest[0] != '/' {
		return "", false
	}
	return strings.TrimPrefix(rest, "/"), true
}
