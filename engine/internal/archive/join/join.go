// Package join makes one session of a conversation that was stored more than once.
//
// One conversation can arrive more than once: Cursor keeps a chat in its database
// and as a transcript, and an Aider chat has had other ids. Each reader stores
// what it finds as usual. Join then makes one session of them, from what is
// stored alone, so that the order of arrival does not matter:
//
//   - The session from the best store is kept, and gains the others' names as aliases.
//   - An event of another store that it has too is retired, and its Origin names the one that stays.
//   - The other events move into it, under the ids that they had.
//
// Both kinds get the flag Joined. While the stores go on growing they are compared again, so an
// event that moved in is retired once the best store has caught up.
//
// In this package a "store" is one of the ways in which an agent keeps a conversation, and not Core.
package join

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/project"
	"ctx/engine/record"
)

// Pending returns the groups of sessions that may be one conversation and need joining. Each
// group is a list of keys, for Joiner.Chat.
func Pending(h *history.Reader) (chats [][]uint64) {
	changed := h.WithTags(schema.TagUnjoined)
	if changed.IsEmpty() {
		return nil
	}
	members := map[uint64][]uint64{}
	for doc := range roaring.Values(h.WithTags(schema.TagChat)) {
		members[h.OriginKey(doc)] = append(members[h.OriginKey(doc)], h.Key(doc))
	}
	mixed := h.WithTags(schema.TagMixed)
	for doc := range roaring.Values(changed) {
		if sessions := members[h.OriginKey(doc)]; len(sessions) > 1 || len(sessions) == 1 && mixed.Contains(doc) {
			chats = append(chats, sessions)
			delete(members, h.OriginKey(doc))
		}
	}
	return chats
}

// member is a session that takes part in a join.
type member struct {
	*record.Session
	events  []*entry // in order
	retired []*entry // by earlier joins
	newest  uint32   // the number of its last stored event
}

// entry is a stored event in a join.
type entry struct {
	*record.Event
	id       record.ID
	revision uint32
	arrival  uint32 // the number of its first revision
	place    uint64 // in its session, before the join
	words    string // its text as it is compared
	repeats  *entry // the event that says the same, if one was found
	dropped  bool   // it is to be retired
}

func readMember(h *history.Reader, key uint64) *member {
	m := &member{Session: h.Session(key)}
	if m.Session == nil {
		return nil
	}
	for _, doc := range h.Timeline(key) {
		m.events = append(m.events, readEntry(h, doc))
		m.newest = max(m.newest, doc)
	}
	for doc := range roaring.Values(h.WithTags(schema.KeyTag(schema.TagRepeat, key))) {
		m.retired = append(m.retired, readEntry(h, doc))
	}
	return m
}

func readEntry(h *history.Reader, doc uint32) *entry {
	id, e := h.Event(doc)
	e.Sequence = h.Arrival(doc) // as it is stored
	return &entry{
		Event:    e,
		id:       id,
		revision: h.Record(doc).Revision,
		arrival:  h.Revisions(id.Key())[0],
		place:    h.Sequence(doc),
		words:    wordsOf(e),
	}
}

// Joiner reads sessions from History, and hands the records that join them to a writer.
type Joiner struct {
	History *history.Reader
	Ledger  *ledger.Ledger
	Disk    *project.Disk
	Put     func(id record.ID, body record.Body)                 // stores a session
	Revise  func(id record.ID, revision uint32, e *record.Event) // stores an event's next revision
}

// Chat joins the sessions with those keys, which are one entry of Pending.
func (j Joiner) Chat(keys []uint64) {
	var members []*member
	for _, key := range keys {
		if m := readMember(j.History, key); m != nil && !j.Ledger.Names(m.ID()) {
			members = append(members, m)
		}
	}
	slices.SortFunc(members, byClaim)
	for len(members) > 0 {
		kept, others := members[0], []*member(nil)
		members = slices.DeleteFunc(members[1:], func(m *member) bool {
			same := isSameConversation(kept, m)
			if same {
				others = append(others, m)
			}
			return same
		})
		j.join(kept, others)
	}
}

