package upkeep

import (
	"cmp"
	"context"

	"ctx/engine/internal/config"
	"ctx/engine/internal/fault"
)

// Mode returns the index mode, config.Auto or config.Manual.
func (up *Upkeep) Mode(ctx context.Context) (mode string, err error) {
	if err := cmp.Or(ctx.Err(), up.Store.Check()); err != nil {
		return "", err
	}
	c, err := up.Settings()
	return c.Index.Mode, err
}

// SetMode changes the index mode. In manual mode no daemon runs once it returns.
func (up *Upkeep) SetMode(ctx context.Context, mode string) (err error) {
	if err := cmp.Or(fault.OneOf("mode", mode, config.Auto, config.Manual), ctx.Err(), up.Store.Check()); err != nil {
		return err
	}
	if _, err := config.Set(up.FS, up.Path, "index", "mode", mode); err != nil {
		return err
	}
	if mode == config.Manual {
		_, err = up.StopDaemon(ctx) // it would stop by itself, but a moment later
	}
	return err
}
