package resume

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"ctx/engine/internal/query"
	"ctx/engine/internal/team"
	"ctx/engine/provider/agents"
	"ctx/engine/record"
)

// ResumeShared goes on with a session that a colleague has shared. Their text is untrusted, so the agent gets only
// a quoted brief, never turns that it would take for its own, and works in a folder that the text has no say in.
func (rs *Resumer) ResumeShared(ctx context.Context, req Request, shared team.Session) (Plan, error) {
	agent := agents.Named(cmp.Or(req.In, shared.Provider))
	if agent == nil || agent.OpenWith == nil {
		return Plan{}, inOther(fmt.Errorf("ctx knows no way to give %s a first prompt", cmp.Or(req.In, shared.Provider)))
	}
	if req.Installed {
		if _, err := exec.LookPath(agent.OpenWith[0]); err != nil {
			return Plan{}, inOther(fmt.Errorf("%s is not installed: %w", agent.Title, err))
		}
	}
	plan := Plan{Provider: agent.Name, Way: Briefed, From: shared.Session, Written: []string{}, Elsewhere: !req.Here}
	if req.Here {
		shared.Checkouts = nil
	}
	for _, folder := range append(shared.Checkouts, rs.Dir) {
		plan.Cwd = cmp.Or(plan.Cwd, realFolder(folder))
	}
	if plan.Cwd == "" {
		return Plan{}, errors.New("the working folder no longer exists")
	}
	// By the handover, an import leaves the brief out. So it never becomes the user's own history, to be recalled or shared.
	handover := &record.Handover{From: shared.ID, Time: time.Now().UnixMilli(), Provider: agent.Name}
	if err := rs.Store.RecordHandover(ctx, handover); err != nil {
		return Plan{}, err
	}
	events := slices.DeleteFunc(shared.Events, func(e query.Event) bool { return !isTold(e) })
	plan.Command = append(slices.Clone(agent.OpenWith), handover.Mark()+"\n"+Brief(shared.Session, events, nil)+record.BriefEnd)
	return plan, nil
}
