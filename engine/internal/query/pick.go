package query

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"ctx/engine/internal/config"
	"ctx/engine/internal/derived"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/query/rank"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

// PickRequest asks for the sessions that fit what has been typed so far.
type PickRequest struct {
	Query     string // its last word may be unfinished; empty for the latest sessions
	Workspace string // as in a Filter, and so is Provider
	Provider  string
	Limit     int    // 0 for the default, 20
	Refresh   string // as for a search
}

func (r PickRequest) filter() Filter {
	return Filter{Workspace: r.Workspace, Provider: r.Provider, PrimaryOnly: true}
}

// Validate checks the request without touching storage.
func (r PickRequest) Validate() error {
	return cmp.Or(checkQuery(r.Query), r.filter().Validate(), fault.InRange("limit", r.Limit, MaxLimit), ingest.ValidateRefresh(r.Refresh))
}

// Choices is the sessions to pick from, the likeliest first.
type Choices struct {
	Sessions []Choice
	More     bool
	Sought   string // the query as it was completed and corrected
}

// Choice is a session to pick.
type Choice struct {
	ID        record.ID
	Provider  string
	Title     string
	Project   string
	UpdatedAt time.Time
	At        uint64 // the sequence number of its best match, for a ShowRequest; 0 if there is no query
}

// Pick ranks by keywords alone: half a word has no meaning. It leaves out sub-agents and notes, which cannot be resumed.
func (rd *Reader) Pick(ctx context.Context, req PickRequest) (choices Choices, err error) {
	limit := cmp.Or(req.Limit, DefaultListLimit)
	err = rd.viewSelection(ctx, req.filter(), func(s *selection) error {
		s.sessions.AndNot(s.g.Notes.All())
		if strings.TrimSpace(req.Query) == "" {
			choices = rd.latestChoices(s, limit)
			return nil
		}
		search := SearchRequest{Query: rank.Complete(s.g, s.events(), req.Query), Backend: derived.Lexical, Limit: limit}
		found, err := rd.find(s, search, config.Semantic{})
		if err != nil {
			return err
		}
		choices = rd.matchingChoices(s, found)
		choices.Sought = search.Query
		if rd.Mask(search.Query) == search.Query { // else its words would give a credential away
			for _, c := range found.query.Corrections {
				choices.Sought += " " + c.To
			}
		}
		return nil
	})
	return choices, err
}

func (rd *Reader) latestChoices(s *selection, limit int) Choices {
	docs := s.latestWithWork(limit + 1)
	choices := Choices{Sessions: make([]Choice, min(limit, len(docs))), More: len(docs) > limit}
	blob.Each(len(choices.Sessions), func(i int) {
		session, _ := rd.SessionSummary(s.g, s.g.Key(docs[i]))
		choices.Sessions[i] = Choice{ID: session.ID, Provider: session.Provider, Title: session.Title, Project: session.Project, UpdatedAt: session.UpdatedAt}
	})
	return choices
}

func (rd *Reader) matchingChoices(s *selection, found ranking) Choices {
	sessions := make([]Choice, len(found.hits))
	blob.Each(len(sessions), func(i int) {
		r := rd.visibleResult(s.g, found, found.hits[i], wanted{})
		if doc, ok := s.g.Find(r.SessionID.Key()); ok && !r.hidden {
			sessions[i] = Choice{ID: r.SessionID, Provider: r.Provider, Title: r.Title, Project: r.Project, UpdatedAt: record.TimeOf(s.g.Time(doc)), At: r.Sequence}
		}
	})
	return Choices{Sessions: slices.DeleteFunc(sessions, func(c Choice) bool { return c.ID.IsZero() }), More: found.more}
}
