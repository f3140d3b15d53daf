package archive

import (
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/record"
	"ctx/segment/storage/shelf"
)

// noteEraser finds the forgotten texts that run over several chunks of a note.
type noteEraser struct {
	sections *ledger.Sections // nil if the ledger has no such text
	found    int
	noNotes  map[string]bool // by a pack's name
}

func newNoteEraser(l *ledger.Ledger) *noteEraser {
	return &noteEraser{sections: l.NewSections(), noNotes: map[string]bool{}}
}

// learn replays the notes of a store or a copy, and reports whether it found more
// to erase. It needs all the packs, as an edit's neighbours lie in earlier ones.
func (n *noteEraser) learn(from shelf.Shelf, packs []Part) (more bool) {
	if n.sections == nil {
		return false
	}
	for _, part := range packs {
		if n.noNotes[part.Name] {
			continue
		}
		var damage error
		hasNotes := false
		for _, r := range readPack(from.Path(part.Name), part, &damage) {
			hasNotes = n.sections.Learn(r) || hasNotes
		}
		n.noNotes[part.Name] = !hasNotes && damage == nil
	}
	before := n.found
	n.found = n.sections.End()
	return n.found > before
}

// clean takes what was learnt out of a record.
func (n *noteEraser) clean(r *record.Record) (changed bool) {
	chunk, ok := r.Body.(*record.Event)
	return ok && n.sections.Clean(r.ID, chunk)
}

// RedactNote takes forgotten text out of a note's whole text, before it is cut.
func (w *Writer) RedactNote(text string) string { return w.ledger.RedactNote(text) }

// Sections returns the ledger's search of notes that arrive already cut, or nil if there is nothing to seek.
func (w *Writer) Sections() *ledger.Sections { return w.ledger.NewSections() }
