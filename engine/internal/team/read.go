package team

import (
	"cmp"
	"context"
	"strings"

	"ctx/engine/internal/fault"
	"ctx/engine/internal/query"
	"ctx/engine/internal/team/cluster"
	"ctx/segment/analysis"
)

// listing connects for a listing, and returns the search for its newest documents.
func (t *Team) listing(ctx context.Context, req query.ListRequest, kind string) (*connection, cluster.Search, error) {
	if err := cmp.Or(req.Validate(), fault.InRange("limit", req.Limit, MaxLimit)); err != nil {
		return nil, cluster.Search{}, err
	}
	c, err := t.connect(cluster.Reading)
	if err != nil {
		return nil, cluster.Search{}, err
	}
	filter, err := c.clusterFilter(ctx, req.Filter)
	if err != nil {
		c.index.Close()
	}
	size := cmp.Or(req.Limit, query.DefaultListLimit) + spareResults
	return c, cluster.Search{Query: cluster.All(filter, cluster.Is("kind", kind)), Size: size, Latest: "time"}, err
}

// ListSessions returns the team's latest sessions that have an event which passes the filter.
func (t *Team) ListSessions(ctx context.Context, req query.ListRequest) (list query.SessionList, err error) {
	kind := kindSession
	if req.Until+req.Role+req.EventType+req.Status+typeOfScope(req.Filter) != "" {
		kind = kindEvent
	}
	c, search, err := t.listing(ctx, req, kind)
	if err != nil {
		return list, err
	}
	defer c.index.Close()
	search.OnePer, search.Fields = "session", []string{"session"}
	hits, err := c.index.Find(ctx, search)
	if err := c.tolerate(err); err != nil {
		return list, err
	}
	documents, err := c.fetch(ctx, cluster.All(cluster.Is("kind", kindSession), cluster.Is("session", valuesOf(hits, "session")...)))
	if err := c.tolerate(err); err != nil {
		return list, err
	}
	found := assemble(documents, asItIs)
	list, err = t.Reader.Over(&found.Excerpt).ListSessions(ctx, query.ListRequest{Limit: req.Limit})
	for i, s := range list.Sessions {
		list.Sessions[i].Person = found.people[s.ID]
	}
	list.Team = c.fromTeam()
	return list, err
}

// ListEvents returns the team's latest events that pass the filter.
func (t *Team) ListEvents(ctx context.Context, req query.ListRequest) (list query.EventList, err error) {
	c, search, err := t.listing(ctx, req, kindEvent)
	if err != nil {
		return list, err
	}
	defer c.index.Close()
	found, err := c.gather(ctx, asItIs, search)
	if err != nil {
		return list, err
	}
	list, err = t.Reader.Over(&found.Excerpt).ListEvents(ctx, query.ListRequest{Filter: onEvents(req.Filter), Limit: req.Limit})
	found.attribute(list.Events)
	list.Team = c.fromTeam()
	return list, err
}

func (a *assembly) attribute(events []query.Event) {
	for i, e := range events {
		events[i].Person = a.people[e.SessionID]
	}
}

// usualResults is the length of a page of results, where the request names none.
const usualResults = 10

// lessLabels returns what is left of a budget of characters once an answer is marked
// as quoted, and some of its lines say whose they are. No budget stays none.
func lessLabels(budget, lines int) int {
	const mark, label = 40, 25
	return max(budget-mark-lines*label, budget*3/4)
}

// fetchedSession is a shared session, fetched whole.
type fetchedSession struct {
	reader *query.Reader
	found  *assembly
	from   *query.FromTeam
}

// label says in a transcript whose session it is.
func (s *fetchedSession) label(t *query.Transcript) {
	t.Session.Person, t.Team = s.found.people[t.Session.ID], s.from
	s.found.attribute(t.Events)
}

// open fetches the sessions that a request may be about, as find gives them.
func (t *Team) open(ctx context.Context, req query.ShowRequest, find func(*connection) ([]string, error)) (*fetchedSession, error) {
	if err := req.Validate(); err != nil {
		return nil, err
	}
	c, err := t.connect(cluster.Reading)
	if err != nil {
		return nil, err
	}
	defer c.index.Close()
	sessions, err := find(c)
	if err != nil {
		return nil, err
	}
	documents, err := c.fetch(ctx, cluster.Is("session", sessions...))
	if err := c.tolerate(err); err != nil {
		return nil, err
	}
	found := assemble(documents, asItIs)
	found.Collection, err = c.statistics(ctx, analysis.Parse(t.Masker.Mask(req.Query)))
	return &fetchedSession{t.Reader.Over(&found.Excerpt), found, c.fromTeam()}, err
}

func (t *Team) openSession(ctx context.Context, req query.ShowRequest) (*fetchedSession, error) {
	return t.open(ctx, req, func(c *connection) ([]string, error) {
		provider, _, _ := query.Filter{Provider: req.Provider}.Resolved() // open has checked it
		id, err := c.findSession(ctx, req.ID, provider)
		return []string{id.String()}, err
	})
}

// ShowSession returns a shared session, or as much of it as the request allows.
func (t *Team) ShowSession(ctx context.Context, req query.ShowRequest) (query.Transcript, error) {
	shown, err := t.openSession(ctx, req)
	if err != nil {
		return query.Transcript{}, err
	}
	req.MaxChars = lessLabels(req.MaxChars, 2) // its heading, and the command for more
	transcript, err := shown.reader.ShowSession(ctx, req)
	shown.label(&transcript)
	return transcript, err
}

// ShowSessionPages is query.Reader.ShowSessionPages for a shared session.
func (t *Team) ShowSessionPages(ctx context.Context, req query.ShowRequest, each func(query.Page) error) error {
	shown, err := t.openSession(ctx, req)
	if err != nil {
		return err
	}
	return shown.reader.ShowSessionPages(ctx, req, func(page query.Page) error {
		shown.label(&page.Transcript)
		return each(page)
	})
}

// ShowEvent returns a shared event with the neighbours that the request asks for.
func (t *Team) ShowEvent(ctx context.Context, req query.ShowRequest) (query.Transcript, error) {
	shown, err := t.open(ctx, req, func(c *connection) ([]string, error) {
		prefix := strings.ToLower(t.Masker.Mask(strings.TrimSpace(req.ID)))
		// Two are enough to tell that a prefix is ambiguous.
		hits, err := c.index.Find(ctx, cluster.Search{Query: cluster.StartsWith("event", prefix), Size: 2, Fields: []string{"session"}})
		if err := c.tolerate(err); err != nil {
			return nil, err
		}
		if len(hits[0]) == 0 {
			return nil, c.notShared(fault.New(fault.ErrNotFound, "no event has the id %q", req.ID))
		}
		return valuesOf(hits, "session"), nil
	})
	if err != nil {
		return query.Transcript{}, err
	}
	transcript, err := shown.reader.ShowEvent(ctx, req)
	shown.label(&transcript)
	return transcript, err
}
