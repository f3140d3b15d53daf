package engine

import (
	"cmp"
	"context"

	"ctx/engine/daemon"
)

func (e *Engine) service() (daemon.Service, error) {
	return daemon.ServiceFor(e.env.GOOS, e.env.Home, e.opts.Getenv("XDG_CONFIG_HOME"), e.root)
}

// InstallService has the system run the daemon from now on and at each login.
// It returns the file that it wrote.
func (e *Engine) InstallService(ctx context.Context) (path string, err error) {
	defer e.exit(&path, &err)
	service, err := e.service()
	if err = cmp.Or(e.daemonAllowed(), err); err != nil {
		return "", err
	}
	if e.DaemonCommand() == nil {
		return "", errNoCommand
	}
	stopped, err := e.StopDaemon(ctx) // the service's own would be refused
	if err != nil {
		return "", err
	}
	if err = service.Install(ctx, e.DaemonCommand()); err != nil && stopped != 0 {
		_, _ = e.StartDaemon(ctx) // leave things as they were
	}
	return service.Path, err
}

// UninstallService undoes InstallService. It returns the file that it removed, if any.
func (e *Engine) UninstallService(ctx context.Context) (path string, err error) {
	defer e.exit(&path, &err)
	service, err := e.service()
	if err != nil {
		return "", err
	}
	if removed, err := service.Uninstall(ctx); !removed {
		return "", err
	}
	return service.Path, nil
}
