package archive

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"ctx/engine/internal/archive/order"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

// This file decides which of two forms of an event is current. The first of these
// that tells them apart does:
//
//  1. A whole output outranks a preview or stub of it, and a source an export.
//  2. An edit in place outranks what it replaced, unless the source itself was
//     replaced by an older copy. Only an import can see this.
//  3. The copy that goes on further in the session, and then the one with the later count of tokens.
//  4. Of two with the same text, the one whose folder still exists. Only an import can see this.
//  5. The form that is known to have superseded the other.
//  6. The text that continues the other.
//  7. The later file time, then the folder's name, and at last the higher digest.
//
// The other form stays as a superseded revision, if it has anything to add.

// dispute is a form of an event that differs from the one in Core. It waits for
// Commit, when it is known how far its source went.
type dispute struct {
	id      record.ID
	session *record.Session // its name alone
	from    *passage
	stored  string   // the event, encoded
	earlier []string // likewise, the revisions that it has superseded in another store
}

// addDispute holds an event back as a dispute. A later form in one passage replaces an earlier.
func (s *Session) addDispute(id record.ID, e *record.Event, earlier []*record.Event) {
	w := s.writer
	d := w.disputed[id.Key()]
	if d == nil || d.from != s.passage {
		d = &dispute{id: id, session: &record.Session{Provider: s.Provider, Native: s.Native}, from: s.passage}
		w.disputes, w.disputed[id.Key()] = append(w.disputes, d), d
	} else if isPoorer(e, decodeEvent(d.stored)) {
		return
	}
	d.stored = w.hold(e)
	for _, old := range earlier {
		d.earlier = append(d.earlier, w.hold(old))
	}
}

func (w *Writer) hold(e *record.Event) string {
	w.buffer, _ = record.Append(w.buffer[:0], record.Record{Body: e})
	w.heldBytes += len(w.buffer)
	return string(w.buffer)
}

func decodeEvent(stored string) *record.Event {
	r, _, _ := record.Decode(stored) // hold has encoded it
	return r.Body.(*record.Event)
}

// resolveDisputes decides those whose other form can be read. The rest have it in
// the batch, and wait for the next.
func (w *Writer) resolveDisputes() {
	w.disputes = slices.DeleteFunc(w.disputes, func(d *dispute) bool {
		if _, inBatch := w.written[d.id]; inBatch {
			return false
		}
		if s := w.open(d.session); !w.Forgot(&s.Session) {
			s.resolve(d)
		}
		return true
	})
	clear(w.disputed)
}

// form is one side of a dispute.
type form struct {
	*record.Event
	digest     uint64
	superseded []uint64   // the digests of the forms that it has replaced
	reach      order.Slot // the last event of the copy that it was read from
}

// resolve decides a dispute, and stores the revisions that follow from it, the winner last.
func (s *Session) resolve(d *dispute) {
	w, base := s.writer, s.writer.base
	revisions := base.Revisions(d.id.Key())
	if len(revisions) == 0 { // forgotten since
		return
	}
	current := base.Record(revisions[len(revisions)-1])
	ours := form{Event: current.Body.(*record.Event)}
	ours.digest = w.digest(ours.Event)
	for _, doc := range revisions[:len(revisions)-1] {
		ours.superseded = append(ours.superseded, base.Digest(doc))
	}
	theirs := form{Event: decodeEvent(d.stored)}
	w.ledger.Clean(theirs.Event)
	theirs.digest = w.digest(theirs.Event)

	known := append(slices.Clone(ours.superseded), ours.digest)
	var additions []*record.Event
	for _, stored := range d.earlier {
		old := decodeEvent(stored)
		w.ledger.Clean(old)
		digest := w.digest(old)
		theirs.superseded = append(theirs.superseded, digest)
		if !slices.Contains(known, digest) && digest != theirs.digest {
			additions = append(additions, old)
			known = append(known, digest)
		}
	}

	winner := ours.Event
	switch {
	case theirs.digest == ours.digest:
	case s.outranks(d.from, &theirs, &ours):
		winner = theirs.Event
		winner.Reach = theirs.reach.Key
		w.Revised++
	case !slices.Contains(known, theirs.digest) && !sameText(theirs.Event, ours.Event) && !isPoorer(theirs.Event, ours.Event):
		additions = append(additions, theirs.Event)
	}
	// A store that has rejected our form must hear why it stands, now that more is known.
	isContested := w.receipt != nil && theirs.digest != ours.digest && slices.Contains(theirs.superseded, ours.digest)
	if winner == ours.Event && len(additions) == 0 && !isContested {
		return
	}
	if winner == ours.Event || !slices.Contains(theirs.superseded, ours.digest) {
		w.noteDecision(d.id)
	}
	at := version{revision: current.Revision, sequence: ours.Sequence}
	for _, e := range append(additions, winner) {
		at = s.write(d.id, e, at)
	}
	if s.Cwd == ours.Cwd && s.place(ours.Sequence) == 1 {
		s.Cwd = cmp.Or(winner.Cwd, s.Cwd)
	}
	if schema.IsOpening(ours.Event) {
		s.noteRequest(winner)
		s.requestChanged = true
	}
}

