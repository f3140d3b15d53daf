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
	spent     bool
	standing  []line // the lines of some length that the edit still had to its name
	showings  []*showing
	promising bool // it could prove something if all its rows were telling
	shown     int  // the weight of all its rows
}

// A showing is what one run shows of a landing.
type showing struct {
	*landing
	pairs    []pair
	complete bool // the run is a whole hunk
	frame    int  // if so, the weight of the lines that it found around it
	placed   bool // that, or being all of the file, ties it to one place

	weight  int // of the telling rows
	telling int
	revived int // rows that a later edit took out, and that are back
	kept    int // the weight of rows that the origin only reformatted or moved
}

// hear records the claims of all edits.
func (t *trial) hear() {
	for _, e := range t.edits {
		if e.objection != 0 || e.is(opaque) {
			t.explain(e)
			continue
		}
		for _, l := range t.landings(e) {
			// Most are a few common lines, for which Git need not be asked.
			if l.promising || t.isMaker(e, l.origin) {
				t.claim(l)
			}
		}
	}
}

// landings sorts the rows that an edit could have written by origin and by run.
func (t *trial) landings(e *edit) (landings []*landing) {
	for _, r := range t.runs(e.lines) {
		frame := 0
		for _, p := range r.pairs {
			if p.line&carried != 0 && r.complete {
				frame += t.rows[p.row].weight
			}
		}
		placed := r.complete && (frame >= 2*slightWeight || e.is(whole) && len(r.pairs) == len(t.rows))
		var showings []*showing
		for _, p := range r.pairs {
			row := &t.rows[p.row]
			o := row.origin
			if why := t.bars(e, row, p.line); why != 0 || o == nil {
				t.reasons[p.row] = max(t.reasons[p.row], why)
				continue
			}
			at := slices.IndexFunc(showings, func(s *showing) bool { return s.origin == o })
			if at < 0 {
				i := slices.IndexFunc(landings, func(l *landing) bool { return l.origin == o })
				if i < 0 {
					i, landings = len(landings), append(landings, &landing{edit: e, origin: o})
				}
				at, showings = len(showings), append(showings, &showing{landing: landings[i], complete: r.complete, frame: frame, placed: placed})
				landings[i].showings = append(landings[i].showings, showings[at])
			}
			s := showings[at]
			s.pairs, t.reasons[p.row] = append(s.pairs, p), tooCommon
			s.shown += row.weight
			s.promising = s.promising || placed || s.shown >= provingWeight || s.shown >= slightWeight && r.complete
		}
	}
	return landings
}

func (t *trial) claim(l *landing) {
	t.settle(l)
	for _, s := range l.showings {
		t.weigh(l, s)
	}
	proven := slices.ContainsFunc(l.showings, func(s *showing) bool { return t.proves(l, s) })
	for _, s := range l.showings {
		switch {
		// One run that proves an edit vouches for its shorter ones, unless the edit is spent.
		case proven && s.weight >= slightWeight && (!l.spent || t.proves(l, s)) && t.isTimely(l, s):
		case t.isExact(l, s):
		// A commit that reformats a line does not make it its own, but in a file the line keeps its writer.
		case t.entire && s.kept >= provingWeight:
		// A passage that was put aside and brought back is the edit's, unless another wrote it anew.
		case s.revived >= 2*passage, s.revived > 1 && t.isMaker(l.edit, l.origin):
		default:
			continue
		}
		for _, p := range s.pairs {
			if t.predates(&t.rows[p.row], l.edit) {
				t.reasons[p.row] = tooLate
			} else {
				t.claims[p.row] = append(t.claims[p.row], claim{l.edit, s.weight + s.kept + 1})
			}
		}
	}
}

// isTimely holds an edit that is small enough for a person to repeat against the file's history.
func (t *trial) isTimely(l *landing, s *showing) bool {
	telling := 0
	for _, other := range l.showings {
		telling += other.telling
	}
	return telling > 2 || !slices.ContainsFunc(s.pairs, func(p pair) bool { return !t.isDue(l.edit, &t.rows[p.row]) })
}

