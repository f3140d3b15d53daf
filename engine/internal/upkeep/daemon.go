package upkeep

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/config"
	"ctx/engine/internal/daemon"
	"ctx/engine/remedy"
)

var errNoCommand = errors.New("there is no command to start a daemon with")

// DaemonStatus says whether a daemon owns the root, and what it is doing.
type DaemonStatus struct {
	Running   bool              `json:"running"`
	PID       int               `json:"pid,omitzero"`
	StartedAt time.Time         `json:"started_at,omitzero"`
	Version   string            `json:"version,omitempty"`
	Work      []daemon.Activity `json:"work,omitempty"`
	Problems  []daemon.Problem  `json:"problems,omitempty"`
	Polled    string            `json:"polled,omitempty"` // why it polls for changes, if it does
	Log       string            `json:"log"`
	// AutoStart reports that a search or an import starts a daemon if none runs.
	AutoStart bool `json:"-"`
}

// Daemon observes the root's daemon. It needs no write access, nor a sound store.
func (up *Upkeep) Daemon() (status DaemonStatus) {
	status = DaemonStatus{Log: daemon.LogPath(up.Path), AutoStart: up.wantsDaemon()}
	if owner, alive := daemon.Probe(up.Path); alive {
		state := daemon.ReadState(up.Path, owner)
		status.Running = true
		status.PID = owner.PID
		status.StartedAt = time.Unix(owner.StartedAt, 0).UTC()
		status.Version = owner.Version
		status.Work = state.Work
		status.Problems = state.Problems
		status.Polled = state.Polled
	}
	return status
}

// RunDaemon makes this process the root's daemon, and writes its log to echo
// too. It returns when ctx ends, the daemon is stopped, the mode turns manual,
// or with ErrReplaced when the program of Options.DaemonCommand changes.
func (up *Upkeep) RunDaemon(ctx context.Context, echo io.Writer) (err error) {
	if err := cmp.Or(ctx.Err(), up.daemonAllowed()); err != nil {
		return err
	}
	c := up.daemonConfig()
	c.Echo = echo
	if up.DaemonCommand != nil {
		c.Program = up.DaemonCommand(up.Path, "")[0]
	}
	return daemon.Run(ctx, c)
}

func (up *Upkeep) daemonAllowed() error {
	mode, err := up.Mode(context.Background())
	if err == nil && mode == config.Manual {
		return remedy.SetAutoMode.For(errors.New("no daemon runs in manual mode"))
	}
	return err
}

// serves reports that a running daemon can be relied on, and need not be replaced by one of this version.
func (up *Upkeep) serves(owner daemon.Owner) bool {
	return !owner.ShouldBeReplaced(up.Version, up.Store.Dir())
}

// StartDaemon returns once a daemon runs, and reports whether it had to start one.
func (up *Upkeep) StartDaemon(ctx context.Context) (started bool, err error) {
	if err := cmp.Or(ctx.Err(), up.daemonAllowed()); err != nil {
		return false, err
	}
	if owner, alive := daemon.Probe(up.Path); alive && up.serves(owner) {
		return false, nil
	}
	if up.DaemonCommand == nil {
		return false, errNoCommand
	}
	ended, err := up.spawnDaemon()
	if err != nil {
		return false, err
	}
	return true, daemon.Await(ctx, up.Path, ended, up.serves)
}

// wantsDaemon reports that a daemon should be started without being asked for.
func (up *Upkeep) wantsDaemon() bool {
	off := up.Env.Getenv("CTX_NO_DAEMON")
	return up.DaemonCommand != nil && (off == "" || off == "0") && up.daemonAllowed() == nil
}

// spawnDaemon starts a daemon and does not wait for it.
func (up *Upkeep) spawnDaemon() (ended <-chan error, err error) {
	return daemon.Spawn(up.Path, up.DaemonCommand(up.Path, ""))
}

// StopDaemon returns once the daemon has ended, with its pid, or 0 if none ran.
func (up *Upkeep) StopDaemon(ctx context.Context) (pid int, err error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	if err := up.Store.Check(); errors.Is(err, archive.ErrForeign) {
		return 0, err
	}
	owner, err := daemon.Stop(ctx, up.Path)
	return owner.PID, err
}

// Wait returns once all that the sources hold now is in Core and in everything
// derived, and any merges and snapshot that were due are done.
func (up *Upkeep) Wait(ctx context.Context) (err error) {
	if _, err := up.Importer.CatchUp(ctx); err != nil {
		return err
	}
	if err := up.Complete(ctx); err != nil {
		return err
	}
	if err := daemon.AwaitDone(ctx, up.Path, merging, snapshotting); err != nil {
		return err
	}
	up.snapshotWithoutDaemon(ctx)
	return nil
}
