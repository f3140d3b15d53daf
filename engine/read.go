package engine

import (
	"context"

	"ctx/engine/internal/query"
	"ctx/engine/internal/upkeep"
)

// Session is one conversation with an agent, or one note.
type Session = query.Session

// Event is one thing that was said or done.
type Event = query.Event

// Omission is content that ctx does not store, such as an image.
type Omission = query.Omission

// ShowRequest asks for a session, or for an event and those around it.
type ShowRequest = query.ShowRequest

// Transcript is some of a session's events, in order.
type Transcript = query.Transcript

// ListRequest asks for the newest sessions or events.
type ListRequest = query.ListRequest

// SessionList is sessions, the most recently active first.
type SessionList = query.SessionList

// EventList is events, newest first.
type EventList = query.EventList

// Location says where a session or an event came from.
type Location = query.Location

// RecapRequest asks where work stopped: in one session, or in a project's latest.
type RecapRequest = query.RecapRequest

// Recap is the latest sessions, newest first. All its text is quoted.
type Recap = query.Recap

// SessionRecap is where one session stopped.
type SessionRecap = query.SessionRecap

// ProjectRecap is what was done in one project in a period.
type ProjectRecap = query.ProjectRecap

// Commit is a commit as Git announced it.
type Commit = query.Commit

// The modes of a transcript.
const (
	Lite = query.Lite
	Full = query.Full
	Log  = query.Log
)

// ShowSessionContext returns a session, or as much of it as the request allows. Even
// without a budget a very long one comes in pages: ask again from Next.
func (e *Engine) ShowSessionContext(ctx context.Context, req ShowRequest) (t Transcript, err error) {
	defer e.exit(&t, &err)
	return e.source(req.Team).ShowSession(ctx, req)
}

// ShowSession is ShowSessionContext with no way to cancel it.
func (e *Engine) ShowSession(req ShowRequest) (t Transcript, err error) {
	defer e.exit(&t, &err)
	return e.ShowSessionContext(context.Background(), req)
}

// Page is a part of a transcript that is handed over a part at a time.
type Page = query.Page

// ShowSessionPages calls each with one page of a session after another, and holds only one in
// memory. A request with a budget has a single page. An error from each ends the call.
func (e *Engine) ShowSessionPages(ctx context.Context, req ShowRequest, each func(Page) error) (err error) {
	defer e.exit(&err)
	return e.source(req.Team).ShowSessionPages(ctx, req, func(page Page) error {
		e.exit(&page)
		return each(page)
	})
}

// ShowEvent returns an event with the neighbours that the request asks for.
func (e *Engine) ShowEvent(ctx context.Context, req ShowRequest) (t Transcript, err error) {
	defer e.exit(&t, &err)
	return e.source(req.Team).ShowEvent(ctx, req)
}

// ListSessionsContext returns the latest sessions that have an event which passes the filter.
func (e *Engine) ListSessionsContext(ctx context.Context, req ListRequest) (list SessionList, err error) {
	defer e.exit(&list, &err)
	return e.source(req.Team).ListSessions(ctx, req)
}

// ListSessions is ListSessionsContext with no way to cancel it.
func (e *Engine) ListSessions(req ListRequest) (list SessionList, err error) {
	defer e.exit(&list, &err)
	return e.ListSessionsContext(context.Background(), req)
}

// ListEvents returns the latest events that pass the filter.
func (e *Engine) ListEvents(ctx context.Context, req ListRequest) (list EventList, err error) {
	defer e.exit(&list, &err)
	return e.source(req.Team).ListEvents(ctx, req)
}

// LocateSession finds a session by id. If two agents use that id, provider chooses between them.
func (e *Engine) LocateSession(ctx context.Context, id, provider string) (loc Location, err error) {
	defer e.exit(&loc, &err)
	return e.reader.LocateSession(ctx, id, provider)
}

// LocateEvent finds an event by id.
func (e *Engine) LocateEvent(ctx context.Context, id string) (loc Location, err error) {
	defer e.exit(&loc, &err)
	return e.reader.LocateEvent(ctx, id)
}

// Recap tells where work stopped. It leaves out the calling session and sub-agents.
func (e *Engine) Recap(ctx context.Context, req RecapRequest) (recap Recap, err error) {
	defer e.exit(&recap, &err)
	if err := req.Validate(); err != nil {
		return recap, err
	}
	return upkeep.ReadFresh(ctx, e.upkeep, req.Refresh, func(ctx context.Context, fresh Freshness) (Recap, error) {
		return e.reader.Recap(ctx, req, fresh)
	})
}
