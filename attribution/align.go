package attribution

import (
	"slices"

	"ctx/attribution/internal/facts"
	"ctx/attribution/internal/git"
)

// A text is a version of a file, with its lines hashed so that edits can be matched against it.
type text struct {
	*version
	rows    []row
	counts  map[facts.Line]int   // how often each line occurs
	starts  map[facts.Line][]int // the rows where each line starts, also if it is wrapped over several rows
	aligned map[string][]run     // the answers of runs
}

// A row is a line of the file that is not blank.
type row struct {
	line       facts.Line
	number     int // from 0
	weight     int
	origin     *git.Origin
	duplicated bool // another row has the same text and origin
}

const (
	widestWrap = 12 // the most rows that a formatter makes of one line
	mostPlaces = 8  // a line that is in more places than this is too common to start a run
)

func newText(v *version) *text {
	t := &text{version: v, counts: make(map[facts.Line]int, len(v.texts)), aligned: map[string][]run{}}
	for i, content := range v.texts {
		if l := facts.LineOf(content); l != 0 {
			t.rows = append(t.rows, row{line: l, number: i, weight: weightOf(content)})
			t.counts[l]++
		}
	}
	return t
}

// takeOrigins gives the rows their origins, once the version has them.
func (t *text) takeOrigins() {
	type sibling struct {
		line   facts.Line
		origin *git.Origin
	}
	first := make(map[sibling]int, len(t.rows))
	for i := range t.rows {
		r := &t.rows[i]
		r.origin = t.origins[r.number]
		if j, ok := first[sibling{r.line, r.origin}]; ok {
			r.duplicated, t.rows[j].duplicated = true, true
		}
		first[sibling{r.line, r.origin}] = i
	}
}

// locate finds where the lines of edits are in the text.
func (t *text) locate(wanted map[facts.Line]bool) {
	t.starts = make(map[facts.Line][]int, len(t.rows))
	for i := range t.rows {
		var joined facts.Line
		for j := i; j < min(i+widestWrap, len(t.rows)) && joined.Len() < 200; j++ {
			joined = joined.Join(t.rows[j].line)
			if wanted[joined] && len(t.starts[joined]) <= mostPlaces {
				t.starts[joined] = append(t.starts[joined], i)
			}
		}
	}
}

// A run is consecutive rows of the file that match consecutive lines of an edit.
type run struct {
	pairs     []pair
	wholeHunk bool // it is a whole hunk
	hasGap    bool // it skips a line that has been changed since
}

// A pair is a row, and the edit's line that it comes from.
type pair struct {
	row  int
	line facts.Line
}

// runs returns the runs of an edit's lines in the text, each as long as it can be.
func (t *text) runs(e facts.Lines) []run {
	runs, done := t.aligned[string(e)]
	if done {
		return runs
	}
	covered := map[[2]int]bool{}
	for j := range e.Len() {
		places := t.starts[e.At(j).Text()]
		if e.At(j)&facts.Unchanged != 0 || len(places) > mostPlaces {
			continue
		}
		for _, place := range places {
			if covered[[2]int{place, j}] {
				continue
			}
			var r run
			first := t.extend(&r, e, place-1, j-1, -1, covered)
			slices.Reverse(r.pairs)
			last := t.extend(&r, e, place, j, 1, covered)
			r.wholeHunk = !r.hasGap && e.At(first+1)&facts.HunkStart != 0 && (last == e.Len() || e.At(last)&facts.HunkStart != 0)
			runs = append(runs, r)
		}
	}
	t.aligned[string(e)] = runs
	return runs
}

// extend grows a run from row i and line j in one direction, and returns the first line that it could not take.
func (t *text) extend(r *run, e facts.Lines, i, j, direction int, covered map[[2]int]bool) int {
	for start := j; ; {
		// A run does not cross from one hunk into the next.
		if edge := j + max(0, -direction); j < 0 || j >= e.Len() || e.At(edge)&facts.HunkStart != 0 && (direction < 0 || j != start) {
			return j
		}
		rows, lines := t.matchAt(e, i, j, direction)
		if rows == 0 {
			rows, _ = t.matchAt(e, i+direction, j+direction, direction)
			if rows == 0 {
				return j
			}
			i, j, r.hasGap = i+direction, j+direction, true
			continue
		}
		covered[[2]int{min(i, i+(rows-1)*direction), j}] = true
		source := e.At(j)
		for n := range lines {
			source |= e.At(j+n*direction) & facts.Unchanged
		}
		for n := range rows {
			r.pairs = append(r.pairs, pair{i + n*direction, source})
		}
		i, j = i+rows*direction, j+lines*direction
	}
}

// matchAt returns how many rows from i have the same text as how many lines from j. That is one of
// each, unless a formatter has wrapped them differently. It returns 0 if they differ.
func (t *text) matchAt(e facts.Lines, i, j, direction int) (rows, lines int) {
	grow := func(joined, next facts.Line) facts.Line {
		if direction < 0 {
			return next.Text().Join(joined)
		}
		return joined.Join(next.Text())
	}
	var ours, theirs facts.Line
	for rows+lines < widestWrap+2 {
		if ours.Len() <= theirs.Len() {
			if i < 0 || i >= len(t.rows) {
				break
			}
			ours, i, rows = grow(ours, t.rows[i].line), i+direction, rows+1
		} else {
			if j < 0 || j >= e.Len() {
				break
			}
			theirs, j, lines = grow(theirs, e.At(j)), j+direction, lines+1
		}
		if ours.Len() == theirs.Len() {
			if ours == theirs {
				return rows, lines
			}
			break
		}
	}
	return 0, 0
}
