package attribution

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"ctx/attribution/internal/facts"
	"ctx/attribution/internal/git"
)

// A commitVerdict says which session made a commit.
type commitVerdict struct {
	by      []Credit
	outcome Outcome
	reason  string
	// rewrites holds the sessions' commits that this one replaced.
	rewrites []Rewrite
}

const noCommitter = "no session's command made this commit"

// commitFactsAt returns the commit facts of the calls that were running at a time.
func (q *Query) commitFactsAt(seconds int64) []*facts.Fact {
	return q.findOwn(facts.HourKey(seconds*1000), func(f *facts.Fact) bool { return f.Kind == facts.Committed && f.During(seconds) })
}

// factsPrinting returns the facts in which Git printed an id that id starts with, or that starts with id.
func (q *Query) factsPrinting(id string) []*facts.Fact {
	return q.findOwn(facts.CommitKey(id), func(f *facts.Fact) bool {
		return f.Kind == facts.Committed && f.Name != "" && (strings.HasPrefix(id, f.Name) || strings.HasPrefix(f.Name, id))
	})
}

// judgeCommit says which session made a commit, or made one that it replaced.
func (q *Query) judgeCommit(c *git.Commit) *commitVerdict {
	v := q.commitVerdicts[c.ID]
	if v == nil {
		v = q.findCommitter(c)
		if len(v.by) == 0 || c.Authored != c.Committed {
			v.rewrites = q.rewrites(c)
		}
		if len(v.by) == 0 && len(v.rewrites) > 0 {
			v.reason = noCommitter + ", but it rewrites one that a session made"
		}
		q.commitVerdicts[c.ID] = v
	}
	return v
}

// findCommitter looks for the call that made a commit. From the best evidence down: Git printed its
// id for the call; the call gave its subject at that second; or the call made some commit at that
// second.
func (q *Query) findCommitter(c *git.Commit) *commitVerdict {
	// A slow hook or a result that is logged late can put a commit a little outside its call.
	const slack = 600
	printed := slices.DeleteFunc(q.factsPrinting(c.ID), func(f *facts.Fact) bool {
		about := f.Start/1000-slack <= c.Committed && c.Committed <= f.End/1000+slack
		return !f.During(c.Committed) && (!q.sameSubject(f, c) || !f.Is(facts.OnlyGitPrinted) && (!f.Is(facts.SubjectAsGiven) || !about))
	})
	if len(printed) > 0 {
		return verdictFrom(printed, Proven, "Git printed this id for the session's own command")
	}
	var withSubject, withoutSubject, inUnknownFolder []*facts.Fact
	for _, f := range q.commitFactsAt(c.Committed) {
		switch {
		case f.Name != "" || q.wasElsewhere(f.Session, f.Folder):
		case f.Subject == 0:
			if f.Start != f.End && q.wasInside(f.Folder) && q.couldHaveMade(f, c) {
				withoutSubject = append(withoutSubject, f)
			}
		case !q.sameSubject(f, c) || !f.Is(facts.Amend) && !f.During(c.Authored):
		case q.wasInside(f.Folder):
			withSubject = append(withSubject, f)
		default:
			inUnknownFolder = append(inUnknownFolder, f)
		}
	}
	if len(withSubject) == 0 && len(inUnknownFolder) == 1 && q.acceptFolderIfWrote(inUnknownFolder[0], c) {
		withSubject = inUnknownFolder
	}
	if len(withSubject) > 0 {
		return verdictFrom(withSubject, Proven, "the session's own command committed with this subject, in this repository, at this second")
	}
	return verdictFrom(withoutSubject, Possible, "the session's own command made a commit of this sort in this repository at this second, but printed no id")
}

// sameSubject reports whether a fact has a commit's subject, or none. git blame gives only the
// first line of a subject, so on a mismatch the whole commit is read.
func (q *Query) sameSubject(f *facts.Fact, c *git.Commit) bool {
	if f.Subject == 0 || f.Subject == facts.LineOf(c.Subject) {
		return true
	}
	full := q.repo.Commit(c.ID)
	return full != nil && f.Subject == facts.LineOf(full.Subject)
}

