package attribution

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"ctx/attribution/internal/facts"
	"ctx/attribution/internal/git"
)

// mostCandidates is how many of the sessions in a conflict are listed.
const mostCandidates = 3

// mostLines bounds the memory for a file of short lines.
const mostLines = 1_000_000

// File says who wrote the lines from and to of a file, counted from 1. A bound of 0 means the start
// or the end of the file.
func (q *Query) File(file string, from, to int) (*Answer, error) {
	switch info, err := os.Stat(file); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("file %s %w; for a commit or a pull request, say `blame commit` or `blame pr`", file, ErrUnknown)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", file)
	case info.Size() > git.MaxFileSize:
		return nil, fmt.Errorf("%s is over %d MB, too large to blame", file, git.MaxFileSize>>20)
	case errors.Is(q.noRepo, git.ErrNoRepository):
		return &Answer{Outcome: None, Path: file, Reason: "the file is " + q.noRepo.Error()}, nil
	case q.noRepo != nil:
		return nil, q.noRepo
	}
	resolved, err := filepath.EvalSymlinks(file)
	name, relErr := filepath.Rel(q.repo.Top, resolved)
	if err = errors.Join(err, relErr); err != nil {
		return nil, err
	}
	if !filepath.IsLocal(name) {
		return &Answer{Outcome: None, Path: file, Reason: "the path leads out of the repository"}, nil
	}
	content, err := os.ReadFile(resolved)
	if err != nil {
		return nil, err
	}
	if bytes.Count(content, []byte("\n")) > mostLines {
		return nil, fmt.Errorf("%s has over a million lines, too large to blame", file)
	}
	text := string(content)
	v := newVersion(filepath.ToSlash(name), "HEAD", text)
	switch {
	case bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0:
		return nil, fmt.Errorf("%s is not a text file to Git, so it has no lines to blame", name)
	case from > len(v.texts):
		return nil, fmt.Errorf("line %d %w: %s ends at line %d", from, ErrUnknown, name, len(v.texts))
	case to == 0 || to > len(v.texts):
		to = len(v.texts)
	}
	from = max(from, 1) - 1
	v.wholeFile, v.links = true, q.repo.LinksTo(v.path)
	j, err := q.findOrigins(v, from, to)
	if err != nil {
		return nil, err
	}
	return (&Answer{Path: v.path, Content: text, Matches: q.ranges(v, j.verdicts(), from, to)}).withOutcome(), nil
}

// findOrigins gives a version its origins. Git takes most of a query's time to find
// them, so all that can be done sooner is done while it works.
func (q *Query) findOrigins(v *version, from, to int) (*judge, error) {
	found, wait := q.repo.Blame(v.path, len(v.texts))
	j := q.newJudge(v)
	j.loadEdits()
	suspects, contested := j.suspects()
	likely := slices.Concat(suspects[from:to]...)
	slices.SortFunc(likely, func(a, b *edit) int { return cmp.Compare(a.Call, b.Call) }) // neighbours are stored together
	for {
		for len(found) == 0 && len(likely) > 0 && q.Expect != nil {
			q.Expect(likely[0].Citation)
			likely = likely[1:]
		}
		s := <-found
		if s.Origin == nil {
			break
		}
		v.assign(s.First, s.Count, s.Origin)
		if slices.Contains(contested[min(s.First-1, len(contested)):min(s.First-1+s.Count, len(contested))], true) {
			q.repo.linesBefore(s.Origin)
		}
		if o := s.Origin; o.Commit != nil {
			o.Shallow = o.Parent == "" && q.repo.LacksParent(o.Commit.ID)
			q.judgeCommit(o.Commit)
		}
	}
	if err := wait(); err != nil {
		if _, blob := q.repo.File("HEAD", v.path); blob != "" || q.repo.Err() != nil {
			return nil, err
		}
		v.assign(1, len(v.texts), &git.Origin{Path: v.path})
	}
	return j, nil
}

// suspects guesses each line's writers before its origin is known: the edits with the longest run through it.
// A line is contested if it is in a run that is worth asking Git about.
func (j *judge) suspects() (suspects [][]*edit, contested []bool) {
	suspects, contested = make([][]*edit, len(j.texts)), make([]bool, len(j.texts))
	lengths := make([]int, len(j.texts))
	for _, e := range j.edits {
		if e.objection != 0 {
			continue
		}
		for _, r := range j.runs(e.Lines) {
			for _, p := range r.pairs {
				row := &j.rows[p.row]
				if p.line&facts.Unchanged != 0 || row.weight < provingWeight && !r.wholeHunk {
					continue
				}
				n := row.number
				contested[n] = true
				switch {
				case len(r.pairs) < 2 && !r.wholeHunk:
				case len(r.pairs) > lengths[n]:
					suspects[n], lengths[n] = []*edit{e}, len(r.pairs)
				case len(r.pairs) == lengths[n] && len(suspects[n]) < mostCandidates:
					suspects[n] = append(suspects[n], e)
				}
			}
		}
	}
	return suspects, contested
}

// ranges groups consecutive lines with the same origin and verdict into matches.
func (q *Query) ranges(v *version, verdicts []verdict, from, to int) (matches []Match) {
	for end := from; from < to; from = end {
		o := v.origins[from]
		for end < to && v.origins[end] == o && verdicts[end].sameAs(verdicts[from]) {
			end++
		}
		m := Match{From: from + 1, To: end, Text: v.texts[from:end]}
		m.addWriters(verdicts[from:end], o)
		switch {
		case o == nil || o.Commit == nil:
		case o.Shallow: // Git blames it for all older lines too
			m.setCommit(o.Commit, new(commitVerdict))
			if m.Outcome == None {
				m.Reason = shallowClone
			}
		default:
			m.setCommit(o.Commit, q.judgeCommit(o.Commit))
		}
		matches = append(matches, m)
	}
	return matches
}

const shallowClone = "this clone's history is cut short here; `git fetch --unshallow` completes it"

// sameAs reports whether two lines belong in one range. Those without a writer do, whatever the reasons.
func (v verdict) sameAs(other verdict) bool {
	v.reason, other.reason = 0, 0
	return v.agrees(other)
}
