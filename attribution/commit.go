package attribution

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ctx/attribution/internal/facts"
	"ctx/attribution/internal/git"
)

// mostFiles is how many of a commit's files are searched for their writers.
const mostFiles = 2000

// Commit says who made a commit and who wrote its lines. It takes an id, or any name that Git knows.
func (q *Query) Commit(name string) (*Answer, error) {
	if c := q.repo.Commit(name); c != nil {
		return q.answerFor(c)
	}
	id := strings.ToLower(name)
	switch {
	case facts.IsID(id):
	case q.noRepo != nil:
		return nil, fmt.Errorf("commit %q %w: %w", name, ErrUnknown, q.noRepo)
	default:
		return nil, fmt.Errorf("commit %q %w here; give a name that Git knows for one commit, or at least %d digits of its id", name, ErrUnknown, facts.ShortID)
	}
	m := q.missingCommit(id)
	return (&Answer{Matches: []Match{m}, Reason: q.refusal()}).withOutcome(), nil
}

// missingCommit answers for a commit that local Git lacks.
func (q *Query) missingCommit(id string) Match {
	found := slices.DeleteFunc(q.factsPrinting(id), func(f *facts.Fact) bool { return !f.Is(facts.OnlyGitPrinted | facts.SubjectAsGiven) })
	made := verdictFrom(found, Possible, "Git printed this id for the session's own command, but there is no such commit here to confirm it")
	if made.outcome == None {
		made.reason = "there is no such commit here, and no session's command printed its id"
	}
	return Match{Commit: id, Outcome: made.outcome, Reason: made.reason, CommittedBy: made.by}
}

func (q *Query) answerFor(commits ...*git.Commit) (*Answer, error) {
	a := new(Answer)
	for _, c := range commits {
		made := q.judgeCommit(c)
		m, complete, err := q.writersOf(c)
		switch {
		case errors.Is(err, git.ErrPartialClone): // who made the commit is known even so
			a.Reason = err.Error()
		case err != nil:
			return nil, err
		case q.repo.LacksParent(c.ID):
			a.Reason = shallowClone
		case !complete:
			a.Reason = fmt.Sprintf("only the first %d files of a commit were searched for their writers", mostFiles)
		}
		m.setCommit(c, made)
		switch {
		case made.outcome != None:
			m.Outcome, m.Reason = made.outcome, made.reason
		case len(m.WrittenBy) > 0:
			m.Reason = made.reason + "; edits of sessions put some of its lines there"
		default:
			m.Outcome, m.Reason = cmp.Or(m.Outcome, None), made.reason+", and no session is known to have written its lines"
		}
		a.Matches = append(a.Matches, m)
	}
	return a.withOutcome(), nil
}

// writersOf finds who wrote the lines that a commit adds.
func (q *Query) writersOf(c *git.Commit) (m Match, complete bool, err error) {
	if q.repo.LacksParent(c.ID) { // every line would seem to be new
		return m, true, nil
	}
	changes, err := q.repo.Changes(c)
	if err != nil {
		return m, false, err
	}
	for _, change := range changes[:min(len(changes), mostFiles)] {
		content, blob := q.repo.File(c.ID, change.Path)
		if blob == "" || len(change.Added) == 0 || git.IsBinary(content) {
			continue
		}
		v := newVersion(change.Path, c.ID, content)
		for _, run := range change.Added {
			v.assign(run[0], run[1], &change.Origin)
		}
		m.addWriters(q.newJudge(v).verdicts(), &change.Origin)
		q.repo.forgetFiles()
	}
	slices.SortStableFunc(m.WrittenBy, func(a, b Credit) int { return b.Lines - a.Lines })
	return m, len(changes) <= mostFiles, nil
}

// wroteLinesOf reports whether a session wrote any line that a commit adds.
func (q *Query) wroteLinesOf(session uint64, c *git.Commit) bool {
	m, _, err := q.writersOf(c)
	return err == nil && slices.ContainsFunc(m.WrittenBy, func(by Credit) bool { return by.Session == session })
}
