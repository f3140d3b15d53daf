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
)

// mostCandidates is how many of the sessions in a conflict are listed.
const mostCandidates = 3

// mostLines bounds the memory for a file of short lines.
const mostLines = 1_000_000

// File answers for the lines from and to, counted from 1, of a file in the
// query's folder. A bound of 0 is the file's own.
func (q *Query) File(file string, from, to int) (*Answer, error) {
	switch info, err := os.Stat(file); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("file %s %w; for a commit or a pull request, say `blame commit` or `blame pr`", file, ErrUnknown)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", file)
	case info.Size() > largestObject:
		return nil, fmt.Errorf("%s is over %d MB, too large to blame", file, largestObject>>20)
	case errors.Is(q.absent, errNoRepository):
		return &Answer{Outcome: None, Path: file, Reason: "the file is " + q.absent.Error()}, nil
	case q.absent != nil:
		return nil, q.absent
	}
	resolved, err := filepath.EvalSymlinks(file)
	name, relErr := filepath.Rel(q.repo.top, resolved)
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
	v.entire, v.links = true, q.repo.linksTo(v.path)
	t, err := q.follow(v, from, to)
	if err != nil {
		return nil, err
	}
	return (&Answer{Path: v.path, Content: text, Matches: q.ranges(v, t.judge(), from, to)}).sum(), nil
}

// follow gives a version its origins. Git takes most of a query's time to find
// them, so all that can be done sooner is done while it works.
func (q *Query) follow(v *version, from, to int) (*trial, error) {
	found, wait := q.repo.blame(v.path, len(v.texts))
	t := q.newTrial(v)
	t.gather()
	suspects, contested := t.suspects()
	likely := slices.Concat(suspects[from:to]...)
	slices.SortFunc(likely, func(a, b *edit) int { return cmp.Compare(a.Call, b.Call) }) // neighbours are stored together
	for {
		for len(found) == 0 && len(likely) > 0 && q.Expect != nil {
			q.Expect(likely[0].Citation)
			likely = likely[1:]
		}
		s := <-found
		if s.origin == nil {
			break
		}
		v.assign(s.first, s.count, s.origin)
		if slices.Contains(contested[min(s.first-1, len(contested)):min(s.first-1+s.count, len(contested))], true) {
			q.repo.linesBefore(s.origin)
		}
		if o := s.origin; o.commit != nil {
			o.cut = o.parent == "" && q.repo.isCut(o.commit.id)
			q.makingOf(o.commit)
		}
	}
	if err := wait(); err != nil {
		if _, tracked := q.repo.file("HEAD", v.path); tracked || q.repo.err != nil {
			return nil, err
		}
		v.assign(1, len(v.texts), &origin{path: v.path})
	}
	return t, nil
}

// suspects guesses each line's writers before its origin is known: the edits with the longest run through it.
// A line is contested if it is in a run that is worth asking Git about.
func (t *trial) suspects() (suspects [][]*edit, contested []bool) {
	suspects, contested = make([][]*edit, len(t.texts)), make([]bool, len(t.texts))
	lengths := make([]int, len(t.texts))
	for _, e := range t.edits {
		if e.objection != 0 {
			continue
		}
		for _, r := range t.runs(e.lines) {
			for _, p := range r.pairs {
				row := &t.rows[p.row]
				if p.line&carried != 0 || row.weight < provingWeight && !r.complete {
					continue
				}
				n := row.number
				contested[n] = true
				switch {
				case len(r.pairs) < 2 && !r.complete:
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

func (q *Query) ranges(v *version, verdicts []verdict, from, to int) (matches []Match) {
	for end := from; from < to; from = end {
		o := v.origins[from]
		for end < to && v.origins[end] == o && verdicts[end].sameAs(verdicts[from]) {
			end++
		}
		m := Match{From: from + 1, To: end, Text: v.texts[from:end]}
		m.written(verdicts[from:end], o)
		switch {
		case o == nil || o.commit == nil:
		case o.cut: // Git blames it for all older lines too
			m.made(o.commit, new(making))
			if m.Outcome == None {
				m.Reason = cutShort
			}
		default:
			m.made(o.commit, q.makingOf(o.commit))
		}
		matches = append(matches, m)
	}
	return matches
}

const cutShort = "this clone's history is cut short here; `git fetch --unshallow` completes it"

// sameAs reports whether two lines belong in one range. Those without a writer do, whatever the reasons.
func (v verdict) sameAs(other verdict) bool {
	v.reason, other.reason = 0, 0
	return v.agrees(other)
}