// byClaim sorts the members so that the session to keep comes first.
func byClaim(a, b *member) int {
	weakness := func(m *member) int {
		switch {
		case len(m.events) == 0:
			return 3
		case m.Provider == record.CursorProvider, m.Provider == record.AmazonQProvider:
			return 2
		case m.Provider == record.AiderProvider && !strings.Contains(m.Native, "_"): // an id of release 0.1.0
			return 2
		case m.Provider == record.AiderProvider && !slices.ContainsFunc(m.events, isAnswer): // its id is not final
			return 1
		}
		return 0
	}
	if order := cmp.Compare(weakness(a), weakness(b)); order != 0 {
		return order
	}
	if a.Source == b.Source { // the file was edited
		return cmp.Compare(b.newest, a.newest)
	}
	return cmp.Or(cmp.Compare(len(b.events), len(a.events)), strings.Compare(a.Native, b.Native))
}

func isAnswer(e *entry) bool { return schema.ClassOf(e.Event).IsAnswer() }

// isSameConversation decides for two sessions of one Chat. Two of Aider's have
// only started in the same second, so it goes by what was said in them.
func isSameConversation(a, b *member) bool {
	if len(a.events) == 0 || len(b.events) == 0 {
		return false
	}
	if a.Provider != record.AiderProvider {
		return true
	}
	saidA, saidB := said(a.events), said(b.events)
	common, equal := min(len(saidA), len(saidB)), 0
	for i := range common {
		x, y := saidA[i].words, saidB[i].words
		cutOff := i == len(saidA)-1 && strings.HasPrefix(y, x) || i == len(saidB)-1 && strings.HasPrefix(x, y)
		if x == y || cutOff && i > 0 {
			equal++
		}
	}
	samePlace := a.Source == b.Source && a.events[0].Position == b.events[0].Position
	return equal == common || samePlace && equal > 0
}

func said(events []*entry) []*entry {
	return slices.DeleteFunc(slices.Clone(events), func(e *entry) bool { return !schema.ClassOf(e.Event).IsSaid() })
}

// storeRank orders the stores of one conversation, from the one that holds most of it.
type storeRank int

const (
	rankOwn          storeRank = iota // the kept session's own events
	rankLesserFile                    // Kiro's database beside its log, or Copilot's transcript beside VS Code's chat
	rankOtherSession                  // such as Cursor's transcript, beside its database
	rankCursorText                    // what Cursor wrote before JSON lines
)

// layer is the events that one store gave, in its order.
type layer struct {
	rank   storeRank
	events []*entry
	// outdated says that they are an earlier reading of the kept session's own file.
	outdated bool
}

// readLayers sorts the members' events by the store that they came from, the best first.
func readLayers(h *history.Reader, kept *member, others []*member) []layer {
	layers := []layer{{rank: rankOwn}, {rank: rankLesserFile}, {rank: rankOtherSession}, {rank: rankCursorText}}
	ranks := map[record.ID]storeRank{}
	rankOf := func(source record.ID) storeRank {
		if _, known := ranks[source]; !known {
			ranks[source] = rankOfSource(h.Cursor(source.Key()))
		}
		return ranks[source]
	}
	for _, m := range append([]*member{kept}, others...) {
		if m != kept && m.Provider == record.AiderProvider { // each is a whole copy
			layers = append(layers, layer{rankOtherSession, m.events, m.Source == kept.Source})
			continue
		}
		for _, e := range slices.Concat(m.events, m.retired) {
			rank := rankOf(e.Source)
			if rank == rankOwn && e.revision > 1 {
				// The text transcript has it too, where it serves to pair turns.
				if first := readEntry(h, e.arrival); rankOf(first.Source) == rankCursorText {
					first.Flags |= record.Joined | record.Retired
					layers[rankCursorText].events = append(layers[rankCursorText].events, first)
				}
			}
			if rank == rankOwn && (m != kept || e.Flags.Has(record.Joined)) {
				rank = rankOtherSession
			}
			layers[rank].events = append(layers[rank].events, e)
		}
	}
	for _, l := range layers[rankOwn+1 : rankCursorText+1] {
		// Earlier joins have moved some of these events and retired others, so only the order of their
		// arrival is left.
		if slices.ContainsFunc(l.events, func(e *entry) bool { return e.Flags.Has(record.Joined) }) {
			slices.SortStableFunc(l.events, func(a, b *entry) int { return cmp.Compare(a.arrival, b.arrival) })
		}
	}
	return layers
}

