package engine

import (
	"context"

	"ctx/engine/internal/health"
	"ctx/engine/internal/query"
	"ctx/engine/internal/serving"
)

// This file has the calls of a face in which a person scrolls and clicks through history.

// StretchRequest asks for some consecutive events of a session.
type StretchRequest = query.StretchRequest

// Stretch is consecutive steps of a session.
type Stretch = query.Stretch

// Step is an event as a reader meets it: an edit is a diff, and a tool call has its output.
type Step = query.Step

// OutlineRequest asks for the requests of a session.
type OutlineRequest = query.OutlineRequest

// Outline is some consecutive requests of a session.
type Outline = query.Outline

// Checkout is a folder of a project on this machine, and the files that Git tracks there.
type Checkout = query.Checkout

// Activity is how much history there is, down to the day.
type Activity = health.Activity

// Facets are the values of a Filter that some history has.
type Facets = query.Facets

// Server is where a server of pages listens, and the key that its links are signed with.
type Server = serving.Server

// ServerClaim is a data root's one server of pages.
type ServerClaim = serving.Claim

// Stretch returns a part of a session. It reads the text of that part alone.
func (e *Engine) Stretch(ctx context.Context, req StretchRequest) (stretch Stretch, err error) {
	defer e.exit(&stretch, &err)
	return e.reader.Stretch(ctx, req)
}

// Outline lists a session's requests.
func (e *Engine) Outline(ctx context.Context, req OutlineRequest) (outline Outline, err error) {
	defer e.exit(&outline, &err)
	return e.reader.Outline(ctx, req)
}

// CheckedOut lists the projects that have sessions, and a folder in a Git checkout on this machine.
func (e *Engine) CheckedOut(ctx context.Context) (list ProjectList, err error) {
	defer e.exit(&list, &err)
	return e.reader.CheckedOut(ctx)
}

// Checkout finds a checkout of a project, given by the Workspace that Projects lists.
func (e *Engine) Checkout(ctx context.Context, workspace string) (checkout Checkout, err error) {
	defer e.exit(&checkout, &err)
	return e.reader.Checkout(ctx, workspace)
}

// BlameTracked blames one of the Files of a project's Checkout. Any other path is ErrNotFound.
func (e *Engine) BlameTracked(ctx context.Context, workspace, file string) (blame Blame, err error) {
	defer e.exit(&blame, &err)
	return e.reader.BlameTracked(ctx, workspace, file)
}

// Activity counts the history that passes a filter, as Stats does, and by day.
func (e *Engine) Activity(ctx context.Context, f Filter) (activity Activity, err error) {
	defer e.exit(&activity, &err)
	return e.observer.Activity(ctx, f)
}

// Facets lists what there is to filter by.
func (e *Engine) Facets(ctx context.Context) (facets Facets, err error) {
	defer e.exit(&facets, &err)
	return e.reader.Facets(ctx)
}

// CatchUp does what a search does first by default: unless a daemon watches or
// the mode is manual, it imports what is new, for a moment.
func (e *Engine) CatchUp(ctx context.Context) (f Freshness, err error) {
	defer e.exit(&f, &err)
	if err := ctx.Err(); err != nil {
		return f, err
	}
	return e.upkeep.Refresh(ctx, RefreshBackground)
}

// ReleasePages takes the parts of the store that calls have read out of this process's
// memory. The system still caches them, so it costs a later call little.
func (e *Engine) ReleasePages(ctx context.Context) { e.root.ReleasePages(ctx) }

// ClaimServer returns the root's running server of pages. If there is none, it
// calls start, and later callers get that server until the claim is released.
func (e *Engine) ClaimServer(ctx context.Context, start func() (Server, error)) (claim ServerClaim, err error) {
	defer e.exit(&claim, &err)
	return serving.Take(ctx, e.root, start)
}

// ExportSteps is ExportViews for a page that is passed on to others. It masks
// even through Reveal, and leaves out the names of home folders.
func (e *Engine) ExportSteps(ctx context.Context, req ExportRequest, session func(Session) error, step func(Step) error) (report ExportReport, err error) {
	defer e.exit(&report, &err)
	fresh, err := e.prepareExport(ctx, req)
	if err != nil {
		return report, err
	}
	return e.reader.ExportSteps(ctx, req, fresh, session, step)
}
