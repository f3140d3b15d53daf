package attribution

import (
	"cmp"
	"slices"

	"ctx/attribution/internal/facts"
	"ctx/attribution/internal/git"
)

// A line is credited to an edit when all of this holds:
//
//   - The edit succeeded, in this file of this repository, before the commit (edits.go).
//   - It added the line, and no later edit took the line out (removal.go).
//   - The line is in a run of lines that a person is unlikely to have typed too: either
//     the run has enough distinctive text that was new in the commit, or it is a whole
//     hunk between the same neighbours as in the edit (proof.go).
//   - No other session has as good a claim (decide).

// A reason says why a line has no writer. Where several apply, the highest is
// given, as it is the most specific. As an objection to an edit, 0 means none.
type reason uint8

const (
	noEdit reason = iota
	unreadable
	elsewhere
	tooLate
	inherited
	unconfirmed
	editFailed
	notChanged
	tooCommon
)

func (r reason) String() string {
	return [...]string{
		noEdit:      "no recorded edit put this text in this file",
		unreadable:  "a session changed this file with a command whose text is not in the record",
		elsewhere:   "a session wrote this text to a similar path, but nothing shows that it was in this repository",
		tooLate:     "a session wrote this text only after it was committed",
		inherited:   "this text is only in turns that a session inherited",
		unconfirmed: "a command holds this text, but the record does not show that it ran",
		editFailed:  "an edit with this text failed",
		notChanged:  "an edit only carried this text along",
		tooCommon:   "this text is too common, or too little of the edit is left, to prove anything",
	}[r]
}

// A claim says that an edit has enough evidence to have written a row. A row may have several.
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

// A judge decides who wrote the lines of one version of a file.
type judge struct {
	*Query
	*text
	edits     []*edit
	editLines map[facts.Line]bool      // every line that one of the edits held
	claims    [][]claim                // by row
	reasons   []reason                 // by row: why it has no writer, should it get no claim
	histories map[string][]*git.Commit // the answers of history
}

func (q *Query) newJudge(v *version) *judge {
	j := &judge{Query: q, text: newText(v), editLines: map[facts.Line]bool{}, histories: map[string][]*git.Commit{}}
	j.claims, j.reasons = make([][]claim, len(j.rows)), make([]reason, len(j.rows))
	return j
}

// loadEdits finds the file's edits, and where their lines are in the text. It can be called again
// when more is known, such as the file's former names.
func (j *judge) loadEdits() {
	edits := j.editsOf(j.text)
	if slices.EqualFunc(edits, j.edits, func(a, b *edit) bool { return a.Citation == b.Citation && a.objection == b.objection }) {
		return
	}
	j.edits = edits
	for _, e := range j.edits {
		for i := range e.Lines.Len() {
			j.editLines[e.Lines.At(i).Text()] = true
		}
	}
	j.locate(j.editLines)
	j.noteRemovals(j.edits)
}

// verdicts returns a verdict for each line that has an origin.
func (j *judge) verdicts() []verdict {
	j.takeOrigins()
	verdicts := make([]verdict, len(j.texts))
	j.loadEdits()
	if len(j.edits) == 0 {
		return verdicts
	}
	j.claimWholeLines()
	j.claimPartialEdits()
	for i, r := range j.rows {
		verdicts[r.number] = j.decide(i)
	}
	j.fillBlankLines(verdicts)
	return verdicts
}

// noteObjection handles an edit that cannot earn credit: it records why on the rows that the edit
// might have written.
func (j *judge) noteObjection(e *edit) {
	for _, r := range j.runs(e.Lines) {
		for _, p := range r.pairs {
			if p.line&facts.Unchanged == 0 && (len(r.pairs) > 2 || j.rows[p.row].weight >= provingWeight/2) {
				j.reasons[p.row] = max(j.reasons[p.row], e.objection)
			}
		}
	}
	if !e.Is(facts.TextUnknown) || e.objection != 0 {
		return
	}
	const day = 24 * facts.Hour
	for i, r := range j.rows {
		if o := r.origin; o != nil && e.Start < o.Deadline() && (o.Commit == nil || o.Deadline()-e.Start < day) {
			j.reasons[i] = max(j.reasons[i], unreadable)
		}
	}
}

// decide chooses among the claims to row i.
func (j *judge) decide(i int) verdict {
	claims, o := j.claims[i], j.rows[i].origin
	if len(claims) == 0 {
		return verdict{reason: j.reasons[i]}
	}
	// Text that was committed, removed and written again is the later writer's.
	if slices.ContainsFunc(claims, func(c claim) bool { return c.Session != claims[0].Session }) {
		if later := slices.DeleteFunc(slices.Clone(claims), func(c claim) bool { return j.cameBack(c.edit, &j.rows[i]) }); len(later) > 0 {
			claims = later
		}
	}
	// Rewriting a whole file does not make a session the writer of lines that were already in it.
	first := claims[0]
	claims = slices.DeleteFunc(claims, func(c claim) bool {
		return c.Is(facts.WholeFile) && c.edit != first.edit && c.Path == first.Path && !first.wasUndone(j.rows[i].line, o) &&
			(c.Session == first.Session || !j.sessionCommitted(c.edit, o) || !c.Is(facts.OldTextKnown))
	})
	best := slices.MaxFunc(claims, func(a, b claim) int { return cmp.Compare(a.weight, b.weight) })
	var rivals, committers []*edit
	for _, c := range claims {
		if 2*c.weight <= best.weight || slices.ContainsFunc(rivals, func(e *edit) bool { return e.Session == c.Session }) {
			continue
		}
		rivals = append(rivals, c.edit)
		if j.sessionCommitted(c.edit, o) {
			committers = append(committers, c.edit)
		}
	}
	switch {
	case len(rivals) == 1:
		return verdict{writer: best.edit}
	case len(committers) == 1 && !slices.ContainsFunc(rivals, func(e *edit) bool { return e.Start > committers[0].Start }):
		return verdict{writer: committers[0]}
	case j.rows[i].weight == 0:
		return verdict{reason: tooCommon}
	}
	return verdict{rivals: rivals}
}

// fillBlankLines gives blank lines the verdict of the lines around them, where those agree.
func (j *judge) fillBlankLines(verdicts []verdict) {
	for i := 1; i < len(j.rows); i++ {
		above, below := j.rows[i-1], j.rows[i]
		a, b := verdicts[above.number], verdicts[below.number]
		for n := above.number + 1; n < below.number; n++ {
			switch {
			case a.agrees(b) && j.origins[n] == above.origin && j.origins[n] == below.origin:
				verdicts[n] = a
			case a.writer == nil && a.rivals == nil && j.origins[n] == above.origin:
				verdicts[n] = a
			case b.writer == nil && b.rivals == nil && j.origins[n] == below.origin:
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
