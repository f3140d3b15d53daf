package attribution

// This file replays a file's edits in order, to learn which lines still stood to whose name.

// someLength is the least length of a line that is counted when an edit is taken as a whole.
const someLength = 10

// noteRemovals tells each edit when its lines were next taken out of the same file.
func (q *Query) noteRemovals(edits []*edit) {
	files := map[string]*replay{}
	for _, e := range edits {
		if e.objection != 0 || e.is(opaque) {
			continue
		}
		if files[e.path] == nil {
			files[e.path] = &replay{map[line][]*edit{}, map[line]uint64{}}
		}
		files[e.path].apply(e)
		e.discard = q.discardOf(e)
	}
}

// A replay is one recorded file, part of the way through its edits.
type replay struct {
	written map[line][]*edit
	lifted  map[line]uint64 // lines that no edit had written, and the session that took each out
}

func (r *replay) apply(e *edit) {
	r.putBack(e)
	for i := range e.removed.len() {
		l := e.removed.at(i)
		if len(r.written[l]) == 0 {
			r.lifted[l] = e.Session
		}
		r.remove(l, e.start)
	}
	if e.is(whole) {
		kept := make(map[line]bool, e.lines.len())
		for i := range e.lines.len() {
			kept[e.lines.at(i).text()] = true
		}
		for l := range r.written {
			if !kept[l] {
				r.remove(l, e.start)
			}
		}
	}
	for i := range e.lines.len() {
		if l := e.lines.at(i); l&carried == 0 {
			r.written[l.text()] = append(r.written[l.text()], e)
		}
	}
}

func (r *replay) remove(l line, when int64) {
	for _, earlier := range r.written[l] {
		if earlier.gone == nil {
			earlier.gone = map[line]int64{}
		}
		earlier.gone[l] = when
	}
	delete(r.written, l)
}

// putBack marks as carried what an edit only restores or moves: somebody else's
// lines, which its session had taken out. A few such lines among new ones are idioms.
func (r *replay) putBack(e *edit) {
	added, back := 0, 0
	for i := range e.lines.len() {
		if l := e.lines.at(i); l&carried == 0 && l.len() >= someLength {
			added++
			if r.lifted[l.text()] == e.Session {
				back++
			}
		}
	}
	if 4*back <= 3*added {
		return
	}
	var marked lines
	for i := range e.lines.len() {
		l := e.lines.at(i)
		if r.lifted[l.text()] == e.Session {
			l |= carried
		}
		marked = marked.with(l)
	}
	e.lines, e.swaps = marked, nil
}

// discardOf returns the step with which an edit's session threw it away before committing anything.
func (q *Query) discardOf(e *edit) *fact {
	for _, f := range q.find(sessionKey(e.Session)) {
		if f.start <= e.start {
			continue
		}
		if f.kind == committed {
			break
		}
		if _, covers := under(e.path, f.path); covers && f.kind == discarded {
			return f
		}
	}
	return nil
}

// undone reports whether a line had been taken out again before an origin was
// first committed. A rebase moves its deadline past the edits of later commits.
func (e *edit) undone(l line, o *origin) bool {
	before := func(when int64) bool { return when != 0 && (o.commit == nil || when/1000 < o.commit.authored) }
	// Git restores no file that it does not have yet.
	return before(e.gone[l.text()]) || e.discard != nil && (e.discard.is(whole) || o.parent != "") && before(e.discard.start)
}
