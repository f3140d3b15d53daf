package attribution

import (
	"cmp"
	"slices"
)

// A line is credited to an edit when all of this holds:
//
//   - The edit succeeded, in this file of this repository, before the commit.
//   - It added the line, and no later edit took it out.
//   - The line is part of a run that proves something: one with enough telling
//     text that the commit brought in, or a whole hunk in its own surroundings.
//   - No other session has as good a claim.

// Weights are bytes of telling words; see weigh.
const (
	slightWeight  = 3  // enough where something else shows that the edit is in the commit
	provingWeight = 16 // enough if a fair share of the edit is there
	ampleWeight   = 80 // enough alone
)

// A reason says why a line has no writer. The higher tells more.
type reason uint8

const (
	noEdit reason = iota
	unreadable
	elsewhere
	tooLate
	inherited
	unconfirmed
	editFailed
	onlyCarried
	tooCommon
)

func (r reason) String() string {
	return [...]string{
		noEdit:      "no recorded edit put this text in this file",
		unreadable:  "a session changed this file with a command whose text is not in the record",
		elsewhere:   "a session wrote this text to a like path, but nothing shows that it was in this repository",
		tooLate:     "a session wrote this text only after it was committed",
		inherited:   "this text is only in turns that a session inherited",
		unconfirmed: "a command holds this text, but the record does not show that it ran",
		editFailed:  "an edit with this text failed",
		onlyCarried: "an edit only carried this text along",
		tooCommon:   "this text is too common, or too little of the edit is left, to prove anything",
	}[r]
}

// A claim is an edit's case for having written a row.
type claim struct {
	*edit
	weight int // of the run that the row is in
}

// A verdict is the answer for one line.
type verdict struct {
	writer *edit
	rivals []*edit // if several sessions have as good a claim
	reason reason
}

type trial struct {
	*Query
	*text
	edits   []*edit
	known   map[line]bool // every line that one of the edits held
	claims  [][]claim
	reasons []reason
}

// judge returns a verdict for each line of v that has an origin.
func (q *Query) judge(v *version) []verdict {
	t := trial{Query: q, text: prepare(v), known: map[line]bool{}}
	t.edits, t.claims, t.reasons = q.editsOf(t.text), make([][]claim, len(t.rows)), make([]reason, len(t.rows))
	verdicts := make([]verdict, len(v.texts))
	if len(t.edits) == 0 {
		return verdicts
	}
	for _, e := range t.edits {
		for i := range e.lines.len() {
			t.known[e.lines.at(i).text()] = true
		}
	}
	t.locate(t.known)
	noteRemovals(t.edits)
	for _, e := range t.edits {
		t.hear(e)
	}
	t.hearSwaps()
	for i, r := range t.rows {
		verdicts[r.number] = t.decide(i)
	}
	t.fillGaps(verdicts)
	return verdicts
}

// A showing is what one run shows of an edit in one origin.
type showing struct {
	origin  *origin
	rows    []int
	weight  int
	telling int  // rows that have weight
	framed  bool // a whole hunk, with lines around it that it found there
}

func (t *trial) hear(e *edit) {
	if e.objection != 0 || e.is(opaque) {
		t.explain(e)
		return
	}
	var showings []*showing
	for _, r := range t.runs(e.lines) {
		showings = append(showings, t.split(e, r)...)
	}
	proven, telling := map[*origin]bool{}, map[*origin]int{}
	for _, s := range showings {
		telling[s.origin] += s.telling
	}
	for _, s := range showings {
		proven[s.origin] = proven[s.origin] || t.proves(e, s, telling[s.origin])
	}
	for _, s := range showings {
		for _, i := range s.rows {
			if proven[s.origin] && s.weight >= slightWeight {
				t.claims[i] = append(t.claims[i], claim{e, s.weight})
			}
			t.reasons[i] = tooCommon
		}
	}
}

// split weighs the rows of a run that the edit could have written, by origin.
func (t *trial) split(e *edit, r run) (showings []*showing) {
	frame := 0
	for _, p := range r.pairs {
		if p.line&carried != 0 {
			frame += t.rows[p.row].weight
		}
	}
	for _, p := range r.pairs {
		row := &t.rows[p.row]
		if why := t.bars(e, row, p.line); why != 0 || row.origin == nil {
			t.reasons[p.row] = max(t.reasons[p.row], why)
			continue
		}
		i := slices.IndexFunc(showings, func(s *showing) bool { return s.origin == row.origin })
		if i < 0 {
			i, showings = len(showings), append(showings, &showing{origin: row.origin, framed: r.complete && frame >= slightWeight})
		}
		s := showings[i]
		s.rows = append(s.rows, p.row)
		if row.weight > 0 && !e.undone(p.line, row.origin) && t.isTelling(e, row, s.framed && frame >= provingWeight) {
			s.weight, s.telling = s.weight+row.weight, s.telling+1
		}
	}
	return showings
}

