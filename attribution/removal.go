package attribution

import (
	"ctx/attribution/internal/facts"
	"ctx/attribution/internal/git"
)

// This file replays a file's edits in order, to learn which of each edit's lines were later removed.

// substantialLength is the length below which a line is left out when an edit's lines are counted.
const substantialLength = 10

// noteRemovals tells each edit when its lines were next taken out of the same file.
func (q *Query) noteRemovals(edits []*edit) {
	files := map[string]*replay{}
	for _, e := range edits {
		if e.objection != 0 || e.Is(facts.TextUnknown) {
			continue
		}
		if files[e.Path] == nil {
			files[e.Path] = &replay{map[facts.Line][]*edit{}, map[facts.Line]uint64{}}
		}
		files[e.Path].apply(e)
		e.discard = q.discardOf(e)
	}
}

// A replay is one recorded file, part of the way through its edits.
type replay struct {
	written  map[facts.Line][]*edit // the lines in the file now, and the edits that added each
	takenOut map[facts.Line]uint64  // lines that no edit had written, and the session that took each out
}

func (r *replay) apply(e *edit) {
	r.markRestored(e)
	for i := range e.Removed.Len() {
		l := e.Removed.At(i)
		if len(r.written[l]) == 0 {
			r.takenOut[l] = e.Session
		}
		r.remove(l, e.Start)
	}
	if e.Is(facts.WholeFile) {
		kept := make(map[facts.Line]bool, e.Lines.Len())
		for i := range e.Lines.Len() {
			kept[e.Lines.At(i).Text()] = true
		}
		for l := range r.written {
			if !kept[l] {
				r.remove(l, e.Start)
			}
		}
	}
	for i := range e.Lines.Len() {
		if l := e.Lines.At(i); l&facts.Unchanged == 0 {
			r.written[l.Text()] = append(r.written[l.Text()], e)
		}
	}
}

func (r *replay) remove(l facts.Line, when int64) {
	for _, earlier := range r.written[l] {
		if earlier.removedAt == nil {
			earlier.removedAt = map[facts.Line]int64{}
		}
		earlier.removedAt[l] = when
	}
	delete(r.written, l)
}

// markRestored handles an edit that mostly puts back somebody else's lines, which its session had
// taken out, as in a move. It marks those lines as unchanged. If only a few of its lines are like
// that, they are just common ones.
func (r *replay) markRestored(e *edit) {
	added, back := 0, 0
	for i := range e.Lines.Len() {
		if l := e.Lines.At(i); l&facts.Unchanged == 0 && l.Len() >= substantialLength {
			added++
			if r.takenOut[l.Text()] == e.Session {
				back++
			}
		}
	}
	if 4*back <= 3*added {
		return
	}
	var marked facts.Lines
	for i := range e.Lines.Len() {
		l := e.Lines.At(i)
		if r.takenOut[l.Text()] == e.Session {
			l |= facts.Unchanged
		}
		marked = marked.With(l)
	}
	e.Lines, e.Replacements = marked, nil
}

// discardOf returns the command with which an edit's session threw it away before committing anything.
func (q *Query) discardOf(e *edit) *facts.Fact {
	for _, f := range q.find(facts.SessionKey(e.Session), func(f *facts.Fact) bool { return f.Start > e.Start }) {
		if f.Kind == facts.Committed {
			break
		}
		if _, covers := under(e.Path, f.Path); covers && f.Kind == facts.Discarded {
			return f
		}
	}
	return nil
}

// wasUndone reports whether an edit's line had been removed again, or the edit discarded, before an
// origin was committed. It goes by the author time, since a rebase moves the commit time past the
// edits of later commits.
func (e *edit) wasUndone(l facts.Line, o *git.Origin) bool {
	before := func(when int64) bool { return when != 0 && (o.Commit == nil || when/1000 < o.Commit.Authored) }
	// git restore and its like leave an untracked file alone; only rm discards that.
	return before(e.removedAt[l.Text()]) || e.discard != nil && (e.discard.Is(facts.WholeFile) || o.Parent != "") && before(e.discard.Start)
}