// reaffirm stores an event's current form again if its source, which last gave another, now
// has that one too. Else another store would take the source's growth as backing its earlier form.
func (s *Session) reaffirm(id record.ID, e *record.Event) {
	w := s.writer
	if _, inBatch := w.written[id]; inBatch || len(w.base.Met) < 2 {
		return
	}
	revisions := w.base.Revisions(id.Key())
	if len(revisions) < 2 {
		return
	}
	current := revisions[len(revisions)-1]
	for _, doc := range slices.Backward(revisions) {
		if earlier, ok := w.base.Record(doc).Body.(*record.Event); ok && earlier.Source == e.Source {
			if w.base.Digest(doc) != w.base.Digest(current) {
				s.write(id, e, version{revision: w.base.Record(current).Revision, sequence: w.base.Arrival(current)})
			}
			return
		}
	}
}

// outranks reports that theirs, which the passage gave, is to replace ours. It applies the rules
// at the top of this file.
func (s *Session) outranks(p *passage, theirs, ours *form) bool {
	ours.reach = s.reachOf(ours.Event)
	if p.Source.IsZero() {
		theirs.reach = cmp.Or(s.index().byKey[theirs.Reach], s.index().byNumber[p.standIns[theirs.Reach]])
	} else {
		theirs.reach = s.index().byNumber[p.endsAt]
	}
	if sign := byQuality(theirs.Event, ours.Event); sign != 0 {
		return sign > 0
	}
	byReach := cmp.Compare(s.place(theirs.reach.Number), s.place(ours.reach.Number))
	// A copy may go further than is known: it is still being read, or its last event was forgotten.
	if !p.ToEnd && !p.Source.IsZero() || theirs.reach.Number == 0 {
		byReach = max(byReach, 0)
	}
	if ours.Reach != 0 && s.index().byKey[ours.Reach].Number == 0 && p.Source != ours.Source {
		byReach = min(byReach, 0)
	}
	wasSuperseded := slices.Contains(ours.superseded, theirs.digest)
	wasRead := p.continuesSource() && s.place(ours.Sequence) <= s.place(p.endedAt)
	gaveOurs := p.Source == ours.Source && !p.Source.IsZero() && ours.Via == 0
	if gaveOurs || wasRead && !wasSuperseded && !sameText(theirs.Event, ours.Event) {
		// Without times, a source that has lost its end may as well have been rewound.
		lostItsEnd := p.FromStart && byReach < 0 && (wasSuperseded || theirs.reach.Time < ours.reach.Time)
		if lostItsEnd || byReach <= 0 && isOlder(theirs.Written, ours.Written) {
			return false
		}
		theirs.Written = max(theirs.Written, ours.Written+1)
		return true
	}
	// A parcel shows too little of its store to tell how far a source went with this form, so what is known comes first.
	if sign := either(slices.Contains(theirs.superseded, ours.digest), wasSuperseded); s.writer.receipt != nil && sign != 0 {
		return sign > 0
	}
	return cmp.Or(
		byReach,
		cmp.Compare(theirs.Tokens.Total(), ours.Tokens.Total()),
		byFolder(p, theirs.Event, ours.Event),
		either(slices.Contains(theirs.superseded, ours.digest), wasSuperseded),
		either(continues(theirs.Event, ours.Event), continues(ours.Event, theirs.Event)),
		cmp.Compare(theirs.Written, ours.Written),
		strings.Compare(theirs.Cwd, ours.Cwd), // so that a copied project's events all choose alike
		cmp.Compare(theirs.digest, ours.digest),
	) > 0
}