// bars says why an edit cannot have written a row that it holds, or returns 0.
func (t *trial) bars(e *edit, r *row, l line) reason {
	switch o := r.origin; {
	case o == nil:
		return 0
	case l&carried != 0:
		return onlyCarried
	case e.start >= o.deadline() && !t.madeBy(o, func(c Citation) bool { return c == e.Citation }):
		return tooLate
	case e.is(whole) && o.commit != nil && e.start/1000 > o.commit.authored && o.commit.authored != o.commit.committed && !e.is(informed) &&
		!t.madeBy(o, func(c Citation) bool { return c.Session == e.Session }) && o.parent != "":
		return onlyCarried // the commit may have had the line before it was rebased
	}
	return 0
}

func (t *trial) madeBy(o *origin, is func(Citation) bool) bool {
	if o.commit == nil || t.makings[o.commit.id] == nil {
		return false
	}
	m := t.makings[o.commit.id]
	credits := m.by
	for _, r := range m.from {
		credits = append(slices.Clip(credits), r.By...)
	}
	return slices.ContainsFunc(credits, func(c Credit) bool { return slices.ContainsFunc(c.Citations, is) })
}

// isTelling reports whether a row's text can only have come from the edit. A
// text that the file had already cannot, unless the commit merely reformatted
// or moved it and the edit is older than that.
func (t *trial) isTelling(e *edit, r *row, wellFramed bool) bool {
	had := t.repo.linesBefore(r.origin)[r.line]
	if had == 0 {
		return !r.twin || wellFramed
	}
	parent := t.repo.commit(r.origin.parent)
	if parent == nil {
		return false
	}
	if older := e.start/1000 <= parent.committed; t.counts[r.line] <= had {
		return older && had == 1
	} else if older {
		return false
	}
	return wellFramed
}

func (t *trial) proves(e *edit, s *showing, telling int) bool {
	switch {
	case s.weight < slightWeight:
		return false
	case s.framed, s.weight >= ampleWeight && s.telling > 1:
		return true
	case t.madeBy(s.origin, func(c Citation) bool { return c.Session == e.Session }):
		return true
	}
	// A person who throws an edit away and writes their own may well repeat one of its lines.
	written, kept := t.survival(e, s.origin, telling)
	if s.weight >= provingWeight {
		return 3*kept > written
	}
	return kept >= written && (t.replaces(e, s.origin) || e.is(whole) && e.lines.len() == len(t.rows))
}

// survival counts the lines of some length that an edit still had to its name
// at an origin, and those of them that the origin's file has.
func (t *trial) survival(e *edit, o *origin, telling int) (written, kept int) {
	const someLength = 10
	var standing []line
	for i := range e.lines.len() {
		if l := e.lines.at(i); l&carried == 0 && l.len() >= someLength && !e.undone(l, o) {
			standing = append(standing, l.text())
		}
	}
	for _, l := range standing {
		if t.counts[l] > 0 || telling < len(standing) && t.repo.linesAfter(o)[l] > 0 {
			kept++
		}
	}
	return len(standing), max(kept, telling)
}

// replaces reports whether a line that the edit removed was there before an origin, and is gone.
func (t *trial) replaces(e *edit, o *origin) bool {
	for i := range e.removed.len() {
		if l := e.removed.at(i); t.counts[l] < t.repo.linesBefore(o)[l] || t.counts[l] == 0 && t.known[l] {
			return true
		}
	}
	return false
}

// explain gives an edit's objection as the reason for the rows that it would have claimed.
func (t *trial) explain(e *edit) {
	for _, r := range t.runs(e.lines) {
		for _, p := range r.pairs {
			if p.line&carried == 0 && (len(r.pairs) > 2 || t.rows[p.row].weight >= provingWeight/2) {
				t.reasons[p.row] = max(t.reasons[p.row], e.objection)
			}
		}
	}
	if !e.is(opaque) || e.objection != 0 {
		return
	}
	const day = 24 * hour
	for i, r := range t.rows {
		if o := r.origin; o != nil && e.start < o.deadline() && (o.commit == nil || o.deadline()-e.start < day) {
			t.reasons[i] = max(t.reasons[i], unreadable)
		}
	}
}

