package attribution

import (
	"slices"

	"ctx/attribution/internal/facts"
)

// This file credits edits that changed only part of a line.
//
// Say that an edit replaced "timeout=3" with "timeout=9", and the file now has
// "fetch(url, timeout=9)". Undoing the edit gives "fetch(url, timeout=3)". If the
// file had that line before the commit, and has it no longer, the edit wrote the
// new line, however short the part is. All of this is done on hashes.

// A part is a place in a row that has an edit's new text. old is the text that the edit replaced.
type part struct {
	*edit
	from, to int
	old      facts.Line
}

// claimPartialEdits adds claims for the rows that no edit of whole lines has claimed.
func (j *judge) claimPartialEdits() {
	partial := slices.DeleteFunc(slices.Clone(j.edits), func(e *edit) bool { return !j.mayBePartial(e) })
	var s facts.Prefixes
	for i := range j.rows {
		r := &j.rows[i]
		if len(partial) == 0 || r.origin == nil || len(j.claims[i]) > 0 || r.line.Len() >= facts.MaxLineLength || r.weight < slightWeight {
			continue
		}
		s = s.Reset(j.texts[r.number])
		var parts []part
		for _, e := range partial {
			if j.whyNotWriter(e, r, 0) == 0 {
				parts = appendParts(parts, s, e)
			}
		}
		for _, e := range j.partialEditsOf(r, s, parts) {
			j.claims[i] = append(j.claims[i], claim{e, r.weight})
		}
	}
}

// mayBePartial reports whether an edit's first or last new line may have been only part of one.
func (j *judge) mayBePartial(e *edit) bool {
	for i := 0; i+1 < e.Replacements.Len() && e.objection == 0; i += 2 {
		if now := e.Replacements.At(i + 1); (j.counts[now] == 0 || e.Is(facts.Everywhere)) && e.removedAt[now] == 0 {
			return true
		}
	}
	return false
}

// partialEditsOf returns the edits that each explain a row alone. Failing that, it returns one of
// two edits that explain it together: the later.
func (j *judge) partialEditsOf(r *row, s facts.Prefixes, parts []part) (edits []*edit) {
	const mostPaired = 32
	for _, p := range parts {
		if !slices.Contains(edits, p.edit) && j.replacedLine(p.edit, r, undo(s, p)) {
			edits = append(edits, p.edit)
		}
	}
	if len(edits) > 0 || len(parts) > mostPaired {
		return edits
	}
	for i, p := range parts {
		for _, earlier := range parts[:i] {
			if p.to <= earlier.from && j.replacedLine(p.edit, r, undo(s, p, earlier)) || earlier.to <= p.from && j.replacedLine(p.edit, r, undo(s, earlier, p)) {
				return []*edit{p.edit}
			}
		}
	}
	return nil
}

// replacedLine reports whether the edit turned the line was into the row.
func (j *judge) replacedLine(e *edit, r *row, was facts.Line) bool {
	before := j.repo.linesBefore(r.origin)
	return before[r.line] == 0 && (!r.duplicated || e.Is(facts.Everywhere) && j.counts[r.line] <= before[was]) &&
		(j.counts[was] < before[was] || j.counts[was] == 0 && j.editLines[was]) &&
		!e.wasUndone(0, r.origin) && j.isTimely(e, r) && !j.isOlderThanEdit(r, e)
}

// appendParts adds the places where the line has an edit's new text.
func appendParts(parts []part, s facts.Prefixes, e *edit) []part {
	for i := 0; i+1 < e.Replacements.Len(); i += 2 {
		now := e.Replacements.At(i + 1)
		n := now.Len()
		if n > s.Len() || n == s.Len() && !e.Is(facts.Everywhere) {
			continue
		}
		for at := range s.Find(now) {
			parts = append(parts, part{e, at, at + n, e.Replacements.At(i)})
		}
	}
	return parts
}

// undo returns the line as it was before some parts were put in. They must be in order.
func undo(s facts.Prefixes, parts ...part) (was facts.Line) {
	at := 0
	for _, p := range parts {
		was, at = was.Join(s.Between(at, p.from)).Join(p.old), p.to
	}
	return was.Join(s.Between(at, s.Len()))
}