// couldHaveMade reports whether c, and no other commit, is what a step that printed no id would have made.
func (q *Query) couldHaveMade(f *facts.Fact, c *git.Commit) bool {
	c = q.repo.Commit(c.ID)
	if c == nil || f.Is(facts.Merge) != (len(c.Parents) > 1) {
		return false
	}
	if f.Is(facts.Rebase) {
		return c.Authored < f.Start/1000
	}
	if !f.Is(facts.Amend) && c.Authored != c.Committed {
		return false
	}
	rivals := q.repo.List("--all", fmt.Sprintf("--max-age=%d", f.Start/1000), fmt.Sprintf("--min-age=%d", f.End/1000))
	// The step's own commit may be gone, so the one that is left must also hold its work.
	return len(rivals) == 1 && (f.Is(facts.Amend|facts.Merge) || q.wroteLinesOf(f.Session, c))
}

// verdictFrom credits the session of the facts. If they are of several sessions, it credits none.
func verdictFrom(found []*facts.Fact, outcome Outcome, reason string) *commitVerdict {
	var by []Credit
	for _, f := range found {
		by = addCredit(by, f.Citation, 0)
	}
	switch len(by) {
	case 0:
		return &commitVerdict{outcome: None, reason: noCommitter}
	case 1:
		return &commitVerdict{by: by, outcome: outcome, reason: reason}
	}
	return &commitVerdict{outcome: Conflicting, reason: "the records of several sessions claim this commit"}
}

// rewrites finds the sessions' commits that c replaced. A rebase or cherry-pick keeps the author
// time and the subject, and so does an amend that leaves the message alone.
func (q *Query) rewrites(c *git.Commit) (from []Rewrite) {
	for _, f := range q.commitFactsAt(c.Authored) {
		itself := f.Name != "" && strings.HasPrefix(c.ID, f.Name) || f.Name == "" && f.During(c.Committed)
		if itself || c.Authored == c.Committed {
			continue
		}
		if f.Subject != 0 && q.sameSubject(f, c) {
			// The same subject at the same second also shows which repository that was.
			q.acceptFolder(f.Folder)
			from = append(from, Rewrite{f.Name, addCredit(nil, f.Citation, 0)})
		}
	}
	from = append(from, q.squashed(c)...)
	// A commit that the records of several sessions claim is nobody's.
	return slices.DeleteFunc(slices.Clone(from), func(r Rewrite) bool {
		return slices.ContainsFunc(from, func(other Rewrite) bool { return other.Commit == r.Commit && other.By[0].Session != r.By[0].Session })
	})
}

// squashed returns the commits of the pull request that a subject such as "Add coupons (#42)" names.
func (q *Query) squashed(c *git.Commit) (from []Rewrite) {
	at := strings.LastIndex(c.Subject, " (#")
	if at < 0 || !strings.HasSuffix(c.Subject, ")") {
		return nil
	}
	_, number := facts.SplitPull(c.Subject[at+2 : len(c.Subject)-1])
	for _, f := range q.find(facts.PullKey(number), anyFact) {
		if !q.isAboutPull(f, &Pull{Number: number}) {
			continue
		}
		for _, made := range q.commitsFor(f) {
			if made.Start/1000 <= c.Committed && !strings.HasPrefix(c.ID, made.Name) {
				from = append(from, Rewrite{made.Name, addCredit(nil, made.Citation, 0)})
			}
		}
	}
	return from
}

// acceptFolderIfWrote handles a call that has a commit's subject and second, but ran in an unknown
// folder. It accepts the folder if the session's edits there also wrote lines of the commit.
func (q *Query) acceptFolderIfWrote(f *facts.Fact, c *git.Commit) bool {
	held := maps.Clone(q.folders)
	q.acceptFolder(f.Folder)
	if q.wroteLinesOf(f.Session, c) {
		return true
	}
	q.folders = held
	clear(q.places)
	return false
}

// acceptFolder takes a folder to have been in this repository, and drops the cached answers that
// assumed otherwise.
func (q *Query) acceptFolder(folder string) {
	if folder != "" && !q.wasInRepository(folder) {
		q.folders[folder] = true
		clear(q.places)
	}
}
