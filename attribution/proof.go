package attribution

import "slices"

// Weights are bytes of telling words; see weigh.
const (
	slightWeight  = 3  // enough where something else shows that the edit is in the commit
	provingWeight = 16 // enough if a fair share of the edit is there
	ampleWeight   = 80 // enough alone
)

// passage is more telling rows than people repeat by chance.
const passage = 4

// A landing is an edit, held against one origin.
type landing struct {
	*edit
	origin *origin
	// spent says that the file held the edit before the origin. An edit lands
	// once, so like text that comes later is somebody else's.
	spent    bool
	standing []line // the lines of some length that the edit still had to its name
	showings []*showing
}

// A showing is what one run shows of a landing.
type showing struct {
	rows    []int
	weight  int
	telling int  // rows that have weight
	revived int  // telling rows that a later edit took out, and that are back
	kept    int  // the weight of rows that the origin only reformatted or moved
	framed  bool // a whole hunk, with lines around it that it found there
}

// hear records an edit's claims.
func (t *trial) hear(e *edit) {
	if e.objection != 0 || e.is(opaque) {
		t.explain(e)
		return
	}
	landings := map[*origin]*landing{}
	for _, r := range t.runs(e.lines) {
		t.split(e, r, landings)
	}
	for _, l := range landings {
		proven := slices.ContainsFunc(l.showings, func(s *showing) bool { return t.proves(l, s) })
		for _, s := range l.showings {
			// One run that proves an edit vouches for its shorter ones, but not for an edit that is spent.
			holds := proven && s.weight >= slightWeight && (!l.spent || t.proves(l, s))
			// A commit that reformats a line does not make it its own, but in a file the line keeps its writer.
			holds = holds || t.entire && s.kept >= provingWeight
			// A long passage that was put aside and brought back is the edit's, unless another wrote it anew.
			holds = holds || s.revived >= 2*passage
			for _, i := range s.rows {
				if t.reasons[i] = tooCommon; holds {
					t.claims[i] = append(t.claims[i], claim{e, s.weight + s.kept + 1})
				}
			}
		}
	}
}

func (t *trial) land(e *edit, o *origin) *landing {
	const someLength = 10
	l := &landing{edit: e, origin: o}
	before, there := t.repo.linesBefore(o), 0
	for i := range e.lines.len() {
		if written := e.lines.at(i); written&carried == 0 && written.len() >= someLength && !e.undone(written, o) {
			l.standing, there = append(l.standing, written.text()), there+min(1, before[written.text()])
		}
	}
	if 3*there <= len(l.standing) || t.isFresh(e, o) {
		return l
	}
	// A new edit may be full of the file's idioms, but then it makes them more frequent.
	for _, written := range l.standing {
		if before[written] > 0 && t.countAfter(o, written) > before[written] {
			there--
		}
	}
	l.spent = 3*there > len(l.standing)
	return l
}

// isFresh reports whether no commit before an origin can have taken the edit.
func (t *trial) isFresh(e *edit, o *origin) bool {
	if o.parent == "" || t.isMaker(e, o) {
		return true
	}
	parent := t.repo.commit(o.parent)
	return parent != nil && e.start/1000 > parent.committed
}

// split weighs the rows of a run that the edit could have written, by origin.
func (t *trial) split(e *edit, r run, landings map[*origin]*landing) {
	frame := 0
	for _, p := range r.pairs {
		if p.line&carried != 0 {
			frame += t.rows[p.row].weight
		}
	}
	showings := map[*origin]*showing{}
	for _, p := range r.pairs {
		row := &t.rows[p.row]
		o := row.origin
		if why := t.bars(e, row, p.line); why != 0 || o == nil {
			t.reasons[p.row] = max(t.reasons[p.row], why)
			continue
		}
		if landings[o] == nil {
			landings[o] = t.land(e, o)
		}
		l, s := landings[o], showings[o]
		if s == nil {
			s = &showing{framed: r.complete && frame >= slightWeight}
			showings[o], l.showings = s, append(l.showings, s)
		}
		s.rows = append(s.rows, p.row)
		before := t.repo.linesBefore(o)
		switch source := p.line.text(); {
		case row.weight == 0:
		case e.undone(source, o):
			if before[row.line] == 0 && !row.twin {
				s.revived++
			}
		case l.spent && before[source] == 1 && t.countAfter(o, source) <= 1:
			s.kept += row.weight
		case before[row.line] == 0 && !row.twin, s.framed && frame >= provingWeight && t.isFresh(e, o) && t.isAdded(row):
			s.weight, s.telling = s.weight+row.weight, s.telling+1
		}
	}
}

func (t *trial) countAfter(o *origin, l line) int {
	if o.commit == nil {
		return t.counts[l]
	}
	return t.repo.linesAfter(o)[l]
}

// isAdded reports whether a row's origin made its text more frequent in the file.
func (t *trial) isAdded(r *row) bool {
	return t.countAfter(r.origin, r.line) > t.repo.linesBefore(r.origin)[r.line]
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
		!t.isMaker(e, o) && o.parent != "":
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

func (t *trial) isMaker(e *edit, o *origin) bool {
	return t.madeBy(o, func(c Citation) bool { return c.Session == e.Session })
}

func (t *trial) proves(l *landing, s *showing) bool {
	switch {
	case s.weight < slightWeight:
		return false
	case l.spent: // unless it was committed in parts
		return s.weight >= ampleWeight && s.telling > passage && 2*s.telling > len(s.rows)
	case s.weight >= ampleWeight && s.telling > 2, s.framed, t.isMaker(l.edit, l.origin):
		return true
	}
	// A person who throws an edit away and writes their own may well repeat one of its lines.
	kept := 0
	for _, other := range l.showings {
		kept += other.telling
	}
	if kept < len(l.standing) {
		kept = max(kept, t.survivors(l))
	}
	if s.weight >= provingWeight {
		return 2*kept > len(l.standing)
	}
	return kept >= len(l.standing) && (t.replaces(l.edit, l.origin) || l.is(whole) && l.lines.len() == len(t.rows))
}

// survivors counts the standing lines that are in the file as the origin left it.
func (t *trial) survivors(l *landing) (n int) {
	for _, written := range l.standing {
		n += min(1, t.countAfter(l.origin, written))
	}
	return n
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