func rankOfSource(c *record.Cursor) storeRank {
	switch {
	case c == nil:
	case c.Provider == record.KiroProvider && filepath.Ext(c.Path) == ".sqlite3":
		return rankLesserFile
	case c.Provider == record.VSCodeProvider && filepath.Base(filepath.Dir(c.Path)) == "transcripts":
		return rankLesserFile
	case c.Provider == record.CursorProvider && filepath.Ext(c.Path) == ".txt":
		return rankCursorText
	}
	return rankOwn
}

// join stores the members as one session.
func (j Joiner) join(kept *member, others []*member) {
	var timeline []*entry
	for _, l := range readLayers(j.History, kept, others) {
		isBest := len(timeline) == 0
		timeline = overlay(timeline, l)
		for _, e := range l.events {
			switch {
			case e.Flags.Has(record.Retired):
			case e.dropped:
				j.retire(kept.Session, e)
			case (!isBest || e.Session != kept.ID()) && !e.Flags.Has(record.Joined):
				e.Flags |= record.Joined
				e.Sequence = 0 // no event has place 0, so the loop below stores it again
			}
		}
	}
	s := kept.Session
	s.Request = ""
	for i, e := range timeline {
		if place := uint64(i + 1); e.Sequence != place || e.Session != s.ID() {
			e.Session = s.ID()
			e.Sequence = place
			j.revise(e)
		}
		s.Updated = max(s.Updated, e.Time)
		if s.Request == "" && schema.IsOpening(e.Event) {
			s.Request = schema.RequestOf(e.Text)
		}
	}
	for _, m := range others {
		s.Aliases = s.Aliases.With(append(m.Aliases.All(), record.Name{Provider: m.Provider, Native: m.Native})...)
		s.Title = cmp.Or(s.Title, m.Title)
		s.Cwd = cmp.Or(s.Cwd, m.Cwd)
		s.Model = cmp.Or(s.Model, m.Model)
		s.Parent = cmp.Or(s.Parent, m.Parent)
		s.Relation = cmp.Or(s.Relation, m.Relation)
		s.Machine = cmp.Or(s.Machine, m.Machine)
		s.Host = cmp.Or(s.Host, m.Host)
		j.putJoined(m.Session, 0)
	}
	if len(others) > 0 {
		s.Places = j.joinedPlaces(s, others, timeline)
	}
	j.putJoined(s, len(timeline))
}

// joinedPlaces returns the places of a session, with those of the events that have moved into it.
func (j Joiner) joinedPlaces(s *record.Session, others []*member, events []*entry) record.Places {
	trail := project.NewTrail(j.Disk, s.Places)
	for _, m := range others {
		trail.AddRecorded(m.Places)
	}
	trail.Start(s.Cwd)
	for _, e := range events {
		trail.At(cmp.Or(e.WorkedIn, e.Cwd))
	}
	return trail.Places()
}

// putJoined stores a session whose events now have the numbers from 1 to count.
func (j Joiner) putJoined(s *record.Session, count int) {
	s.Events = uint64(count)
	s.Joined = true
	s.Outline, s.Ends = "", "" // they hold the numbers from before
	j.Put(s.ID(), s)
}

func (j Joiner) retire(kept *record.Session, e *entry) {
	e.Session = kept.ID()
	e.Sequence = 0
	e.Origin = record.ID{}
	e.Flags |= record.Joined | record.Retired
	if e.repeats != nil {
		e.Origin = e.repeats.id
	}
	j.revise(e)
}

func (j Joiner) revise(e *entry) {
	j.Revise(e.id, e.revision+1, e.Event)
}

// Succeeds reports that a source is the one that Cursor writes in place of an older text transcript.
func Succeeds(source, older *record.Cursor) bool {
	return rankOfSource(older) == rankCursorText && rankOfSource(source) == rankOwn
}
