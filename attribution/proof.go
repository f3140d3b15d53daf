package attribution

import (
	"slices"

	"ctx/attribution/internal/facts"
	"ctx/attribution/internal/git"
)

// This file decides whether the rows that match an edit are evidence that the edit
// wrote them, or could as well have been typed by somebody else.

// chanceRows is the most distinctive rows in a run that somebody might repeat by chance.
const chanceRows = 4

// An overlap is the rows of one origin that match one edit.
type overlap struct {
	*edit
	origin      *git.Origin
	pieces      []*piece
	totalWeight int  // the weight of all its rows
	mayProve    bool // it could be proof, if all its rows turn out to be new in the origin

	// The rest is set by compareWithParent.

	// remaining has the lines that the edit added and that no later edit had removed,
	// leaving out short ones.
	remaining []facts.Line
	// committedEarlier says that the file already had the edit before the origin. An edit
	// is committed only once, so the same text in a later commit is somebody else's.
	committedEarlier bool
}

// A piece is the part of an overlap that lies in one run.
type piece struct {
	pairs         []pair
	wholeHunk     bool // the run is a whole hunk
	contextWeight int  // if so, the weight of the hunk's unchanged lines
	anchored      bool // it fits only here: it has enough unchanged lines, or is the whole file

	// The rest is set by measure.

	newWeight         int // of the rows that are new in the origin
	newRows           int // the number of those rows
	restoredRows      int // rows that a later edit took out, and that are back
	reformattedWeight int // the weight of the rows that the origin only reformatted or moved
}

// claimWholeLines lets each edit claim the rows that it can be shown to have written.
func (j *judge) claimWholeLines() {
	for _, e := range j.edits {
		if e.objection != 0 || e.Is(facts.TextUnknown) {
			j.noteObjection(e)
			continue
		}
		for _, ov := range j.overlaps(e) {
			// Most overlaps are a few common lines, which are not worth reading older versions for.
			if ov.mayProve || j.sessionCommitted(e, ov.origin) {
				j.claim(ov)
			}
		}
	}
}

// overlaps groups the rows that an edit could have written by origin, and within that by run.
func (j *judge) overlaps(e *edit) (overlaps []*overlap) {
	for _, r := range j.runs(e.Lines) {
		context := 0
		for _, p := range r.pairs {
			if p.line&facts.Unchanged != 0 && r.wholeHunk {
				context += j.rows[p.row].weight
			}
		}
		anchored := r.wholeHunk && (context >= 2*slightWeight || e.Is(facts.WholeFile) && len(r.pairs) == len(j.rows))
		pieces := map[*git.Origin]*piece{}
		for _, p := range r.pairs {
			row := &j.rows[p.row]
			o := row.origin
			if why := j.whyNotWriter(e, row, p.line); why != 0 || o == nil {
				j.reasons[p.row] = max(j.reasons[p.row], why)
				continue
			}
			i := slices.IndexFunc(overlaps, func(ov *overlap) bool { return ov.origin == o })
			if i < 0 {
				i = len(overlaps)
				overlaps = append(overlaps, &overlap{edit: e, origin: o})
			}
			pc := pieces[o]
			if pc == nil {
				pc = &piece{wholeHunk: r.wholeHunk, contextWeight: context, anchored: anchored}
				pieces[o] = pc
				overlaps[i].pieces = append(overlaps[i].pieces, pc)
			}
			pc.pairs = append(pc.pairs, p)
			j.reasons[p.row] = tooCommon // unless the piece turns out to be proof
			ov := overlaps[i]
			ov.totalWeight += row.weight
			ov.mayProve = ov.mayProve || anchored || ov.totalWeight >= provingWeight || ov.totalWeight >= slightWeight && r.wholeHunk
		}
	}
	return overlaps
}

