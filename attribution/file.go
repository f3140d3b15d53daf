package attribution

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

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
	case errors.Is(q.noRepo, git.ErrNoRepository), errors.Is(q.noRepo, git.ErrRefused):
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
	name = filepath.ToSlash(name)
	content, err := q.readText(name)
	if err != nil {
		return nil, err
	}
	v := newVersion(name, "HEAD", content)
	switch {
	case from > len(v.texts):
		return nil, fmt.Errorf("line %d %w: %s ends at line %d", from, ErrUnknown, name, len(v.texts))
	case to == 0 || to > len(v.texts):
		to = len(v.texts)
	}
	from = max(from, 1) - 1
	v.wholeFile, v.links = true, q.repo.LinksTo(v.path)
	blame := q.repo.Blame(name, len(v.texts), git.WorkingFile)
	j := q.newJudge(v)
	caveat, err := j.findOrigins(blame, from, to)
	if err != nil {
		return nil, err
	}
	answer := &Answer{Path: name, Content: content, Reason: caveat, Matches: q.ranges(v, j.verdicts(), from, to)}
	return answer.withOutcome(), nil
}

// readText returns a file of the working tree, in UTF-8 if Git knows that it has another encoding.
func (q *Query) readText(name string) (string, error) {
	data, err := os.ReadFile(filepath.Join(q.repo.Top, name))
	if err != nil {
		return "", err
	}
	content := string(data)
	if git.IsBinary(content) || !utf8.ValidString(content) {
		if decoded, ok := q.repo.Decoded(name); ok {
			content = decoded
		}
	}
	switch {
	case git.IsBinary(content):
		return "", fmt.Errorf("%s is not a text file to Git, so it has no lines to blame", name)
	case strings.Count(content, "\n") > mostLines:
		return "", fmt.Errorf("%s has over a million lines, too large to blame", name)
	}
	return content, nil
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
