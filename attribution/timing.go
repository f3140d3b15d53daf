package attribution

import (
	"cmp"
	"fmt"
	"slices"
)

// This file asks Git's history whether an edit can still have been waiting for a commit.

// longestWait is how long, in seconds, a small edit is believed to wait on a branch while other commits go by.
const longestWait = 14 * 24 * 3600

// isFresh reports whether no commit before an origin can have taken the edit.
func (t *trial) isFresh(e *edit, o *origin) bool {
	if o.parent == "" || t.isMaker(e, o) {
		return true
	}
	parent := t.repo.commit(o.parent)
	return parent != nil && e.start/1000 > parent.committed
}

// isDue reports whether a row is likelier to be a small edit's than somebody's like change, made later.
func (t *trial) isDue(e *edit, r *row) bool {
	o := r.origin
	if t.isFresh(e, o) {
		return true
	}
	parent := t.repo.commit(o.parent)
	if parent == nil {
		return false
	}
	waited := parent.committed
	if o.commit != nil {
		waited = min(waited, o.commit.authored)
	}
	return waited-e.start/1000 < longestWait && !t.cameBack(e, r)
}

// history returns the commits up to tip that changed the file since its first edit, newest first.
func (t *trial) history(tip string) []*commit {
	commits, asked := t.histories[tip]
	if !asked {
		since := fmt.Sprintf("--max-age=%d", t.edits[0].start/1000)
		commits = t.repo.list(append([]string{"--topo-order", since, tip, "--"}, t.names()...)...)
		t.histories[tip] = commits
	}
	return commits
}

// cameBack reports whether a row's text was committed after an edit, and was gone again before its origin.
func (t *trial) cameBack(e *edit, r *row) bool {
	o := r.origin
	if t.isMaker(e, o) || o.parent != "" && t.isFresh(e, o) || t.repo.linesBefore(o)[r.line] > 0 {
		return false
	}
	earlier := t.history(t.tip)
	if o.commit != nil {
		earlier = earlier[slices.IndexFunc(earlier, func(c *commit) bool { return c.id == o.commit.id })+1:]
	}
	// An edit is committed soon or never, and the rest of a long history is not read.
	const soon = 4
	read := 0
	for _, c := range slices.Backward(earlier) {
		if c.committed < e.start/1000 || c.committed*1000 >= o.deadline() {
			continue
		}
		if t.repo.linesAt(c.id, cmp.Or(o.parentPath, o.path))[r.line] > 0 {
			return true
		}
		read++
		if read == soon {
			break
		}
	}
	return false
}

// predates reports whether a row is older than an edit that came after its origin
// was authored, and before that was rebased, picked or amended. It is if the original
// commit had it, or if the edit's like text went into a later commit of the branch.
func (t *trial) predates(r *row, e *edit) bool {
	o := r.origin
	if o.commit == nil || e.start/1000 <= o.commit.authored || o.commit.authored == o.commit.committed || t.isMaker(e, o) {
		return false
	}
	if slices.ContainsFunc(t.history("HEAD"), func(c *commit) bool {
		return c.id != o.commit.id && e.start/1000 <= c.authored && c.authored <= o.commit.committed && len(c.parents) == 1 &&
			t.repo.linesAt(c.id, o.path)[r.line] > t.repo.linesAt(c.parents[0], o.path)[r.line]
	}) {
		return true
	}
	originals, asked := t.originals[o.commit.authored]
	if !asked {
		at := o.commit.authored
		originals = t.repo.list("--all", "--reflog", fmt.Sprintf("--max-age=%d", at), fmt.Sprintf("--min-age=%d", at))
		t.originals[at] = originals
	}
	return slices.ContainsFunc(originals, func(c *commit) bool {
		return c.authored == o.commit.authored && t.repo.linesAt(c.id, o.path)[r.line] > t.repo.linesBefore(o)[r.line]
	})
}