// byFolder is for agents that keep their history inside the project, so that an
// event's folder is where its file lies. After a move the folder that exists wins.
func byFolder(p *passage, theirs, ours *record.Event) int {
	if p.Source.IsZero() || theirs.Cwd == ours.Cwd || !sameText(theirs, ours) {
		return 0
	}
	return either(vfs.Exists(theirs.Cwd), vfs.Exists(ours.Cwd))
}

// either is 1 if only a holds, -1 if only b does, and otherwise 0.
func either(a, b bool) int {
	switch {
	case a && !b:
		return 1
	case b && !a:
		return -1
	}
	return 0
}

// isOlder compares the times of one file, as Event.Written counts them. A stored
// time in the future came from another clock, and proves nothing.
func isOlder(written, stored int64) bool {
	return written/1000 < stored/1000 && stored <= time.Now().UnixMicro()
}

func sameText(a, b *record.Event) bool {
	return a.Text == b.Text && a.Arguments == b.Arguments && a.Result == b.Result
}

// continues reports that b is a as it was while still being written.
func continues(a, b *record.Event) bool {
	return strings.HasPrefix(a.Text, b.Text) && strings.HasPrefix(a.Arguments, b.Arguments)
}

// byQuality is rule 1 at the top of this file. It is positive if a wins, and negative if b does.
func byQuality(a, b *record.Event) int {
	return cmp.Or(either(isPoorer(b, a), isPoorer(a, b)), either(b.Via == record.ViaExport, a.Via == record.ViaExport))
}

// isPoorer reports that a is a preview or a stub of the output b. Agents move large outputs to
// files that they later delete, and prune old outputs to save context. Each agent words that
// differently, but all leave a notice in the shortened text.
func isPoorer(a, b *record.Event) bool {
	if a.Type != record.ToolOutput || b.Type != record.ToolOutput || b.Status == 0 && a.Status != 0 {
		return false // b may be of a command that was still running
	}
	if sign := either(a.Lacks(record.OutputGone), b.Lacks(record.OutputGone)); sign != 0 {
		return sign > 0 && b.Text != ""
	}
	if len(a.Text) >= len(b.Text) {
		return false
	}
	short, long := strings.ToLower(a.Text), strings.ToLower(b.Text)
	for _, word := range [...]string{
		"truncated", "pruned", "cleared", "masked", "omitted", "elided", "compacted", "offloaded", "evicted",
		"too large", "too long", "saved to", "has been removed", "was removed", "persisted-output",
	} {
		// A stub is short whatever it replaced, which may have used the word too.
		if n := strings.Count(short, word); n > strings.Count(long, word) || n > 0 && len(short) < len(long)/4 {
			return true
		}
	}
	return strings.TrimSpace(short) == ""
}

// eventIndex finds a session's events while its disputes are resolved.
type eventIndex struct {
	inOrder         []order.Slot
	byKey, byNumber map[uint64]order.Slot
	lastOf          map[record.ID]order.Slot // each source's last event, among inOrder[unread:]
	unread          int
}

func (s *Session) index() *eventIndex {
	if s.events == nil {
		slots := s.slots()
		s.events = &eventIndex{slots, map[uint64]order.Slot{}, map[uint64]order.Slot{}, map[record.ID]order.Slot{}, len(slots)}
		for _, e := range slots {
			s.events.byKey[e.Key], s.events.byNumber[e.Number] = e, e
		}
	}
	return s.events
}

// reachOf returns the last event of the copy that a stored event was read from:
// the one that it names, or a later one that its source has given since.
func (s *Session) reachOf(e *record.Event) order.Slot {
	x := s.index()
	for x.lastOf[e.Source].Number == 0 && x.unread > 0 {
		x.unread--
		last := x.inOrder[x.unread]
		if stored := s.storedEvent(last.Key); stored != nil && x.lastOf[stored.Source].Number == 0 {
			x.lastOf[stored.Source] = last
		}
	}
	named, given := x.byKey[e.Reach], x.lastOf[e.Source]
	if s.place(named.Number) > s.place(given.Number) {
		return named
	}
	return given
}
