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
	edits     []*edit
	known     map[line]bool // every line that one of the edits held
	claims    [][]claim
	reasons   []reason
	histories map[string][]*commit // by their tips
}

func (q *Query) newTrial(v *version) *trial {
	t := &trial{Query: q, text: prepare(v), known: map[line]bool{}, histories: map[string][]*commit{}}
	t.claims, t.reasons = make([][]claim, len(t.rows)), make([]reason, len(t.rows))
	return t
}

// gather finds the file's edits by what is known so far, and their lines in the text.
func (t *trial) gather() {
	edits := t.editsOf(t.text)
	if slices.EqualFunc(edits, t.edits, func(a, b *edit) bool { return a.Citation == b.Citation && a.objection == b.objection }) {
		return
	}
	t.edits = edits
	for _, e := range t.edits {
		for i := range e.lines.len() {
			t.known[e.lines.at(i).text()] = true
		}
	}
	t.locate(t.known)
	t.noteRemovals(t.edits)
}

// judge returns a verdict for each line that has an origin.
func (t *trial) judge() []verdict {
	t.takeOrigins()
	verdicts := make([]verdict, len(t.texts))
	t.gather()
	if len(t.edits) == 0 {
		return verdicts
	}
	t.hear()
	t.hearSwaps()
	for i, r := range t.rows {
		verdicts[r.number] = t.decide(i)
	}
	t.fillGaps(verdicts)
	return verdicts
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

func (t *trial) decide(i int) verdict {
	claims, o := t.claims[i], t.rows[i].origin
	if len(claims) == 0 {
		return verdict{reason: t.reasons[i]}
	}
	// Text that was committed, removed and written again is the later writer's.
	if slices.ContainsFunc(claims, func(c claim) bool { return c.Session != claims[0].Session }) {
		if later := slices.DeleteFunc(slices.Clone(claims), func(c claim) bool { return t.cameBack(c.edit, &t.rows[i]) }); len(later) > 0 {
			claims = later
		}
	}
	// To write a whole file that already has the line is to carry it.
	first := claims[0]
	claims = slices.DeleteFunc(claims, func(c claim) bool {
		return c.is(whole) && c.edit != first.edit && c.path == first.path && !first.undone(t.rows[i].line, o) &&
			(c.Session == first.Session || !t.isMaker(c.edit, o) || !c.is(informed))
	})
	best := slices.MaxFunc(claims, func(a, b claim) int { return cmp.Compare(a.weight, b.weight) })
	var rivals, makers []*edit
	for _, c := range claims {
		if 2*c.weight <= best.weight || slices.ContainsFunc(rivals, func(e *edit) bool { return e.Session == c.Session }) {
			continue
		}
		rivals = append(rivals, c.edit)
		if t.isMaker(c.edit, o) {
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
