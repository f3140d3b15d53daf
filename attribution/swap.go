package attribution

// hearSwaps credits edits of part of a line. Undoing one must give a line that
// the file really had and has no more, so even a short part proves it.
func (t *trial) hearSwaps() {
	var swappers []*edit
	for _, e := range t.edits {
		for i := 0; i+1 < e.swaps.len() && e.objection == 0; i += 2 {
			if now := e.swaps.at(i + 1); t.counts[now] == 0 && e.gone[now] == 0 {
				swappers = append(swappers, e)
				break
			}
		}
	}
	for i, r := range t.rows {
		if len(swappers) == 0 || r.origin == nil || len(t.claims[i]) > 0 || r.line.len() >= longest || r.weight < slightWeight {
			continue
		}
		parts := newSplitter(t.texts[r.number])
		for _, e := range swappers {
			if t.bars(e, &r, 0) == 0 && t.swapped(e, r, parts) {
				t.claims[i] = append(t.claims[i], claim{e, r.weight})
			}
		}
	}
}

func (t *trial) swapped(e *edit, r row, parts splitter) bool {
	for i := 0; i+1 < e.swaps.len(); i += 2 {
		for _, was := range parts.undo(e.swaps.at(i+1), e.swaps.at(i)) {
			before := t.repo.linesBefore(r.origin)
			if before[r.line] > 0 || r.twin {
				return false
			}
			if t.counts[was] < before[was] || t.counts[was] == 0 && t.known[was] {
				return !e.undone(0, r.origin) && t.isDue(e, &r) && !t.predates(&r, e)
			}
		}
	}
	return false
}
