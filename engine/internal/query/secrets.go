package query

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/credentials"
	"ctx/engine/record"
	"ctx/segment"
)

// Secret is a credential that the store holds. It never has the value.
type Secret struct {
	// ID is not derived from the value, and stays the same from one call to the next.
	ID   string `json:"id"`
	Kind string `json:"kind"`
	// Context is the text just before it where it was first recognised, such as DB_PASSWORD=.
	Context string     `json:"context,omitempty"`
	EventID *record.ID `json:"ctx_event_id,omitempty"` // of that place, if it is an event
	// Spreads says that it is masked, and would be erased, also where nothing announces it.
	Spreads   bool      `json:"spreads"`
	FirstSeen time.Time `json:"first_seen"`
	Sessions  []Session `json:"sessions"` // that hold it, the earliest first
}

// SecretList is credentials, the most recently first seen first.
type SecretList struct {
	Secrets []Secret `json:"secrets"`
}

// Secrets lists the credentials that the store holds, or those in an event that
// passes a filter. It reads every record. It is masked even through Reveal.
func (rd *Reader) Secrets(ctx context.Context, f Filter) (list SecretList, err error) {
	masked := rd.NeverRevealing()
	err = rd.viewSelection(ctx, f, func(s *selection) error {
		list = SecretList{Secrets: []Secret{}}
		found, err := credentials.List(ctx, s.g)
		if err != nil {
			return err
		}
		if !reflect.ValueOf(f).IsZero() {
			filter := s.events().Within(s.g.Events())
			found = slices.DeleteFunc(found, func(c *credentials.Credential) bool { return !anyPasses(filter, c.Docs) })
		}
		sessions := map[uint64]Session{}
		for _, c := range found {
			list.Secrets = append(list.Secrets, masked.SecretView(s.g, c, sessions))
		}
		slices.SortStableFunc(list.Secrets, func(a, b Secret) int { return b.FirstSeen.Compare(a.FirstSeen) })
		return nil
	})
	masked.MaskAll(&list)
	return list, err
}

func anyPasses(f segment.Filter, docs *roaring.Bitmap) bool {
	return slices.ContainsFunc(docs.ToArray(), f.Passes)
}

// SecretView describes a credential. sessions keeps those that were described before.
func (rd *Reader) SecretView(g *archive.Generation, c *credentials.Credential, sessions map[uint64]Session) Secret {
	view := Secret{ID: c.ID, Kind: cmp.Or(c.Kind, "credential"), Context: c.Lead, Spreads: c.Spreads, Sessions: []Session{}}
	if g.Class(c.Named).IsEvent() {
		view.EventID = new(g.Record(c.Named).ID)
	}
	seen := map[uint64]bool{}
	for doc := range roaring.Values(c.Docs) {
		key, at := g.SessionKey(doc), g.Time(doc)
		if !g.Class(doc).IsEvent() {
			if raw, ok := g.Record(doc).Body.(*record.Raw); ok {
				key = raw.Session.Key()
			}
		}
		if _, described := sessions[key]; !described && g.Session(key) != nil {
			sessions[key] = rd.sessionView(g, key)
		}
		session, exists := sessions[key]
		if !exists {
			continue
		}
		when := session.StartedAt // a title or an unread line has no time of its own
		if g.Class(doc).Kind() == record.KindEvent {
			when = record.TimeOf(at)
		}
		if view.FirstSeen.IsZero() || when.Before(view.FirstSeen) {
			view.FirstSeen = when
		}
		if !seen[key] {
			seen[key] = true
			view.Sessions = append(view.Sessions, session)
		}
	}
	slices.SortStableFunc(view.Sessions, func(a, b Session) int { return a.StartedAt.Compare(b.StartedAt) })
	return view
}
