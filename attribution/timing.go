package attribution

import (
	"cmp"
	"fmt"
	"slices"

	"ctx/attribution/internal/git"
)

// This file compares the time of an edit with Git's history. A small edit may have
// been dropped, and the same change made later by a person.

// longestWait is how long, in seconds, a small edit may stay unmerged while other commits are made.
const longestWait = 14 * 24 * 3600

// isFirstChance reports whether an origin is the first commit that could have included the edit.
func (j *judge) isFirstChance(e *edit, o *git.Origin) bool {
	if o.Parent == "" || j.sessionCommitted(e, o) {
		return true
	}
	parent := j.repo.Commit(o.Parent)
	return parent != nil && e.Start/1000 > parent.Committed
}

// isTimely reports whether a row was committed soon enough after a small edit to be that edit's,
// rather than the same change made later by somebody else.
func (j *judge) isTimely(e *edit, r *row) bool {
	o := r.origin
	if j.isFirstChance(e, o) {
		return true
	}
	parent := j.repo.Commit(o.Parent)
	if parent == nil {
		return false
	}
	waited := parent.Committed
	if o.Commit != nil {
		waited = min(waited, o.Commit.Authored)
	}
	return waited-e.Start/1000 < longestWait && !j.cameBack(e, r)
}

// history returns the commits up to tip that changed the file since its first edit, newest first.
func (j *judge) history(tip string) []*git.Commit {
	commits, asked := j.histories[tip]
	if !asked {
		since := fmt.Sprintf("--max-age=%d", j.edits[0].Start/1000)
		commits = j.repo.List(append([]string{"--topo-order", since, tip, "--"}, j.names()...)...)
		j.histories[tip] = commits
	}
	return commits
}

// cameBack reports whether a row's text was committed after an edit, and was gone again before its origin.
func (j *judge) cameBack(e *edit, r *row) bool {
	o := r.origin
	if j.sessionCommitted(e, o) || o.Parent != "" && j.isFirstChance(e, o) || j.repo.linesBefore(o)[r.line] > 0 {
		return false
	}
	earlier := j.history(j.tip)
	if o.Commit != nil {
		earlier = earlier[slices.IndexFunc(earlier, func(c *git.Commit) bool { return c.ID == o.Commit.ID })+1:]
	}
	// An edit is committed soon or never, and the rest of a long history is not read.
	const soon = 4
	read := 0
	for _, c := range slices.Backward(earlier) {
		if c.Committed < e.Start/1000 || c.Committed*1000 >= o.Deadline() {
			continue
		}
		if j.repo.linesAt(c.ID, cmp.Or(o.ParentPath, o.Path))[r.line] > 0 {
			return true
		}
		read++
		if read == soon {
			break
		}
	}
	return false
}

// isOlderThanEdit handles an edit that was made after a row's commit was authored, but before that
// commit was rebased, cherry-picked or amended. The row is older than the edit if the original
// commit already had it, or if the edit's text went into a later commit of the branch.
func (j *judge) isOlderThanEdit(r *row, e *edit) bool {
	o := r.origin
	if o.Commit == nil || e.Start/1000 <= o.Commit.Authored || o.Commit.Authored == o.Commit.Committed || j.sessionCommitted(e, o) {
		return false
	}
	if slices.ContainsFunc(j.history("HEAD"), func(c *git.Commit) bool {
		return c.ID != o.Commit.ID && e.Start/1000 <= c.Authored && c.Authored <= o.Commit.Committed && len(c.Parents) == 1 &&
			j.repo.linesAt(c.ID, o.Path)[r.line] > j.repo.linesAt(c.Parents[0], o.Path)[r.line]
	}) {
		return true
	}
	originals, asked := j.commitsAt[o.Commit.Authored]
	if !asked {
		at := o.Commit.Authored
		originals = j.repo.List("--all", "--reflog", fmt.Sprintf("--max-age=%d", at), fmt.Sprintf("--min-age=%d", at))
		j.commitsAt[at] = originals
	}
	return slices.ContainsFunc(originals, func(c *git.Commit) bool {
		return c.Authored == o.Commit.Authored && j.repo.linesAt(c.ID, o.Path)[r.line] > j.repo.linesBefore(o)[r.line]
	})
}
