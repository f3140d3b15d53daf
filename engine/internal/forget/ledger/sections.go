package ledger

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"ctx/engine/excerpt"
	"ctx/engine/record"
)

// Sections finds the parts of a forgotten text that Ledger.Clean misses in a note, because it
// sees one record at a time. Those are the pieces of a text that runs over several chunks, and
// the headings of other chunks that repeat a part of it.
//
// It learns them by replaying a store's records, so it sees each note in every
// form that it has had. Meanwhile it holds the current text of the notes.
type Sections struct {
	folded *matcher
	notes  map[record.ID]map[record.ID]*section // the current chunks, by note and id
	news   map[record.ID][]*section             // by note, the chunks since its last record
	pieces map[chunkText][]span
	names  map[record.ID]map[string]bool // by note: headings, keys and declarations whose own lines go
}

// section is a chunk during a replay.
type section struct {
	id       record.ID
	chunk    record.Event
	size     int      // of its fold
	previous *section // the chunk before it at the last search; itself if it was the first
}

// chunkText names one revision of a chunk, in any copy of a store.
type chunkText struct {
	id   record.ID
	text uint64
}

// NewSections returns Sections that have learnt nothing, or nil if l has no text for them to find.
func (l *Ledger) NewSections() *Sections {
	if l.folded == nil {
		return nil
	}
	return &Sections{
		folded: l.folded,
		notes:  map[record.ID]map[record.ID]*section{},
		news:   map[record.ID][]*section{},
		pieces: map[chunkText][]span{},
		names:  map[record.ID]map[string]bool{},
	}
}

// Learn takes a store's next record, and reports whether it is of a note.
func (s *Sections) Learn(r record.Record) (ofNote bool) {
	if s == nil {
		return false
	}
	switch body := r.Body.(type) {
	case *record.Event:
		if body.IsChunk() {
			s.take(r.ID, body)
			return true
		}
	case *record.Session:
		if body.IsNote() {
			s.replay(r.ID, body.Outline.Layout())
			return true
		}
	}
	return false
}

// End ends the replay of one store. It returns how much has been found in all so far.
func (s *Sections) End() (found int) {
	if s == nil {
		return 0
	}
	for note := range s.news { // damage took their records
		s.replay(note, record.Layout{})
	}
	clear(s.notes)
	for _, names := range s.names {
		found += len(names)
	}
	for _, pieces := range s.pieces {
		found += len(pieces)
	}
	return found
}

func (s *Sections) take(id record.ID, e *record.Event) {
	chunk := record.Event{ // without the block that e lies in
		Session: e.Session, Time: e.Time, Flags: e.Flags, Sequence: e.Sequence,
		Text: strings.Clone(e.Text), Heading: strings.Clone(e.Heading), Defines: strings.Clone(e.Defines),
	}
	s.news[e.Session] = append(s.news[e.Session], &section{id: id, chunk: chunk, size: len(fold(e.Text))})
}

// replay applies a note's new chunks, and searches it. A merge brings many edits
// at once, without their outlines. Those are told apart by their times.
func (s *Sections) replay(note record.ID, layout record.Layout) {
	news := s.news[note]
	delete(s.news, note)
	if s.notes[note] == nil {
		s.notes[note] = map[record.ID]*section{}
	}
	apply := func(c *section) {
		s.notes[note][c.id] = c
		if c.chunk.Flags.Has(record.Retired) {
			delete(s.notes[note], c.id)
		}
	}
	byTime := slices.SortedStableFunc(slices.Values(news), func(a, b *section) int {
		return cmp.Compare(a.chunk.Time, b.chunk.Time)
	})
	for i, c := range byTime {
		if i > 0 && c.chunk.Time != byTime[i-1].chunk.Time {
			s.search(note, layout)
		}
		apply(c)
	}
	for _, c := range news { // the last revision is current, whatever its time
		apply(c)
	}
	s.search(note, layout)
}

// search looks through a note around each chunk that is new, or follows another one than before.
func (s *Sections) search(note record.ID, layout record.Layout) {
	place := func(c *section) uint64 {
		at, _ := layout.Find(c.chunk.Sequence)
		return at
	}
	all := slices.SortedFunc(maps.Values(s.notes[note]), func(a, b *section) int { return cmp.Compare(place(a), place(b)) })
	from, to := 0, 0 // what is still to be searched
	for i, c := range all {
		previous := all[max(i-1, 0)]
		if c.previous == previous {
			continue
		}
		c.previous = previous
		first, end := i, i+1
		for size := 0; first > 0 && size < s.folded.longest; size += all[first].size {
			first--
		}
		for size := 0; end < len(all) && size < s.folded.longest; end++ {
			size += all[end].size
		}
		if first >= to {
			s.searchRun(all[from:to])
			from = first
		}
		to = end
	}
	s.searchRun(all[from:to])
}

