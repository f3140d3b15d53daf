package engine

import (
	"context"
	"io"

	"ctx/engine/internal/daemon"
	"ctx/engine/internal/upkeep"
)

// DaemonStatus says whether a daemon owns the root, and what it is doing.
type DaemonStatus = upkeep.DaemonStatus

// Daemon observes the root's daemon. It needs no write access, nor a sound store.
func (e *Engine) Daemon(ctx context.Context) (status DaemonStatus, err error) {
	defer e.exit(&status, &err)
	return e.upkeep.Daemon(), ctx.Err()
}

// StartDaemon returns once a daemon runs, and reports whether it had to start one.
func (e *Engine) StartDaemon(ctx context.Context) (started bool, err error) {
	defer e.exit(&err)
	return e.upkeep.StartDaemon(ctx)
}

// StopDaemon returns once the daemon has ended, with its pid, or 0 if none ran.
func (e *Engine) StopDaemon(ctx context.Context) (pid int, err error) {
	defer e.exit(&err)
	return e.upkeep.StopDaemon(ctx)
}

// InstallService has the system run the daemon from now on and at each login.
// It returns the file that it wrote.
func (e *Engine) InstallService(ctx context.Context) (path string, err error) {
	defer e.exit(&path, &err)
	return e.upkeep.InstallService(ctx)
}

// UninstallService undoes InstallService. It returns the file that it removed, if any.
func (e *Engine) UninstallService(ctx context.Context) (path string, err error) {
	defer e.exit(&path, &err)
	return e.upkeep.UninstallService(ctx)
}

// RunDaemon makes this process the root's daemon, and writes its log to echo
// too. It returns when ctx ends, the daemon is stopped, the mode turns manual,
// or with ErrReplaced when the program of Options.DaemonCommand changes.
func (e *Engine) RunDaemon(ctx context.Context, echo io.Writer) (err error) {
	defer e.exit(&err)
	// The daemon closes its files when it rests, so it shares none with e's callers.
	opts := e.opts
	opts.DataRoot = e.Root()
	opts.Progress = nil
	own, err := Open(opts)
	if err != nil {
		return err
	}
	defer own.Close()
	return own.upkeep.RunDaemon(ctx, echo)
}

// RunBuilder brings one derived product up to date for a daemon, which runs long
// builds in a process of their own, so that they can have a lower priority.
func (e *Engine) RunBuilder(ctx context.Context, product string) (err error) {
	defer e.exit(&err)
	return e.upkeep.Build(ctx, product)
}

// YieldAsDaemon lowers this process's priority, so that a daemon does not slow the user's own work.
func YieldAsDaemon() { daemon.SetPriority(daemon.Low) }

// YieldAsBuilder lowers this process's priority to the lowest, for a call of RunBuilder.
func YieldAsBuilder() { daemon.SetPriority(daemon.Lowest) }

// Become replaces this process with another command, like exec. A daemon calls it after
// ErrReplaced to run its new program.
func Become(command []string) error { return daemon.Become(command) }
