package attribution

import "slices"

// A text is a version prepared for matching.
type text struct {
	*version
	rows    []row
	counts  map[line]int
	starts  map[line][]int   // the rows where each line starts, also if it is wrapped over several rows
	aligned map[string][]run // by the lines of an edit
}

// A row is a line of the file that is not blank.
type row struct {
	line   line
	number int // from 0
	weight int
	origin *origin
	twin   bool // its origin has another row like it
}

const (
	widestWrap = 12 // rows that a formatter may make of one line
	mostPlaces = 8  // a line that is in more places than this starts no run
)

func prepare(v *version) *text {
	t := &text{version: v, counts: make(map[line]int, len(v.texts)), aligned: map[string][]run{}}
	for i, content := range v.texts {
		if l := lineOf(content); l != 0 {
			t.rows = append(t.rows, row{line: l, number: i, weight: weigh(content)})
			t.counts[l]++
		}
	}
	return t
}

// takeOrigins gives the rows their origins, once the version has them.
func (t *text) takeOrigins() {
	type sibling struct {
		line   line
		origin *origin
	}
	first := make(map[sibling]int, len(t.rows))
	for i := range t.rows {
		r := &t.rows[i]
		r.origin = t.origins[r.number]
		if j, ok := first[sibling{r.line, r.origin}]; ok {
			r.twin, t.rows[j].twin = true, true
		}
		first[sibling{r.line, r.origin}] = i
	}
}

// locate finds where the lines of edits are in the text.
func (t *text) locate(wanted map[line]bool) {
	t.starts = make(map[line][]int, len(t.rows))
	for i := range t.rows {
		var joined line
		for j := i; j < min(i+widestWrap, len(t.rows)) && joined.len() < 200; j++ {
			joined = joined.join(t.rows[j].line)
			if wanted[joined] && len(t.starts[joined]) <= mostPlaces {
				t.starts[joined] = append(t.starts[joined], i)
			}
		}
	}
}

// A run is a stretch of the file that reads as a stretch of an edit does.
type run struct {
	pairs    []pair
	complete bool // it is a whole hunk
	broken   bool // it passes over a line that was rewritten since
}

// A pair is a row, and the edit's line that it comes from.
type pair struct {
	row  int
	line line
}

// runs returns the longest stretches that an edit and the text have in common.
func (t *text) runs(e lines) []run {
	runs, done := t.aligned[string(e)]
	if done {
		return runs
	}
	covered := map[[2]int]bool{}
	for j := range e.len() {
		places := t.starts[e.at(j).text()]
		if e.at(j)&carried != 0 || len(places) > mostPlaces {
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
			r.complete = !r.broken && e.at(first+1)&hunkStart != 0 && (last == e.len() || e.at(last)&hunkStart != 0)
			runs = append(runs, r)
		}
	}
	t.aligned[string(e)] = runs
	return runs
}

// extend grows a run from row i and line j in one direction, and returns the first line that it could not take.
func (t *text) extend(r *run, e lines, i, j, direction int, covered map[[2]int]bool) int {
	for start := j; ; {
		// A hunk's first line follows nothing.
		if edge := j + max(0, -direction); j < 0 || j >= e.len() || e.at(edge)&hunkStart != 0 && (direction < 0 || j != start) {
			return j
		}
		rows, lines := t.step(e, i, j, direction)
		if rows == 0 {
			rows, _ = t.step(e, i+direction, j+direction, direction)
			if rows == 0 {
				return j
			}
			i, j, r.broken = i+direction, j+direction, true
			continue
		}
		covered[[2]int{min(i, i+(rows-1)*direction), j}] = true
		source := e.at(j)
		for n := range lines {
			source |= e.at(j+n*direction) & carried
		}
		for n := range rows {
			r.pairs = append(r.pairs, pair{i + n*direction, source})
		}
		i, j = i+rows*direction, j+lines*direction
	}
}

// step returns how many rows from i read as how many lines from j: one and
// one, unless a formatter has wrapped them anew. It returns 0 if they differ.
func (t *text) step(e lines, i, j, direction int) (rows, lines int) {
	grow := func(joined, next line) line {
		if direction < 0 {
			return next.text().join(joined)
		}
		return joined.join(next.text())
	}
	var ours, theirs line
	for rows+lines < widestWrap+2 {
		if ours.len() <= theirs.len() {
			if i < 0 || i >= len(t.rows) {
				break
			}
			ours, i, rows = grow(ours, t.rows[i].line), i+direction, rows+1
		} else {
			if j < 0 || j >= e.len() {
				break
			}
			theirs, j, lines = grow(theirs, e.at(j)), j+direction, lines+1
		}
		if ours.len() == theirs.len() {
			if ours == theirs {
				return rows, lines
			}
			break
		}
	}
	return 0, 0
}
