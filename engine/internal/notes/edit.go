package notes

import (
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/notes/chunk"
	"ctx/engine/record"
)

// section is a chunk of a note's old or new text.
type section struct {
	event *record.Event // for an old section, without its text
	sum   uint64        // a hash of everything but its position
	pair  *section      // its counterpart in the other text, if it has one

	id     record.ID
	doc    uint32 // of an old one
	stored bool   // of a new one: Core has it, or an earlier revision of it
}

func newSection(e *record.Event) *section {
	heading, _ := record.SplitPositions(e.Heading)
	sum := xxhash.New()
	for _, part := range [...]string{heading, e.Defines, strconv.Itoa(int(e.Flags)), e.Text} {
		_, _ = sum.WriteString(part) // it never fails
		_, _ = sum.WriteString("\x00")
	}
	return &section{event: e, sum: sum.Sum64()}
}

func (s *section) unchanged() bool { return s.pair != nil && s.pair.sum == s.sum }

// oldSections returns the chunks that Core has of a note, in order and as they were stored.
func oldSections(g *archive.Generation, note archive.Note) (old []*section) {
	for _, doc := range g.Timeline(note.ID().Key()) {
		r := g.Record(doc)
		if e, ok := r.Body.(*record.Event); ok {
			s := newSection(e)
			s.id, s.doc = r.ID, doc
			s.event = &record.Event{Heading: strings.Clone(e.Heading), Line: e.Line, Sequence: e.Sequence} // lets go of the text
			old = append(old, s)
		}
	}
	return old
}

func (b *batch) newSections(note archive.Note, chunks []chunk.Chunk) []*section {
	sections := make([]*section, len(chunks))
	for i, c := range chunks {
		e := &record.Event{
			Type:    record.Note,
			Time:    b.now,
			Cwd:     note.Cwd,
			Text:    c.Text,
			Heading: c.Heading,
			Line:    uint64(c.Line),
			Defines: strings.Join(c.Defines, " "),
		}
		if c.Code {
			e.Flags = record.Code
		}
		b.Clean(e) // as the old ones were
		sections[i] = newSection(e)
	}
	return sections
}

// align pairs each new section with the old one that it repeats or replaces. It first pairs sections
// with the same text, then those with the same heading, and then those at the same position.
func align(old, edited []*section) {
	pairBy(old, edited, func(s *section) uint64 { return s.sum })
	pairBy(old, edited, func(s *section) uint64 {
		if s.event.Heading == "" {
			return 0
		}
		return xxhash.Sum64String(s.event.Heading)
	})
	next := successors(old)
	var previous *section // the old section of the last pair
	for _, s := range edited {
		if candidate := next[previous]; s.pair == nil && candidate != nil && candidate.pair == nil {
			s.pair, candidate.pair = candidate, s
		}
		if s.pair != nil {
			previous = s.pair
		}
	}
}

// successors maps each section to the one after it, and nil to the first.
func successors(sections []*section) map[*section]*section {
	next := make(map[*section]*section, len(sections))
	var previous *section
	for _, s := range sections {
		next[previous], previous = s, s
	}
	return next
}

// pairBy pairs unpaired sections that have the same key, unless that is 0. Among
// several it keeps neighbours together, which keeps the outline short.
func pairBy(old, edited []*section, key func(*section) uint64) {
	waiting := map[uint64][]*section{}
	for _, s := range old {
		if k := key(s); k != 0 {
			waiting[k] = append(waiting[k], s)
		}
	}
	next := successors(old)
	var previous *section
	for _, s := range edited {
		k := key(s)
		for len(waiting[k]) > 0 && waiting[k][0].pair != nil {
			waiting[k] = waiting[k][1:]
		}
		if s.pair == nil && len(waiting[k]) > 0 {
			s.pair = waiting[k][0]
			if neighbour := next[previous]; neighbour != nil && neighbour.pair == nil && key(neighbour) == k {
				s.pair = neighbour
			}
			s.pair.pair = s
		}
		if s.pair != nil {
			previous = s.pair
		}
	}
}

// number gives each new section the id and number of its pair, or unused ones.
func number(note archive.Note, old, edited []*section) {
	var last uint64
	used := make(map[record.ID]bool, len(old)) // a note from an export has its ids under other numbers
	for _, s := range old {
		last = max(last, s.event.Sequence)
		used[s.id] = true
	}
	for _, s := range edited {
		if s.pair != nil {
			s.id = s.pair.id
			s.event.Sequence = s.pair.event.Sequence
			s.stored = true
			continue
		}
		for s.id.IsZero() || used[s.id] {
			last++
			s.id = record.EventID(record.NotesProvider, note.Native, strconv.FormatUint(last, 10))
			s.event.Sequence = last
		}
	}
}

// arrange gives a note the outline of those sections that are stored so far.
func arrange(note archive.Note, sections []*section) {
	var slots []record.Slot
	for _, s := range sections {
		if !s.stored {
			continue
		}
		slot := record.Slot{Number: s.event.Sequence}
		if s.unchanged() {
			slot.Move = record.MoveBetween(s.pair.event, s.event)
		}
		slots = append(slots, slot)
	}
	note.Events, note.Outline = uint64(len(slots)), record.NewOutline(slots)
}

// edit makes chunks the content of a note, and stores those that it lacks. A
// large note takes several batches, so edit returns it as the last of them has it.
func (b *batch) edit(name *record.Session, chunks []chunk.Chunk) (archive.Note, error) {
	note := b.Note(name)
	old, edited := oldSections(b.Base(), note), b.newSections(note, chunks)
	align(old, edited)
	number(note, old, edited)
	note.Stamp, note.Digest = 0, 0 // until it is whole
	outline, before := note.Outline, b.Added+b.Revised
	for _, s := range old {
		if s.pair == nil {
			note.RetireChunk(s.doc, b.now)
		}
	}
	for _, s := range edited {
		if s.unchanged() {
			continue
		}
		if b.Full() {
			arrange(note, edited)
			written := note.Outline
			if err := b.Commit(b.ctx); err != nil {
				return archive.Note{}, err
			}
			note = b.Note(name)
			if note.Digest != 0 || note.Outline != written { // another writer has changed it
				return archive.Note{}, archive.ErrConflict
			}
		}
		note.PutChunk(s.id, s.event)
		s.stored = true
	}
	arrange(note, edited)
	if note.Outline != outline || b.Added+b.Revised != before {
		note.Updated = max(note.Updated, b.now)
		b.edited++
	}
	return note, nil
}

// retire takes all its chunks from a note.
func (b *batch) retire(note archive.Note) {
	for _, doc := range b.Base().Timeline(note.ID().Key()) {
		note.RetireChunk(doc, b.now)
	}
	note.Events = 0
	note.Outline = ""
	note.Stamp = 0
	note.Digest = 0
	note.Labels = "" // or one that the user removes meanwhile would come back with the file
}
