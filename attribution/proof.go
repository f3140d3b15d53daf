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
	pairs     []pair
	complete  bool // the run is a whole hunk
	frame     int  // if so, the weight of the lines that it found around it
	promising bool // it would prove something if all its rows were telling

	weight  int // of the telling rows
	telling int
	revived int // rows that a later edit took out, and that are back
	kept    int // the weight of rows that the origin only reformatted or moved
}

// hear records the claims of all edits.
func (t *trial) hear() {
	var landings []*landing
	var origins []*origin
	for _, e := range t.edits {
		if e.objection != 0 || e.is(opaque) {
			t.explain(e)
			continue
		}
		for _, l := range t.landings(e) {
			// Most are a few common lines, for which Git need not be asked.
			if t.isMaker(e, l.origin) || slices.ContainsFunc(l.showings, func(s *showing) bool { return s.promising }) {
				landings, origins = append(landings, l), append(origins, l.origin)
			}
		}
	}
	t.repo.loadBefore(origins...)
	for _, l := range landings {
		t.claim(l)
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
		showings, weights := map[*origin]*showing{}, map[*origin]int{}
		for _, p := range r.pairs {
			row := &t.rows[p.row]
			o := row.origin
			if why := t.bars(e, row, p.line); why != 0 || o == nil {
				t.reasons[p.row] = max(t.reasons[p.row], why)
				continue
			}
			if showings[o] == nil {
				i := slices.IndexFunc(landings, func(l *landing) bool { return l.origin == o })
				if i < 0 {
					i, landings = len(landings), append(landings, &landing{edit: e, origin: o})
				}
				showings[o] = &showing{complete: r.complete, frame: frame}
				landings[i].showings = append(landings[i].showings, showings[o])
			}
			s := showings[o]
			weights[o] += row.weight
			s.pairs, t.reasons[p.row] = append(s.pairs, p), tooCommon
			s.promising = weights[o] >= provingWeight || weights[o] >= slightWeight && r.complete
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
		case proven && s.weight >= slightWeight && (!l.spent || t.proves(l, s)):
		// A commit that reformats a line does not make it its own, but in a file the line keeps its writer.
		case t.entire && s.kept >= provingWeight:
		// A passage that was put aside and brought back is the edit's, unless another wrote it anew.
		case s.revived >= 2*passage, s.revived > 1 && t.isMaker(l.edit, l.origin):
		default:
			continue
		}
		for _, p := range s.pairs {
			t.claims[p.row] = append(t.claims[p.row], claim{l.edit, s.weight + s.kept + 1})
		}
	}
}

// settle works out what stood of an edit at an origin, and whether it was spent.
func (t *trial) settle(l *landing) {
	const someLength = 10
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

// isFresh reports whether no commit before an origin can have taken the edit.
func (t *trial) isFresh(e *edit, o *origin) bool {
	if o.parent == "" || t.isMaker(e, o) {
		return true
	}
	parent := t.repo.commit(o.parent)
	return parent != nil && e.start/1000 > parent.committed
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
		return s.weight >= ampleWeight && s.telling > passage && 2*s.telling > len(s.pairs)
	case s.weight >= ampleWeight && s.telling > 2, s.frame >= slightWeight, t.isMaker(l.edit, l.origin):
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
	return kept >= len(l.standing) && s.complete && (t.replaces(l.edit, l.origin) || s.weight >= 2*slightWeight && t.isFresh(l.edit, l.origin))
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
