package attribution

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ctx/attribution/internal/facts"
	"ctx/attribution/internal/git"
)

// findOrigins gives each line of a working file its origin, from a blame of that file. The lines
// from and to will be shown. The caveat, if any, tells the user why some origins may be missing.
func (j *judge) findOrigins(blame git.BlameRun, from, to int) (caveat string, err error) {
	if err := j.readBlame(blame, from, to); err != nil {
		if _, blob := j.repo.File("HEAD", j.path); blob != "" || j.repo.Err() != nil {
			return "", err
		}
		j.assign(1, len(j.texts), &git.Origin{Path: j.path}) // the file was never committed
		return "", nil
	}
	if !j.hasUncommitted() {
		return "", nil
	}
	filter := j.repo.Filter(j.path)
	if filter == "" {
		return "", nil
	}
	// The filter was not run, so each line that it changes seemed to be uncommitted.
	if j.repo.IsUntouched(j.path) && j.isStoredLineForLine() {
		return "", j.readBlame(j.repo.Blame(j.path, len(j.texts), git.CommittedFile), from, to)
	}
	err = j.readBlame(j.repo.Blame(j.path, len(j.texts), git.WorkingFileIgnoringSpace), from, to)
	if j.hasUncommitted() {
		caveat = fmt.Sprintf("Git stores this file through the filter %q, which blame does not run; lines that it changes are shown as uncommitted", filter)
	}
	return caveat, err
}

func (v *version) hasUncommitted() bool {
	return slices.ContainsFunc(v.origins, func(o *git.Origin) bool { return o != nil && o.Commit == nil })
}

// isStoredLineForLine reports whether each line of HEAD's version stands for the working
// file's line of that number: a filter may have changed lines, but added, dropped or moved none.
func (j *judge) isStoredLineForLine() bool {
	content, _ := j.repo.File("HEAD", j.path)
	stored := newVersion(j.path, "HEAD", content).texts
	if len(stored) != len(j.texts) || git.IsBinary(content) || strings.HasPrefix(content, "version https://git-lfs") {
		return false
	}
	storedCounts := j.repo.linesAt("HEAD", j.path)
	return !slices.ContainsFunc(j.rows, func(r row) bool {
		return facts.LineOf(stored[r.number]) != r.line && storedCounts[r.line] >= j.counts[r.line]
	})
}

// readBlame takes the origins from git blame. Git needs most of a query's time for them, on one
// core, so meanwhile this goroutine reads what the verdicts and the answer are likely to need.
func (j *judge) readBlame(blame git.BlameRun, from, to int) error {
	j.loadEdits()
	writers, matched := j.guessWriters()
	likely := slices.Concat(writers[from:to]...)
	slices.SortFunc(likely, func(a, b *edit) int { return cmp.Compare(a.Call, b.Call) }) // neighbours are stored together
	for {
		if len(blame.Ranges) == 0 && len(likely) > 0 && j.Expect != nil {
			j.Expect(likely[0].Citation)
			likely = likely[1:]
			continue
		}
		r := <-blame.Ranges
		if r.Origin == nil {
			return blame.Wait()
		}
		o := r.Origin
		j.assign(r.First, r.Count, o)
		if slices.Contains(matched[min(r.First-1, len(matched)):min(r.First-1+r.Count, len(matched))], true) {
			j.repo.linesBefore(o)
		}
		if o.Commit != nil {
			o.Shallow = o.Parent == "" && j.repo.LacksParent(o.Commit.ID)
			j.judgeCommit(o.Commit)
		}
	}
}

// guessWriters guesses each line's writers before its origin is known: the edits with the
// longest run through it. matched has the lines whose verdicts will need the file's older version.
func (j *judge) guessWriters() (writers [][]*edit, matched []bool) {
	writers, matched = make([][]*edit, len(j.texts)), make([]bool, len(j.texts))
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
				matched[n] = true
				switch {
				case len(r.pairs) < 2 && !r.wholeHunk:
				case len(r.pairs) > lengths[n]:
					writers[n], lengths[n] = []*edit{e}, len(r.pairs)
				case len(r.pairs) == lengths[n] && len(writers[n]) < mostCandidates:
					writers[n] = append(writers[n], e)
				}
			}
		}
	}
	return writers, matched
}
