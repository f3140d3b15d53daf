package attribution

import "slices"

// A part is a piece of a row that an edit may have put in the place of old.
type part struct {
	*edit
	from, to int
	old      line
}

// hearSwaps credits edits of part of a line. Undoing one or two must give a line
// that the file really had and has no more, so even a short part proves it.
func (t *trial) hearSwaps() {
	swappers := slices.DeleteFunc(slices.Clone(t.edits), func(e *edit) bool { return !t.maySwap(e) })
	var s splitter
	for i := range t.rows {
		r := &t.rows[i]
		if len(swappers) == 0 || r.origin == nil || len(t.claims[i]) > 0 || r.line.len() >= longest || r.weight < slightWeight {
			continue
		}
		s = s.reset(t.texts[r.number])
		var parts []part
		for _, e := range swappers {
			if t.bars(e, r, 0) == 0 {
				parts = s.appendParts(parts, e)
			}
		}
		for _, e := range t.swappersOf(r, s, parts) {
			t.claims[i] = append(t.claims[i], claim{e, r.weight})
		}
	}
}

// maySwap reports whether an edit's first or last new line may have been only part of one.
func (t *trial) maySwap(e *edit) bool {
	for i := 0; i+1 < e.swaps.len() && e.objection == 0; i += 2 {
		if now := e.swaps.at(i + 1); (t.counts[now] == 0 || e.is(everywhere)) && e.gone[now] == 0 {
			return true
		}
	}
	return false
}

// swappersOf returns the edits that explain a row alone, or else the later of two that do together.
func (t *trial) swappersOf(r *row, s splitter, parts []part) (edits []*edit) {
	const mostPaired = 32
	for _, p := range parts {
		if !slices.Contains(edits, p.edit) && t.swapped(p.edit, r, s.undo(p)) {
			edits = append(edits, p.edit)
		}
	}
	if len(edits) > 0 || len(parts) > mostPaired {
		return edits
	}
	for i, p := range parts {
		for _, earlier := range parts[:i] {
			if p.to <= earlier.from && t.swapped(p.edit, r, s.undo(p, earlier)) || earlier.to <= p.from && t.swapped(p.edit, r, s.undo(earlier, p)) {
				return []*edit{p.edit}
			}
		}
	}
	return nil
}

// swapped reports whether a row took the place of the line was, by that edit.
func (t *trial) swapped(e *edit, r *row, was line) bool {
	before := t.repo.linesBefore(r.origin)
	return before[r.line] == 0 && (!r.twin || e.is(everywhere) && t.counts[r.line] <= before[was]) &&
		(t.counts[was] < before[was] || t.counts[was] == 0 && t.known[was]) &&
		!e.undone(0, r.origin) && t.isDue(e, r) && !t.predates(r, e)
}

// A splitter finds a part of a line by its hash. It holds the hash of each prefix.
type splitter []uint64

func (s splitter) reset(content string) splitter {
	s = append(s[:0], 0)
	for _, c := range []byte(content) {
		c = significant(c)
		if c != 0 {
			s = append(s, s[len(s)-1]*multiplier+uint64(c))
		}
	}
	return s
}

func (s splitter) between(from, to int) line {
	return makeLine(s[to]-s[from]*power(to-from), to-from)
}

// appendParts adds the places where the line has an edit's new text.
func (s splitter) appendParts(parts []part, e *edit) []part {
	for i := 0; i+1 < e.swaps.len(); i += 2 {
		now := e.swaps.at(i + 1)
		n := now.len()
		if n >= len(s) || n == len(s)-1 && !e.is(everywhere) {
			continue
		}
		for at, shift := 0, power(n); at+n < len(s); at++ {
			if (s[at+n]-s[at]*shift-uint64(now))&hashMask == 0 {
				parts = append(parts, part{e, at, at + n, e.swaps.at(i)})
			}
		}
	}
	return parts
}

// undo returns what the line was before some parts, which are in order, were put in.
func (s splitter) undo(parts ...part) (was line) {
	at := 0
	for _, p := range parts {
		was, at = was.join(s.between(at, p.from)).join(p.old), p.to
	}
	return was.join(s.between(at, len(s)-1))
}
