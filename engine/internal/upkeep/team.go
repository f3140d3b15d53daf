package upkeep

import (
	"context"
	"fmt"
	"time"

	"ctx/engine/internal/daemon"
)

// teamPause is the least time between the daemon's pushes, and the time until it tries a failed one again.
const teamPause = 10 * time.Second

// teamTask keeps the team's cluster current.
func (up *Upkeep) teamTask() daemon.Task {
	var next time.Time
	return daemon.Task{
		Doing: "sharing with the team",
		Why:   "Core has changed",
		Retry: teamPause,
		Run: func(ctx context.Context) error {
			if !up.Team.IsSetUp() {
				return nil
			}
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(time.Until(next)):
			}
			next = time.Now().Add(teamPause)
			return up.Team.Push(ctx, false)
		},
	}
}

// KeepTeamCurrent starts the daemon, if the settings allow, once what is shared has changed.
func (up *Upkeep) KeepTeamCurrent() {
	if _, alive := daemon.Probe(up.Path); !alive && up.wantsDaemon() {
		_, _ = up.spawnDaemon() // the next search or import tries again
	}
}

// tellTeam follows a write that has succeeded, so a failure here is only a warning.
func (up *Upkeep) tellTeam(ctx context.Context) {
	if err := up.Team.Push(ctx, true); err != nil {
		up.OnWarning(up.MaskError(fmt.Errorf("the team's copy is not up to date yet: %w", err)))
	}
}
