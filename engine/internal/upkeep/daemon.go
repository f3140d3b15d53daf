package upkeep

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/config"
	"ctx/engine/internal/daemon"
	"ctx/engine/internal/ingest"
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
}

// Daemon observes the root's daemon. It needs no write access, nor a sound store.
func (up *Upkeep) Daemon() (status DaemonStatus) {
	status = DaemonStatus{Log: daemon.LogPath(up.Path)}
	if owner, alive := daemon.Probe(up.Path); alive {
		state := daemon.ReadState(up.Path, owner)
		status.Running, status.PID, status.StartedAt, status.Version = true, owner.PID, time.Unix(owner.StartedAt, 0).UTC(), owner.Version
		status.Work, status.Problems, status.Polled = state.Work, state.Problems, state.Polled
	}
	return status
}

// RunDaemon makes this process the root's daemon, and writes its log to echo
// too. It returns when ctx ends, the daemon is stopped, the mode turns manual,
// or with ErrReplaced when the program of Options.DaemonCommand changes.
func (up *Upkeep) RunDaemon(ctx context.Context, echo io.Writer) (err error) {
	if err := up.daemonAllowed(); err != nil {
		return err
	}
	c := up.upkeep()
	c.Echo = echo
	if len(up.DaemonProgram) > 0 {
		c.Program = up.DaemonProgram[0]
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

// DaemonCommand returns the command line that runs this root's daemon, or nil.
func (up *Upkeep) DaemonCommand() []string {
	if len(up.DaemonProgram) == 0 {
		return nil
	}
	return append(slices.Clone(up.DaemonProgram), "--data-root", up.Path)
}

// serves reports that a live owner need not be replaced.
func (up *Upkeep) serves(owner daemon.Owner) bool {
	return !owner.GivesWay(up.Version, up.Store.Dir())
}

// StartDaemon returns once a daemon runs, and reports whether it had to start one.
func (up *Upkeep) StartDaemon(ctx context.Context) (started bool, err error) {
	if err := up.daemonAllowed(); err != nil {
		return false, err
	}
	if owner, alive := daemon.Probe(up.Path); alive && up.serves(owner) {
		return false, nil
	}
	if up.DaemonCommand() == nil {
		return false, errNoCommand
	}
	ended, err := daemon.Spawn(up.Path, up.DaemonCommand())
	if err != nil {
		return false, err
	}
	return true, daemon.Await(ctx, up.Path, ended, up.serves)
}

// WantsDaemon reports that a daemon should be started without being asked for.
func (up *Upkeep) WantsDaemon() bool {
	off := up.Env.Getenv("CTX_NO_DAEMON")
	return len(up.DaemonProgram) > 0 && (off == "" || off == "0") && up.daemonAllowed() == nil
}

// StopDaemon returns once the daemon has ended, with its pid, or 0 if none ran.
func (up *Upkeep) StopDaemon(ctx context.Context) (pid int, err error) {
	if err := up.Store.Check(); errors.Is(err, archive.ErrForeign) {
		return 0, err
	}
	owner, err := daemon.Stop(ctx, up.Path)
	return owner.PID, err
}

// Wait returns once all that the sources hold now is in Core and in everything
// derived, and a daemon has done its merges and its snapshot.
func (up *Upkeep) Wait(ctx context.Context) (err error) {
	if _, err := up.Importer.ImportAll(ctx, ingest.Request{}, false); err != nil {
		return err
	}
	if err := up.Complete(ctx); err != nil {
		return err
	}
	return daemon.AwaitDone(ctx, up.Path, merging, snapshotting)
}
