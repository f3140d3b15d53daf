package forget

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/survey"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/query"
	"ctx/engine/record"
)

// findHeld finds a session in the store, or else in one of its copies.
func findHeld(g *archive.Generation, held survey.Inventory, ref string) (record.ID, error) {
	key, err := query.FindSession(g, ref, "")
	if err == nil {
		return g.Session(key).ID(), nil
	}
	ref = strings.ToLower(strings.TrimSpace(ref))
	if !errors.Is(err, fault.ErrNotFound) || ref == "" {
		return record.ID{}, err
	}
	var found []record.ID
	for id, h := range held {
		native := strings.ToLower(h.Session.Native)
		if native == ref {
			return id, nil
		}
		if strings.HasPrefix(id.String(), ref) || strings.HasPrefix(native, ref) {
			found = append(found, id)
		}
	}
	switch len(found) {
	case 0:
		return record.ID{}, err
	case 1:
		return found[0], nil
	default:
		return record.ID{}, fault.New(fault.ErrAmbiguous, "%d sessions in the snapshots start with %q; give more of the id", len(found), excerpt.Head(ref, 80))
	}
}

// choice is the sessions and events to forget.
type choice struct {
	whole  map[record.ID]bool
	events map[record.ID]map[record.ID]bool // by session
}

// addSubagents adds the sub-agents of the sessions that go, and the sessions that those were joined to.
func (c choice) addSubagents(held survey.Inventory) {
	for count := 0; count != len(c.whole); {
		count = len(c.whole)
		for id, h := range held {
			if c.takesAlong(h.Session) {
				c.whole[id] = true
			}
		}
	}
}

// sessions returns those that go whole.
func (c choice) sessions(held survey.Inventory) (whole []*record.Session) {
	for id := range c.whole {
		if h := held[id]; h != nil {
			whole = append(whole, h.Session)
		}
	}
	return whole
}

// losers returns the sessions that go whole or lose events.
func (c choice) losers(held survey.Inventory) []*record.Session {
	all := c.sessions(held)
	for id := range c.events {
		if h := held[id]; h != nil && !c.whole[id] {
			all = append(all, h.Session)
		}
	}
	return all
}

// takesAlong reports that s is erased with one of the chosen sessions, as its sub-agent or as the
// same conversation under another name.
func (c choice) takesAlong(s *record.Session) bool {
	along := s.Aliases.All()
	if s.Relation == record.Subagent {
		along = append(along, record.Name{Provider: s.Provider, Native: s.Parent}, record.Name{
			Provider: record.TwinProvider(s.Provider),
			Native:   s.Parent,
		})
	}
	return slices.ContainsFunc(along, func(name record.Name) bool { return c.whole[name.ID()] })
}

// entries returns the choice as a ledger.
func (c choice) entries(held survey.Inventory) *ledger.Ledger {
	var entries []ledger.Entry
	ownSources := held.OwnSources(c.whole)
	for id := range c.whole {
		entry := ledger.Entry{Session: id}
		if h := held[id]; h != nil && ownSources[h.Session.Source] {
			entry.Source = h.Session.Source
		}
		entries = append(entries, entry)
		if h := held[id]; h != nil {
			entries = append(entries, ledger.AliasEntries(h.Session)...)
		}
	}
	for session, events := range c.events {
		for id := range events {
			if !c.whole[session] {
				entries = append(entries, ledger.Entry{Event: id, Of: session})
			}
		}
	}
	return ledger.New(entries...)
}

// forksOf returns the sessions that stay and hold copies of the turns of those that go, the latest first.
func (fg *Forgetter) forksOf(g *archive.Generation, c choice) []query.Session {
	var going []uint64
	for id := range c.whole {
		going = append(going, id.Key())
	}
	forks := map[uint64]bool{}
	for child := range roaring.Values(g.ChildrenOf(going...)) {
		forks[g.Key(child)] = true
	}
	for doc := range roaring.Values(g.EventsOf(going...)) {
		for other := range g.Copies(doc) {
			forks[g.SessionKey(other)] = true
		}
	}
	for _, key := range going {
		delete(forks, key)
	}
	sessions := []query.Session{}
	for key := range maps.Keys(forks) {
		session, _ := fg.Reader.SessionSummary(g, key)
		sessions = append(sessions, session)
	}
	slices.SortFunc(sessions, latestFirst)
	return sessions
}
