package engine

import (
	"context"

	"ctx/engine/internal/query"
	"ctx/engine/internal/team"
)

// A request's Team field has Search, the listings and the Show calls read the team's history.

// TeamSetupRequest names a team's index, and who the user is there.
type TeamSetupRequest = team.SetupRequest

// TeamStatus says what is shared, and what the cluster has still to be told.
type TeamStatus = team.Status

// ShareRequest names a project to share.
type ShareRequest = team.ShareRequest

// SharePlan says what sharing a project would send.
type SharePlan = team.SharePlan

// UnsharePlan names the project that would be taken back.
type UnsharePlan = team.UnsharePlan

// FromTeam marks an answer that quotes a team's history.
type FromTeam = query.FromTeam

// SetUpTeam joins a team, and creates its index if there is none. It shares nothing.
func (e *Engine) SetUpTeam(ctx context.Context, req TeamSetupRequest) (status TeamStatus, err error) {
	defer e.exit(&status, &err)
	return e.team.Setup(ctx, req)
}

// TeamStatus says what is shared and what is pending. A cluster that is down is no error.
func (e *Engine) TeamStatus(ctx context.Context) (status TeamStatus, err error) {
	defer e.exit(&status, &err)
	return e.team.Status(ctx)
}

// PlanShare imports what is pending, and then finds what a request would send. It sends nothing.
func (e *Engine) PlanShare(ctx context.Context, req ShareRequest) (plan SharePlan, err error) {
	defer e.exit(&plan, &err)
	return e.team.PlanShare(ctx, req)
}

// Share sends what a plan names, masked even through Reveal. The daemon, or else each import, keeps it current.
func (e *Engine) Share(ctx context.Context, plan SharePlan) (err error) {
	defer e.exit(&err)
	defer e.upkeep.KeepTeamCurrent()
	return e.team.Share(ctx, plan)
}

// PlanUnshare finds a project that the user shares, from this machine or another.
func (e *Engine) PlanUnshare(ctx context.Context, workspace string) (plan UnsharePlan, err error) {
	defer e.exit(&plan, &err)
	return e.team.PlanUnshare(ctx, workspace)
}

// Unshare takes a project back. If the cluster is down it fails, and the daemon or the next import finishes it.
func (e *Engine) Unshare(ctx context.Context, plan UnsharePlan) (err error) {
	defer e.exit(&err)
	defer e.upkeep.KeepTeamCurrent()
	return e.team.Unshare(ctx, plan)
}

// source is what can list and show history.
type source interface {
	ListSessions(context.Context, ListRequest) (SessionList, error)
	ListEvents(context.Context, ListRequest) (EventList, error)
	ShowSession(context.Context, ShowRequest) (Transcript, error)
	ShowSessionPages(context.Context, ShowRequest, func(Page) error) error
	ShowEvent(context.Context, ShowRequest) (Transcript, error)
}

func (e *Engine) source(team bool) source {
	if team {
		return e.team
	}
	return e.reader
}
