package engine

import (
	"context"

	"ctx/engine/internal/query"
	"ctx/engine/internal/resume"
)

// ResumeRequest names a session, and the agent and folder to go on in.
type ResumeRequest = resume.Request

// ResumePlan is the command that goes on with a session, and what was written for it.
type ResumePlan = resume.Plan

// ResumedCopy is a transcript or a brief that Resume gave to an agent.
type ResumedCopy = resume.Copy

// The ways in which a session reaches an agent.
const (
	Reopened = resume.Reopened // the agent still has it
	Restored = resume.Restored // its own files were put back
	Rebuilt  = resume.Rebuilt  // a new transcript was written from records
	Briefed  = resume.Briefed  // the command's last argument is a prompt that sums it up
)

// CheckResumeAgent checks the In of a ResumeRequest.
func CheckResumeAgent(name string) error { return resume.CheckAgent(name) }

// Resume prepares an agent to go on with a session, and starts nothing. It is the one call that writes
// into an agent's history, and it makes only new files. What goes to another agent is masked, unless through Reveal.
func (e *Engine) Resume(ctx context.Context, req ResumeRequest) (plan ResumePlan, err error) {
	defer e.exit(&plan, &err)
	if err := req.Validate(); err != nil {
		return plan, err
	}
	if req.Team {
		shared, err := e.team.Session(ctx, req.ID, req.Provider)
		if err != nil {
			return plan, err
		}
		return e.resumer.ResumeShared(ctx, req, shared)
	}
	// As for an export, the latest turns matter more than a moment's wait.
	if _, err := e.upkeep.RefreshForExport(ctx, ""); err != nil {
		return plan, err
	}
	return e.resumer.Resume(ctx, req)
}

// PickRequest asks for the sessions that fit what has been typed so far.
type PickRequest = query.PickRequest

// Choices is the sessions to pick from, the likeliest first.
type Choices = query.Choices

// Choice is a session to pick.
type Choice = query.Choice

// Pick lists sessions for a search that is being typed. It is quick enough to call at every key.
func (e *Engine) Pick(ctx context.Context, req PickRequest) (choices Choices, err error) {
	defer e.exit(&choices, &err)
	if err := req.Validate(); err != nil {
		return choices, err
	}
	if _, err := e.upkeep.Refresh(ctx, req.Refresh); err != nil {
		return choices, err
	}
	return e.reader.Pick(ctx, req)
}
