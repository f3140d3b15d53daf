package redact

import (
	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/record"
	"ctx/segment/storage/shelf"
)

// Notes finds the forgotten texts that run over several chunks of a note.
type Notes struct {
	sections *ledger.Sections // nil if the ledger has no such text
	found    int
	noNotes  map[string]bool // by a pack's name
}

// NewNotes returns a Notes for the texts that l names.
func NewNotes(l *ledger.Ledger) *Notes {
	return &Notes{sections: l.NewSections(), noNotes: map[string]bool{}}
}

// Learn replays the notes of a store or a copy, and reports whether it found more
// to erase. It needs all the packs, as an edit's neighbours lie in earlier ones.
func (n *Notes) Learn(from shelf.Shelf, packs []pack.Part) (more bool) {
	if n.sections == nil {
		return false
	}
	for _, part := range packs {
		if n.noNotes[part.Name] {
			continue
		}
		var damage error
		hasNotes := false
		for _, r := range pack.Records(from.Path(part.Name), part, &damage) {
			hasNotes = n.sections.Learn(r) || hasNotes
		}
		n.noNotes[part.Name] = !hasNotes && damage == nil
	}
	before := n.found
	n.found = n.sections.End()
	return n.found > before
}

// Clean takes what was learnt out of a record.
func (n *Notes) Clean(r *record.Record) (changed bool) {
	chunk, ok := r.Body.(*record.Event)
	return ok && n.sections.Clean(r.ID, chunk)
}
