package archive

import (
	"cmp"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/archive/order"
	"ctx/engine/record"
)

// A Writer stores a source's events in the order in which they come. When the source has been
// read, the Writer decides three things for each session:
//   - where the new events belong among the stored ones (this file and package order);
//   - which source's title, folder and so on the session gets (describe.go);
//   - which form of a changed event is current (revise.go).

// Reading is one pass over a source.
type Reading struct {
	Source   record.ID // zero for another store
	Modified int64     // the source's change time, in Unix milliseconds
	LogSize  int64     // its size, if it grows only at its end
}

// written returns Modified in microseconds, the unit of Event.Written.
func (r Reading) written() int64 { return r.Modified * 1000 }

// Coverage says which part of its source a Reading has given.
type Coverage struct {
	FromStart bool // and not just what changed since an earlier one
	ToEnd     bool
}

// Begin says that the sessions and events that follow come from one source, in
// its order. Without it they are appended, and replace what they differ from.
func (w *Writer) Begin(r Reading) {
	w.Arrange(Coverage{})
	w.reading = &r
}

// Arrange puts in their places the events given since Begin or the last Arrange.
// It must come before the source's cursor is stored. The Reading may go on.
func (w *Writer) Arrange(covered Coverage) {
	for _, s := range w.unarranged {
		p := s.passage
		s.passage = nil
		p.Coverage = covered
		if !s.refused() {
			s.arrange(p)
		}
	}
	w.unarranged = w.unarranged[:0]
}

// passage is all that one Reading gives for one session. A source with three sessions has three passages.
type passage struct {
	Reading
	Coverage
	before   record.Session // as it was when the passage began
	news     record.Session
	numbers  []uint64          // the events' Sequence, in the source's order and with repeats
	asked    bool              // it has added a request
	standIns map[uint64]uint64 // for the key of an event that was left out, the Sequence of the one before

	// Arranging sets these.
	endedAt uint64 // the Sequence of the source's last event before this Reading, or 0
	endsAt  uint64 // likewise, after it
}

// isNew reports an event that the session did not have before the passage.
func (p *passage) isNew(number uint64) bool { return number > p.before.Events }

// continuesSource reports that the passage's source has given the session events before.
func (p *passage) continuesSource() bool { return p.endedAt > 0 && !p.Source.IsZero() }

// enterReading returns the session's part in the open Reading, or nil if there is none.
// Notes have none: they are replaced whole, and their sections numbered by their writer.
func (s *Session) enterReading(name *record.Session) *passage {
	w := s.writer
	if s.passage == nil && w.reading != nil && !name.IsNote() {
		s.passage = &passage{Reading: *w.reading, before: s.Session}
		w.unarranged = append(w.unarranged, s)
	}
	return s.passage
}

// Pass notes that the source has, at this point, an event that Core already has and that must not
// change. The event then serves as an anchor for placing those around it.
func (s *Session) Pass(id record.ID) {
	base := s.writer.base
	doc, ok := base.Find(id.Key())
	if p := s.enterReading(&s.Session); p != nil && ok && base.SessionKey(doc) == s.id.Key() {
		p.numbers = append(p.numbers, base.Arrival(doc))
	}
}

// arrange puts a passage's events in their places, records where its source now ends, and sets
// the session's own fields.
func (s *Session) arrange(p *passage) {
	p.endedAt = s.Ends.Of(p.Source)
	if p.endedAt == 0 && s.Outline == "" && p.before.Source == p.Source && !p.Source.IsZero() { // stored before ends were kept
		p.endedAt = p.before.Events
	}
	numbers := s.chain(p)
	if !s.isInPlace(p, numbers) {
		s.reorder(p, numbers)
	}
	for _, number := range numbers {
		if p.endsAt == 0 || s.place(number) > s.place(p.endsAt) {
			p.endsAt = number
		}
	}
	switch {
	case p.Source.IsZero() && p.ToEnd:
		s.Ends = s.Ends.With(p.Source, 0)
	case len(p.numbers) > 0:
		s.Ends = s.Ends.With(p.Source, p.endsAt)
	}
	s.describe(p, numbers)
	p.numbers = nil // a dispute may hold p for longer
}

// place returns where the event with that Sequence stands.
func (s *Session) place(number uint64) uint64 {
	place, _ := s.layout.Find(number)
	return place
}

// chain returns the passage's events, each once, in an order that can be merged with the stored one.
//
// A Reading from the start gives the whole order. One that resumes gives only what changed, so its new
// events go after the source's previous last event, and the known events in it may be mere repeats. The
// exception is a database that gives new rows between two known ones: those stay between them.
func (s *Session) chain(p *passage) []uint64 {
	seen := roaring.New()
	numbers := slices.DeleteFunc(slices.Clone(p.numbers), func(n uint64) bool { return !seen.CheckedAdd(uint32(n)) })
	if p.FromStart || p.endedAt == 0 {
		return numbers
	}
	var earlier, later []uint64
	end := s.place(p.endedAt)
	lastKnown := -1
	for i, number := range numbers {
		if p.isNew(number) || s.place(number) > end {
			later = append(later, number)
			continue
		}
		if p.LogSize == 0 && lastKnown >= 0 && s.place(numbers[lastKnown]) < s.place(number) {
			between := numbers[lastKnown+1 : i]
			earlier = append(earlier, between...)
			later = later[:len(later)-len(between)]
		}
		if number != p.endedAt {
			earlier = append(earlier, number)
		}
		lastKnown = i
	}
	return slices.Concat(earlier, []uint64{p.endedAt}, later)
}

