package cli

import (
	"context"
	"errors"
	"io"
	"os/signal"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
	"ctx/segment/storage/vfs"
)

// daemonCommandLine runs this program as a root's daemon, or to build one product for it.
func (a *app) daemonCommandLine(dataRoot, build string) []string {
	command := []string{a.program, "daemon", "run", "--data-root", dataRoot}
	if build != "" {
		command = append(command, "--build", build)
	}
	return command
}

func (a *app) daemonCommand() *cobra.Command {
	sub := func(use, short string, run func(context.Context, *engine.Engine) error) *cobra.Command {
		return a.command(&cobra.Command{Use: use, Short: short}, action{run: run})
	}
	var product string
	run := sub("run", "Be the daemon, in the foreground", func(ctx context.Context, e *engine.Engine) error {
		if product != "" {
			return a.buildForDaemon(ctx, e, product)
		}
		return a.runDaemon(ctx, e)
	})
	run.Flags().StringVar(&product, "build", "", "only build this product, for a daemon")
	run.Flags().Lookup("build").Hidden = true
	cmd := group("daemon", "Control the process that keeps ctx up to date",
		run,
		sub("start", "Start the daemon, unless it is running", a.startDaemon),
		sub("stop", "Stop the daemon", a.stopDaemon),
		sub("status", "Show what the daemon is doing", a.showDaemon),
		sub("install", "Have systemd or launchd start the daemon at login", a.installService),
		sub("uninstall", "Remove the login service", a.uninstallService),
	)
	cmd.Long = `Control the process that imports new history, merges and embeds it, and takes snapshots.

In auto mode, setup, import and search start it. CTX_NO_DAEMON=1 keeps them from doing so.`
	return cmd
}

func (a *app) runDaemon(ctx context.Context, e *engine.Engine) error {
	// The daemon ends in good order, and its work removes its own temporary files.
	vfs.OnFirstTemp = nil
	signal.Reset(endingSignals()...) // --init may have made one already
	ctx, restore := signal.NotifyContext(ctx, endingSignals()...)
	defer restore()
	context.AfterFunc(ctx, restore) // a second signal ends it at once
	engine.YieldAsDaemon()
	echo := a.stderr
	if a.quiet {
		echo = nil
	}
	err := e.RunDaemon(ctx, echo)
	if errors.Is(err, engine.ErrReplaced) {
		return engine.Become(a.daemonCommandLine(e.Root(), ""))
	}
	return err
}

// buildForDaemon ends when the daemon does, which holds the other end of stdin.
func (a *app) buildForDaemon(ctx context.Context, e *engine.Engine, product string) error {
	engine.YieldAsBuilder()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, a.stdin)
		cancel()
	}()
	return e.RunBuilder(ctx, product)
}

func (a *app) startDaemon(ctx context.Context, e *engine.Engine) error {
	if _, err := e.StartDaemon(ctx); err != nil {
		return err
	}
	return a.showDaemon(ctx, e)
}

func (a *app) showDaemon(ctx context.Context, e *engine.Engine) error {
	status, err := e.Daemon(ctx)
	if err != nil {
		return err
	}
	return emit(a, status, func(p *render.Printer) { p.Daemon(status) })
}

func (a *app) stopDaemon(ctx context.Context, e *engine.Engine) error {
	pid, err := e.StopDaemon(ctx)
	if err != nil {
		return err
	}
	status, err := e.Daemon(ctx)
	if err != nil {
		return err
	}
	return emit(a, struct {
		Stopped bool `json:"stopped"`
		PID     int  `json:"pid,omitzero"`
	}{pid != 0, pid}, func(p *render.Printer) { p.DaemonStopped(pid, status.AutoStart) })
}

// serviceChange is what install and uninstall print.
type serviceChange struct {
	Installed bool   `json:"installed"`
	Path      string `json:"path,omitempty"`
}

func (a *app) installService(ctx context.Context, e *engine.Engine) error {
	path, err := e.InstallService(ctx)
	if err != nil {
		return err
	}
	return emit(a, serviceChange{true, path}, func(p *render.Printer) {
		p.Linef("Installed %s. The daemon starts now and at each login.", render.OneLine(path))
	})
}

func (a *app) uninstallService(ctx context.Context, e *engine.Engine) error {
	path, err := e.UninstallService(ctx)
	if err != nil {
		return err
	}
	return emit(a, serviceChange{false, path}, func(p *render.Printer) {
		if path == "" {
			p.Linef("There is no login service.")
		} else {
			p.Linef("Removed %s.", render.OneLine(path))
		}
	})
}