// isExact reports whether an origin made the very change of a hunk, in its one
// place, and is the first that could. That proves even a line such as "return true".
func (t *trial) isExact(l *landing, s *showing) bool {
	if !s.placed || l.origin.cut || !t.isFresh(l.edit, l.origin) || slices.ContainsFunc(l.showings, func(other *showing) bool {
		return other != s && other.placed && other.pairs[0].line == s.pairs[0].line && other.frame == s.frame
	}) {
		return false
	}
	worded := false
	for _, p := range s.pairs {
		r := &t.rows[p.row]
		if l.undone(p.line, l.origin) || t.counts[r.line] <= t.repo.linesBefore(l.origin)[r.line] || !t.isAdded(r) {
			return false
		}
		worded = worded || r.weight > 0 || r.line.len() >= someLength
	}
	return worded
}

// settle works out what stood of an edit at an origin, and whether it was spent.
func (t *trial) settle(l *landing) {
	o := l.origin
	before, there := t.repo.linesBefore(o), 0
	for i := range l.lines.len() {
		if written := l.lines.at(i); written&carried == 0 && written.len() >= someLength && !l.undone(written, o) {
			l.standing, there = append(l.standing, written.text()), there+min(1, before[written.text()])
		}
	}
	if 3*there <= len(l.standing) || t.isFresh(l.edit, o) {
		return
	}
	// A new edit may be full of the file's idioms, but then it makes them more frequent.
	for _, written := range l.standing {
		if before[written] > 0 && t.counts[written] > before[written] && t.countAfter(o, written) > before[written] {
			there--
		}
	}
	l.spent = 3*there > len(l.standing)
}

// weigh counts the rows of a showing whose text can only have come from the edit.
func (t *trial) weigh(l *landing, s *showing) {
	o := l.origin
	before := t.repo.linesBefore(o)
	for _, p := range s.pairs {
		row := &t.rows[p.row]
		novel := before[row.line] == 0 && !row.twin
		switch source := p.line.text(); {
		case row.weight == 0:
		case l.undone(source, o):
			if novel {
				s.revived++
			}
		case l.spent && before[source] == 1 && t.isSoleHeir(row, source):
			s.kept += row.weight
		case novel, s.frame >= provingWeight && t.isFresh(l.edit, o) && t.isAdded(row):
			s.weight, s.telling = s.weight+row.weight, s.telling+1
		}
	}
}

// isSoleHeir reports whether a row is all that its origin left of a line, and not a copy of it.
func (t *trial) isSoleHeir(r *row, was line) bool {
	left := 0 // if the row is a part of the line, wrapped anew
	if r.line == was {
		left = 1
	}
	return t.counts[was] == left && t.countAfter(r.origin, was) == left
}

func (t *trial) countAfter(o *origin, l line) int {
	if o.commit == nil {
		return t.counts[l]
	}
	return t.repo.linesAt(o.commit.id, o.path)[l]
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
	case e.is(whole) && !e.is(informed) && o.cut:
		return onlyCarried // nothing tells what the file held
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
		return s.weight >= ampleWeight && s.telling > passage && 2*s.telling > len(s.pairs)
	case s.weight >= ampleWeight && s.telling > 2, s.frame >= slightWeight, t.isMaker(l.edit, l.origin):
		return true
	}
	// A person who throws an edit away and writes their own may well repeat one of its lines.
	kept, weight := 0, 0
	for _, other := range l.showings {
		kept, weight = kept+other.telling, weight+other.weight
	}
	if kept < len(l.standing) {
		kept = max(kept, t.survivors(l))
	}
	if weight >= provingWeight {
		return 2*kept > len(l.standing)
	}
	return kept >= len(l.standing) && s.complete && (t.replaces(l.edit, l.origin) || s.weight >= 2*slightWeight)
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
