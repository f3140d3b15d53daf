package upkeep

import (
	"context"
	"fmt"
	"time"

	"ctx/engine/internal/daemon"
)

const (
	// teamPause is the least time between the daemon's pushes. Each failure in a row doubles it, up to longestTeamPause.
	teamPause        = 10 * time.Second
	longestTeamPause = 2 * time.Minute
)

// teamTask keeps the team's cluster current.
func (up *Upkeep) teamTask() daemon.Task {
	var next time.Time
	var failure error
	pause := teamPause
	push := func(ctx context.Context) error {
		if !up.Team.IsSetUp() {
			return nil
		}
		if failure != nil && time.Now().Before(next) {
			return failure
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Until(next)):
		}
		failure = up.Team.Push(ctx, false)
		if failure == nil {
			pause = teamPause
		}
		next = time.Now().Add(pause)
		if failure != nil {
			pause = min(2*pause, longestTeamPause)
		}
		return failure
	}
	return daemon.Task{Doing: "sharing with the team", Why: "Core has changed", Retry: teamPause, Run: push}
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
