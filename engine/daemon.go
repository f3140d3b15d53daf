package engine

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"ctx/engine/config"
	"ctx/engine/daemon"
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
func (e *Engine) Daemon() (status DaemonStatus) {
	defer e.exit(&status)
	status = DaemonStatus{Log: daemon.LogPath(e.root)}
	if owner, alive := daemon.Probe(e.root); alive {
		state := daemon.ReadState(e.root, owner)
		status.Running, status.PID, status.StartedAt, status.Version = true, owner.PID, time.Unix(owner.StartedAt, 0).UTC(), owner.Version
		status.Work, status.Problems, status.Polled = state.Work, state.Problems, state.Polled
	}
	return status
}

// RunDaemon makes this process the root's daemon, and writes its log to echo
// too. It returns when ctx ends, the daemon is stopped, the mode turns manual,
// or with ErrReplaced when the program of Options.DaemonCommand changes.
func (e *Engine) RunDaemon(ctx context.Context, echo io.Writer) (err error) {
	defer e.exit(&err)
	if err := e.daemonAllowed(); err != nil {
		return err
	}
	// The daemon closes its files when it rests, so it shares none with e's callers.
	opts := e.opts
	opts.DataRoot, opts.Progress = e.root, nil
	own, err := Open(opts)
	if err != nil {
		return err
	}
	defer own.Close()
	c := own.upkeep()
	if c.Echo = echo; len(opts.DaemonCommand) > 0 {
		c.Program = opts.DaemonCommand[0]
	}
	return daemon.Run(ctx, c)
}

// Build brings one derived product up to date. The daemon runs its command with
// --build PRODUCT to have this done in a process of lower priority.
func (e *Engine) Build(ctx context.Context, product string) (err error) {
	defer e.exit(&err)
	for _, p := range e.products() {
		if p.name() == product {
			return p.catchUp(ctx)
		}
	}
	return errorOf(ErrInvalid, "invalid product: %q", product)
}

func (e *Engine) daemonAllowed() error {
	mode, err := e.Mode()
	if err == nil && mode == config.Manual {
		return errors.New("no daemon runs in manual mode; `ctx index mode auto` changes that")
	}
	return err
}

// DaemonCommand returns the command line that runs this root's daemon, or nil.
func (e *Engine) DaemonCommand() []string {
	if len(e.opts.DaemonCommand) == 0 {
		return nil
	}
	return append(slices.Clone(e.opts.DaemonCommand), "--data-root", e.root)
}

// serves reports that a live owner need not be replaced.
func (e *Engine) serves(owner daemon.Owner) bool {
	return !owner.GivesWay(e.opts.Version, e.store.Dir())
}

// StartDaemon returns once a daemon runs, and reports whether it had to start one.
func (e *Engine) StartDaemon(ctx context.Context) (started bool, err error) {
	defer e.exit(&err)
	if err := e.daemonAllowed(); err != nil {
		return false, err
	}
	if owner, alive := daemon.Probe(e.root); alive && e.serves(owner) {
		return false, nil
	}
	if e.DaemonCommand() == nil {
		return false, errNoCommand
	}
	ended, err := daemon.Spawn(e.root, e.DaemonCommand())
	if err != nil {
		return false, err
	}
	return true, daemon.Await(ctx, e.root, ended, e.serves)
}

// WantsDaemon reports that a daemon should be started without being asked for.
func (e *Engine) WantsDaemon() bool {
	off := e.opts.Getenv("CTX_NO_DAEMON")
	return len(e.opts.DaemonCommand) > 0 && (off == "" || off == "0") && e.daemonAllowed() == nil
}

// StopDaemon returns once the daemon has ended, with its pid, or 0 if none ran.
func (e *Engine) StopDaemon(ctx context.Context) (pid int, err error) {
	defer e.exit(&err)
	if err := e.store.Check(); errors.Is(err, ErrForeign) {
		return 0, err
	}
	owner, err := daemon.Stop(ctx, e.root)
	return owner.PID, err
}

// Wait returns once all that the sources hold now is in Core and in everything
// derived, and a daemon has done its merges and its snapshot.
func (e *Engine) Wait(ctx context.Context) (err error) {
	defer e.exit(&err)
	if _, err := e.importAll(ctx, ImportRequest{}, false); err != nil {
		return err
	}
	if err := e.Complete(ctx); err != nil {
		return err
	}
	return daemon.AwaitDone(ctx, e.root, merging, snapshotting)
}
