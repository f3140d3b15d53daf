package attribution

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// mostFiles is how many of a commit's files are searched for their writers.
const mostFiles = 2000

// Commit answers for a commit, given by its id or by any name that Git knows.
func (q *Query) Commit(name string) (*Answer, error) {
	if c := q.repo.commit(name); c != nil {
		return q.answerFor(c)
	}
	id := strings.ToLower(name)
	switch {
	case isID(id):
	case q.absent != nil:
		return nil, fmt.Errorf("commit %q %w: %w", name, ErrUnknown, q.absent)
	default:
		return nil, fmt.Errorf("commit %q %w here; give a name that Git knows for one commit, or at least %d digits of its id", name, ErrUnknown, shortID)
	}
	m := q.goneCommit(id)
	return (&Answer{Matches: []Match{m}}).sum(), nil
}

// goneCommit answers for a commit that local Git lacks.
func (q *Query) goneCommit(id string) Match {
	facts := slices.DeleteFunc(q.announced(id), func(f *fact) bool { return !f.is(alone | asked) })
	how := decide(facts, Possible, "Git printed this id for the session's own command, but there is no such commit here to confirm it")
	if how.outcome == None {
		how.reason = "there is no such commit here, and no session's command printed its id"
	}
	return Match{Commit: id, Outcome: how.outcome, Reason: how.reason, CommittedBy: how.by}
}

func (q *Query) answerFor(commits ...*commit) (*Answer, error) {
	a := new(Answer)
	for _, c := range commits {
		how := q.makingOf(c)
		m, complete, err := q.writersOf(c)
		if err != nil {
			return nil, err
		}
		if q.repo.isCut(c.id) {
			a.Reason = cutShort
		} else if !complete {
			a.Reason = fmt.Sprintf("only the first %d files of a commit were searched for their writers", mostFiles)
		}
		m.made(c, how)
		switch {
		case how.outcome != None:
			m.Outcome, m.Reason = how.outcome, how.reason
		case len(m.WrittenBy) > 0:
			m.Reason = how.reason + "; edits of sessions put some of its lines there"
		default:
			m.Outcome, m.Reason = cmp.Or(m.Outcome, None), how.reason+", and no session is known to have written its lines"
		}
		a.Matches = append(a.Matches, m)
	}
	return a.sum(), nil
}

// writersOf finds who wrote the lines that a commit adds.
func (q *Query) writersOf(c *commit) (m Match, complete bool, err error) {
	if q.repo.isCut(c.id) { // every line would seem to be new
		return m, true, nil
	}
	changes, err := q.repo.changes(c)
	for _, change := range changes[:min(len(changes), mostFiles)] {
		content, ok := q.repo.file(c.id, change.path)
		if !ok || len(change.added) == 0 {
			continue
		}
		v := newVersion(change.path, c.id, content)
		for _, run := range change.added {
			v.assign(run[0], run[1], &change.origin)
		}
		m.written(q.newTrial(v).judge(), &change.origin)
		q.repo.forgetFiles()
	}
	slices.SortStableFunc(m.WrittenBy, func(a, b Credit) int { return b.Lines - a.Lines })
	return m, len(changes) <= mostFiles, err
}

func (q *Query) wroteIn(session uint64, c *commit) bool {
	m, _, err := q.writersOf(c)
	return err == nil && slices.ContainsFunc(m.WrittenBy, func(by Credit) bool { return by.Session == session })
}
