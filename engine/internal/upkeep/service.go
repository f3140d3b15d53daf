package upkeep

import (
	"cmp"
	"context"

	"ctx/engine/internal/daemon"
)

func (up *Upkeep) service() (daemon.Service, error) {
	return daemon.ServiceFor(up.Env.GOOS, up.Env.Home, up.Env.Getenv("XDG_CONFIG_HOME"), up.Path)
}

// InstallService has the system run the daemon from now on and at each login.
// It returns the file that it wrote.
func (up *Upkeep) InstallService(ctx context.Context) (path string, err error) {
	service, err := up.service()
	if err = cmp.Or(ctx.Err(), up.daemonAllowed(), err); err != nil {
		return "", err
	}
	if up.DaemonCommand == nil {
		return "", errNoCommand
	}
	stopped, err := up.StopDaemon(ctx) // or the service's daemon could not start
	if err != nil {
		return "", err
	}
	if err = service.Install(ctx, up.DaemonCommand(up.Path, "")); err != nil && stopped != 0 {
		_, _ = up.StartDaemon(ctx) // leave things as they were
	}
	return service.Path, err
}

// UninstallService undoes InstallService. It returns the file that it removed, if any.
func (up *Upkeep) UninstallService(ctx context.Context) (path string, err error) {
	service, err := up.service()
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return "", err
	}
	if removed, err := service.Uninstall(ctx); !removed {
		return "", err
	}
	return service.Path, nil
}