// claim adds a claim to the rows of each piece that has enough evidence.
func (j *judge) claim(ov *overlap) {
	j.compareWithParent(ov)
	for _, pc := range ov.pieces {
		j.measure(ov, pc)
	}
	proven := slices.ContainsFunc(ov.pieces, func(pc *piece) bool { return j.proves(ov, pc) })
	for _, pc := range ov.pieces {
		switch {
		// Once one piece proves that the origin has the edit, its shorter pieces count too.
		// If the edit was committed earlier, each piece must be proof by itself.
		case proven && pc.newWeight >= slightWeight && (!ov.committedEarlier || j.proves(ov, pc)) && j.isLargeOrTimely(ov, pc):
		case j.isExactHunk(ov, pc):
		// A reformatted line keeps its writer when a file is blamed. When the reformatting
		// commit is blamed, that writer had no part in it.
		case j.wholeFile && pc.reformattedWeight >= provingWeight:
		// Lines that were removed and brought back, as by git stash, are still the edit's.
		case pc.restoredRows >= 2*chanceRows, pc.restoredRows > 1 && j.sessionCommitted(ov.edit, ov.origin):
		default:
			continue
		}
		for _, p := range pc.pairs {
			if j.isOlderThanEdit(&j.rows[p.row], ov.edit) {
				j.reasons[p.row] = tooLate
			} else {
				j.claims[p.row] = append(j.claims[p.row], claim{ov.edit, pc.newWeight + pc.reformattedWeight + 1})
			}
		}
	}
}

// isLargeOrTimely reports whether an edit has more new rows than a person would repeat by chance,
// or else passes isTimely for each row of the piece.
func (j *judge) isLargeOrTimely(ov *overlap, pc *piece) bool {
	newRows := 0
	for _, other := range ov.pieces {
		newRows += other.newRows
	}
	return newRows > 2 || !slices.ContainsFunc(pc.pairs, func(p pair) bool { return !j.isTimely(ov.edit, &j.rows[p.row]) })
}

// isExactHunk reports whether the origin made exactly the change of a hunk, in the only place where
// the hunk fits, and is the first commit after the edit. That is proof even for a line as common as
// "return true".
func (j *judge) isExactHunk(ov *overlap, pc *piece) bool {
	if !pc.anchored || ov.origin.Shallow || !j.isFirstChance(ov.edit, ov.origin) || slices.ContainsFunc(ov.pieces, func(other *piece) bool {
		return other != pc && other.anchored && other.pairs[0].line == pc.pairs[0].line && other.contextWeight == pc.contextWeight
	}) {
		return false
	}
	substantial := false
	for _, p := range pc.pairs {
		r := &j.rows[p.row]
		if ov.wasUndone(p.line, ov.origin) || j.counts[r.line] <= j.repo.linesBefore(ov.origin)[r.line] || !j.isAdded(r) {
			return false
		}
		substantial = substantial || r.weight > 0 || r.line.Len() >= substantialLength
	}
	return substantial
}

// compareWithParent sets an overlap's remaining and committedEarlier. An edit was committed earlier
// if the file had over a third of its remaining lines before the origin.
func (j *judge) compareWithParent(ov *overlap) {
	o := ov.origin
	before, present := j.repo.linesBefore(o), 0
	for i := range ov.Lines.Len() {
		if written := ov.Lines.At(i); written&facts.Unchanged == 0 && written.Len() >= substantialLength && !ov.wasUndone(written, o) {
			ov.remaining, present = append(ov.remaining, written.Text()), present+min(1, before[written.Text()])
		}
	}
	if 3*present <= len(ov.remaining) || j.isFirstChance(ov.edit, o) {
		return
	}
	// A new edit may repeat lines that the file already had, but then the origin adds more of them.
	for _, written := range ov.remaining {
		if before[written] > 0 && j.counts[written] > before[written] && j.countAfter(o, written) > before[written] {
			present--
		}
	}
	ov.committedEarlier = 3*present > len(ov.remaining)
}

// measure sorts a piece's rows into new, restored and reformatted ones, and adds them up.
func (j *judge) measure(ov *overlap, pc *piece) {
	o := ov.origin
	before := j.repo.linesBefore(o)
	for _, p := range pc.pairs {
		row := &j.rows[p.row]
		novel := before[row.line] == 0 && !row.duplicated
		switch source := p.line.Text(); {
		case row.weight == 0:
		case ov.wasUndone(source, o):
			if novel {
				pc.restoredRows++
			}
		case ov.committedEarlier && before[source] == 1 && j.isMovedNotCopied(row, source):
			pc.reformattedWeight += row.weight
		case novel, pc.contextWeight >= provingWeight && j.isFirstChance(ov.edit, o) && j.isAdded(row):
			pc.newWeight, pc.newRows = pc.newWeight+row.weight, pc.newRows+1
		}
	}
}