func (s *Sections) searchRun(run []*section) {
	texts := make([]string, len(run))
	for i, c := range run {
		texts[i] = c.chunk.Text
	}
	for i, found := range s.folded.findAcross(texts) {
		if len(found) == 0 {
			continue
		}
		c := run[i]
		key := chunkText{c.id, xxhash.Sum64String(c.chunk.Text)}
		for _, at := range found {
			if !slices.Contains(s.pieces[key], at) {
				s.pieces[key] = append(s.pieces[key], at)
			}
		}
		s.learnNames(&c.chunk, replaceSpans(c.chunk.Text, found, markWithLines))
	}
}

// learnNames notes the names that a chunk declares, such as its own heading, and that are erased with the
// forgotten text. left is the chunk's text after erasing. Other chunks repeat those names in their headings.
func (s *Sections) learnNames(chunk *record.Event, left string) {
	for _, name := range namesIn(chunk) {
		if declares(chunk, name) && !holds(left, name) {
			if s.names[chunk.Session] == nil {
				s.names[chunk.Session] = map[string]bool{}
			}
			s.names[chunk.Session][name] = true
		}
	}
}

// namesIn returns the steps of a chunk's heading, and the keys and declarations that they list.
func namesIn(chunk *record.Event) (names []string) {
	for step := range strings.SplitSeq(chunk.Heading, " > ") {
		names = append(names, step)
		if listed := strings.Split(strings.ReplaceAll(step, " … ", ", "), ", "); len(listed) > 1 {
			names = append(names, listed...)
		}
	}
	for defined := range strings.FieldsSeq(chunk.Defines) {
		names = append(names, defined[strings.LastIndexByte(defined, '.')+1:])
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" || strings.Contains(Mark, name) })
}

// declares reports that a name comes from this chunk's own text, and is not just inherited from a section above it.
func declares(chunk *record.Event, name string) bool {
	if strings.Contains(chunk.Defines+" ", "."+name+" ") || strings.Contains(chunk.Text, `"`+name+`":`) {
		return true
	}
	start, cut := strings.CutSuffix(name, excerpt.Ellipsis)
	for line := range strings.Lines(chunk.Text) {
		line = strings.Join(strings.Fields(strings.Trim(line, "# \t\n")), " ")
		if line == name || line == "["+name+"]" || strings.HasPrefix(line, name+":") || cut && strings.HasPrefix(line, start) {
			return true
		}
	}
	return false
}

func holds(text, name string) bool {
	return strings.Contains(fold(text), fold(strings.TrimSuffix(name, excerpt.Ellipsis)))
}

// Clean takes what was learnt out of a chunk, in place, and reports whether there
// was any. It must come before Ledger.Clean, which changes the text that it knows.
func (s *Sections) Clean(id record.ID, chunk *record.Event) (changed bool) {
	if s == nil || !chunk.IsChunk() {
		return false
	}
	found := s.pieces[chunkText{id, xxhash.Sum64String(chunk.Text)}]
	chunk.Text = replaceSpans(chunk.Text, found, markWithLines)
	changed = len(found) > 0
	if len(s.names[chunk.Session]) == 0 {
		return changed
	}
	for _, name := range namesIn(chunk) {
		switch {
		case !s.names[chunk.Session][name]:
		case declares(chunk, name) && holds(chunk.Text, name): // another section of that name
		case len(s.folded.findFolded(name)) > 0: // it holds the whole text, and the rest of it can stay
		default:
			heading := withoutName(chunk.Heading, name)
			defines := withoutName(chunk.Defines, name)
			changed = changed || heading != chunk.Heading || defines != chunk.Defines
			chunk.Heading, chunk.Defines = heading, defines
		}
	}
	return changed
}

// withoutName replaces a name in a heading or a list of names, where it is not part of a longer word.
func withoutName(list, name string) string {
	const bounds = " .,"
	var found []span
	for from := 0; ; {
		at := strings.Index(list[from:], name)
		if at < 0 {
			return replaceSpans(list, found, justMark)
		}
		at += from
		from = at + len(name)
		if (at == 0 || strings.IndexByte(bounds, list[at-1]) >= 0) &&
			(from == len(list) || strings.IndexByte(bounds, list[from]) >= 0) {
			found = append(found, span{at, from})
		}
	}
}