// isInPlace reports that a chain agrees with the stored order and adds events
// only at its end, as nearly all do. It reads nothing.
func (s *Session) isInPlace(p *passage, numbers []uint64) bool {
	var at uint64
	for _, number := range numbers {
		place := s.place(number)
		if place <= at || p.isNew(number) && place != at+1 {
			return false
		}
		at = place
	}
	return true
}

// reorder merges a chain into the stored order.
func (s *Session) reorder(p *passage, numbers []uint64) {
	var ours, theirs []order.Slot
	byNumber := map[uint64]order.Slot{}
	for _, at := range s.slots() {
		if d := s.writer.disputed[at.Key]; d != nil { // or each side would go by its own form's time
			at.Time = min(at.Time, max(decodeEvent(d.stored).Time, 1))
		}
		byNumber[at.Number] = at
		if !p.isNew(at.Number) {
			ours = append(ours, at)
		}
	}
	shared := 0
	for _, number := range numbers {
		if at, ok := byNumber[number]; ok {
			theirs = append(theirs, at)
			if !p.isNew(number) {
				shared++
			}
		}
	}
	tie := func(a, b order.Slot) int {
		if sign := s.byPosition(p, a, b); shared == 0 && sign != 0 {
			return sign
		}
		if shared == 0 && !p.continuesSource() { // two files that say nothing of each other
			return cmp.Compare(a.Key, b.Key)
		}
		// One side is a branch that the source has since been rewound from.
		return cmp.Or(cmp.Compare(s.whereFound(a).written, s.whereFound(b).written), cmp.Compare(a.Key, b.Key))
	}
	if p.leads(ours, theirs, shared) {
		ours, theirs = theirs, ours
	}
	if outline := outlineOf(order.Merge(ours, theirs, tie)); outline != s.Outline {
		s.Outline, s.layout = outline, outline.Layout()
		s.requestChanged = true
		s.writer.noteDecision(s.id)
	}
}

func outlineOf(slots []order.Slot) record.Outline {
	if slices.IsSortedFunc(slots, func(a, b order.Slot) int { return cmp.Compare(a.Number, b.Number) }) {
		return ""
	}
	numbers := make([]record.Slot, len(slots))
	for i, e := range slots {
		numbers[i].Number = e.Number
	}
	return record.NewOutline(numbers)
}

// leads reports that the passage's order wins where it disagrees with the stored order.
func (p *passage) leads(ours, theirs []order.Slot, shared int) bool {
	if !p.FromStart {
		return false
	}
	byTime, byKeys := order.Compare(theirs, ours)
	if p.continuesSource() {
		return shared == len(ours) || byTime < 0
	}
	return cmp.Or(byTime, byKeys) < 0
}

// pending is a new event that is still in the batch, where it cannot be read.
type pending struct {
	order.Slot
	written  int64
	source   record.ID
	position uint64
}

// slots returns the session's events in order, the batch's among them.
func (s *Session) slots() []order.Slot {
	base := s.writer.base
	var slots []order.Slot
	if s.stored {
		for doc := range roaring.Values(base.EventsOf(s.id.Key())) {
			slots = append(slots, order.Slot{Number: base.Arrival(doc), Key: base.Key(doc), Time: base.Time(doc)})
		}
	}
	for _, e := range s.pending {
		slots = append(slots, e.Slot)
	}
	slices.SortFunc(slots, func(a, b order.Slot) int { return cmp.Compare(s.place(a.Number), s.place(b.Number)) })
	return slots
}

// storedEvent returns an event as it was before the batch, or nil.
func (s *Session) storedEvent(key uint64) *record.Event {
	return history.BodyOf[*record.Event](s.writer.base.Reader, key)
}

// whereFound says where an event was read, whether it is in the batch or stored.
func (s *Session) whereFound(e order.Slot) pending {
	i, found := slices.BinarySearchFunc(s.pending, e.Number, func(p pending, number uint64) int {
		return cmp.Compare(p.Number, number)
	})
	if found {
		return s.pending[i]
	}
	stored := s.storedEvent(e.Key)
	return pending{e, stored.Written, stored.Source, stored.Position}
}

// byPosition orders two parts of one file, which another store has sent in the wrong order.
func (s *Session) byPosition(p *passage, a, b order.Slot) int {
	if !p.Source.IsZero() {
		return 0
	}
	if x, y := s.whereFound(a), s.whereFound(b); x.source == y.source {
		return cmp.Compare(x.position, y.position)
	}
	return 0
}