// isMovedNotCopied reports whether a row is all that is left of the line was, rather than a second
// copy of it.
func (j *judge) isMovedNotCopied(r *row, was facts.Line) bool {
	left := 0 // if the row is a part of the line, wrapped anew
	if r.line == was {
		left = 1
	}
	return j.counts[was] == left && j.countAfter(r.origin, was) == left
}

// countAfter returns how often a line occurs in the file as an origin left it.
func (j *judge) countAfter(o *git.Origin, l facts.Line) int {
	if o.Commit == nil {
		return j.counts[l]
	}
	return j.repo.linesAt(o.Commit.ID, o.Path)[l]
}

// isAdded reports whether a row's origin made its text more frequent in the file.
func (j *judge) isAdded(r *row) bool {
	return j.countAfter(r.origin, r.line) > j.repo.linesBefore(r.origin)[r.line]
}

// whyNotWriter says why an edit cannot have written a row that matches its line l, or returns 0.
func (j *judge) whyNotWriter(e *edit, r *row, l facts.Line) reason {
	switch o := r.origin; {
	case o == nil:
		return 0
	case l&facts.Unchanged != 0:
		return notChanged
	case e.Start >= o.Deadline() && !j.committedByCall(o, func(c Citation) bool { return c == e.Citation }):
		return tooLate
	case e.Is(facts.WholeFile) && !e.Is(facts.OldTextKnown) && o.Shallow:
		return notChanged // nothing tells what the file held
	case e.Is(facts.WholeFile) && o.Commit != nil && e.Start/1000 > o.Commit.Authored && o.Commit.Authored != o.Commit.Committed && !e.Is(facts.OldTextKnown) &&
		!j.sessionCommitted(e, o) && o.Parent != "":
		return notChanged // the commit may have had the line before it was rebased
	}
	return 0
}

// committedByCall reports whether a call that passes the test made an origin's commit, or one that
// it replaced.
func (j *judge) committedByCall(o *git.Origin, is func(Citation) bool) bool {
	if o.Commit == nil || j.commitVerdicts[o.Commit.ID] == nil {
		return false
	}
	v := j.commitVerdicts[o.Commit.ID]
	credits := v.by
	for _, r := range v.rewrites {
		credits = append(slices.Clip(credits), r.By...)
	}
	return slices.ContainsFunc(credits, func(c Credit) bool { return slices.ContainsFunc(c.Citations, is) })
}

// sessionCommitted reports whether an edit's own session made an origin's commit.
func (j *judge) sessionCommitted(e *edit, o *git.Origin) bool {
	return j.committedByCall(o, func(c Citation) bool { return c.Session == e.Session })
}

// proves reports whether a piece shows that the edit went into the origin.
func (j *judge) proves(ov *overlap, pc *piece) bool {
	switch {
	case pc.newWeight < slightWeight:
		return false
	case ov.committedEarlier: // only a large piece shows that the edit was committed in parts
		return pc.newWeight >= ampleWeight && pc.newRows > chanceRows && 2*pc.newRows > len(pc.pairs)
	case pc.newWeight >= ampleWeight && pc.newRows > 2, pc.contextWeight >= slightWeight, j.sessionCommitted(ov.edit, ov.origin):
		return true
	}
	// A person who throws an edit away and writes their own may well repeat one of its lines.
	kept, weight := 0, 0
	for _, other := range ov.pieces {
		kept, weight = kept+other.newRows, weight+other.newWeight
	}
	if kept < len(ov.remaining) {
		kept = max(kept, j.survivors(ov))
	}
	if weight >= provingWeight {
		return 2*kept > len(ov.remaining)
	}
	return kept >= len(ov.remaining) && pc.wholeHunk && (j.replaces(ov.edit, ov.origin) || pc.newWeight >= 2*slightWeight)
}

// survivors counts the remaining lines that are in the file as the origin left it.
func (j *judge) survivors(ov *overlap) (n int) {
	for _, written := range ov.remaining {
		n += min(1, j.countAfter(ov.origin, written))
	}
	return n
}

// replaces reports whether a line that the edit removed was there before an origin, and is gone.
func (j *judge) replaces(e *edit, o *git.Origin) bool {
	for i := range e.Removed.Len() {
		if l := e.Removed.At(i); j.counts[l] < j.repo.linesBefore(o)[l] || j.counts[l] == 0 && j.editLines[l] {
			return true
		}
	}
	return false
}