// hearSwaps credits edits of part of a line. Undoing one must give a line that
// the file really had and has no more, so even a short part proves it.
func (t *trial) hearSwaps() {
	var swappers []*edit
	for _, e := range t.edits {
		for i := 0; i+1 < e.swaps.len() && e.objection == 0; i += 2 {
			if now := e.swaps.at(i + 1); t.counts[now] == 0 && e.gone[now] == 0 {
				swappers = append(swappers, e)
				break
			}
		}
	}
	for i, r := range t.rows {
		if len(swappers) == 0 || r.origin == nil || len(t.claims[i]) > 0 || r.line.len() >= longest || r.weight < slightWeight {
			continue
		}
		parts := newSplitter(t.texts[r.number])
		for _, e := range swappers {
			if t.bars(e, &r, 0) == 0 && t.swapped(e, r, parts) {
				t.claims[i] = append(t.claims[i], claim{e, r.weight})
			}
		}
	}
}

func (t *trial) swapped(e *edit, r row, parts splitter) bool {
	for i := 0; i+1 < e.swaps.len(); i += 2 {
		for _, was := range parts.undo(e.swaps.at(i+1), e.swaps.at(i)) {
			before := t.repo.linesBefore(r.origin)
			if before[r.line] > 0 || r.twin {
				return false
			}
			if t.counts[was] < before[was] || t.counts[was] == 0 && t.known[was] {
				// A short swap also explains a person's like change long after.
				parent := t.repo.commit(r.origin.parent)
				return e.swaps.at(i+1).len() >= provingWeight || parent == nil || e.start/1000 >= parent.committed-24*3600
			}
		}
	}
	return false
}

func (t *trial) decide(i int) verdict {
	claims, o := t.claims[i], t.rows[i].origin
	if len(claims) == 0 {
		return verdict{reason: t.reasons[i]}
	}
	// To write a whole file that already has the line is to carry it.
	first := claims[0]
	claims = slices.DeleteFunc(claims, func(c claim) bool {
		return c.is(whole) && c.edit != first.edit && c.path == first.path && !first.undone(t.rows[i].line, o) &&
			(c.Session == first.Session || !t.madeBy(o, func(by Citation) bool { return by.Session == c.Session }) || !c.is(informed))
	})
	best := slices.MaxFunc(claims, func(a, b claim) int { return cmp.Compare(a.weight, b.weight) })
	var rivals, makers []*edit
	for _, c := range claims {
		if 2*c.weight <= best.weight || slices.ContainsFunc(rivals, func(e *edit) bool { return e.Session == c.Session }) {
			continue
		}
		if rivals = append(rivals, c.edit); t.madeBy(o, func(by Citation) bool { return by.Session == c.Session }) {
			makers = append(makers, c.edit)
		}
	}
	switch {
	case len(rivals) == 1:
		return verdict{writer: best.edit}
	case len(makers) == 1 && !slices.ContainsFunc(rivals, func(e *edit) bool { return e.start > makers[0].start }):
		return verdict{writer: makers[0]}
	case t.rows[i].weight == 0:
		return verdict{reason: tooCommon}
	}
	return verdict{rivals: rivals}
}

// fillGaps gives blank lines the verdict of the lines around them, where those agree.
func (t *trial) fillGaps(verdicts []verdict) {
	for i := 1; i < len(t.rows); i++ {
		above, below := t.rows[i-1], t.rows[i]
		a, b := verdicts[above.number], verdicts[below.number]
		for n := above.number + 1; n < below.number; n++ {
			switch {
			case a.agrees(b) && t.origins[n] == above.origin && t.origins[n] == below.origin:
				verdicts[n] = a
			case a.writer == nil && a.rivals == nil && t.origins[n] == above.origin:
				verdicts[n] = a
			case b.writer == nil && b.rivals == nil && t.origins[n] == below.origin:
				verdicts[n] = b
			default:
				verdicts[n] = verdict{reason: tooCommon}
			}
		}
	}
}

func (v verdict) agrees(other verdict) bool {
	if v.writer != nil && other.writer != nil {
		return v.writer.Session == other.writer.Session
	}
	return v.writer == other.writer && v.reason == other.reason && slices.Equal(v.rivals, other.rivals)
}
